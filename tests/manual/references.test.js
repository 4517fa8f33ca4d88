// All that the manual points to exists: pages, headings, files, C names, make targets, subcommands and flags.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { run } from "../web/support/daemon.js";
import { files, pages, read, root } from "./pages.js";

const captures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const spansOf = ({ prose }) => captures(prose, /`([^`]+)`/g);
const textOf = (pattern) => files.filter((path) => pattern.test(path)).map(read).join("\n");

/** A page's code spans, and the commands of its shell blocks. */
function commandsOf(page) {
  const scripts = page.blocks.filter(({ language }) => language === "sh").map(({ text }) => text);
  return [...spansOf(page), ...scripts.flatMap((text) => text.replace(/ # .*/g, "").split(/\n|&&/))];
}

/** Fails with all that `find` gives for any page and `exists` denies. */
function expectAll(context, find, exists) {
  const found = pages.flatMap((page) => find(page).map((name) => ({ page, name })));
  const missing = found.filter(({ page, name }) => !exists(name, page));
  assert.deepEqual([...new Set(missing.map(({ page, name }) => `${page.path}: ${name}`))], []);
  assert.ok(found.length > 0);
  context.diagnostic(`${found.length} checked`);
}

const linksOf = ({ prose }) => captures(prose.replace(/`[^`]+`/g, "code"), /\]\((?!https?:)([^)]+)\)/g);

/** As GitHub makes them. */
const anchorsOf = ({ prose }) =>
  captures(prose.toLowerCase(), /^#+ (.*)/gm).map((words) => words.replace(/[^\w -]/g, "").replaceAll(" ", "-"));

test("every link leads to a file, and to a heading in it", (context) => {
  expectAll(context, linksOf, (link, from) => {
    const [file, anchor] = link.split("#");
    const path = file ? join(dirname(from.path), file) : from.path;
    const to = pages.find((page) => page.path === path);
    return existsSync(join(root, path)) && (anchor === undefined || (to && anchorsOf(to).includes(anchor)));
  });
});

test("the README leads to every page of docs/", () => {
  const links = linksOf(pages.find(({ path }) => path === "README.md")).map((link) => link.split("#")[0]);
  const unlisted = pages.map(({ path }) => path).filter((path) => path.startsWith("docs/") && !links.includes(path));
  assert.deepEqual(unlisted, []);
});

test("every source file that is named exists", (context) => {
  const SOURCE = /^[\w./-]+\.(c|h|hpp|js|py|mk|hlsl|sh)$/;
  const FOLDER = /^(bench|docker|examples|lib|make|proto|server|tests|viewers)\/[\w/-]*$/;
  const find = (page) => spansOf(page).filter((span) => SOURCE.test(span) || FOLDER.test(span));
  // A page may leave out the folders that its context gives.
  const endsSomePath = (name) => files.some((path) => path.endsWith(`/${name}`));
  expectAll(context, find, (name) => existsSync(join(root, name)) || endsSomePath(name));
});

test("every name in C that is given exists", (context) => {
  const names = new Set(captures(textOf(/^(lib|proto|server)\/.*\.[ch]$/), /\b(orr_\w+)/gi));
  expectAll(context, ({ source }) => captures(source, /\b(orr_\w*[a-z\d])\b/gi), (name) => names.has(name));
});

test("each step of a recipe names only what its files have", (context) => {
  const contributing = pages.find(({ path }) => path === "CONTRIBUTING.md");
  const rows = captures(contributing.prose, /^\| (`.*) \|$/gm);
  const steps = rows.flatMap((row) => captures(row, /`(\w*)`(?=[ ,.:;]|$)/g).map((name) => `${name} in ${row}`));
  expectAll(context, (page) => (page === contributing ? steps : []), (step) => {
    const ends = captures(step, /`([\w/]+\.\w+)`/g).map((end) => `/${end}`);
    const texts = files.filter((path) => ends.some((end) => `/${path}`.endsWith(end))).map(read);
    return texts.some((text) => text.match(/\w+/g).includes(step.split(" ")[0]));
  });
});

test("every make target that is given exists", (context) => {
  const rules = captures(textOf(/^Makefile$|\.mk$/), /^([a-z][\w -]*):(?!=)/gm).flatMap((names) => names.split(" "));
  const setups = captures(textOf(/setup[\w-]*\.sh$/), /wants --([\w-]+)/g).map((name) => `setup-${name}`);
  const targets = new Set(["setup", ...rules, ...setups]);
  const goalsOf = (command) => /\bmake((?: [a-z][\w-]*(?= |$))+)/.exec(command)?.[1].trim().split(" ") ?? [];
  expectAll(context, (page) => commandsOf(page).flatMap(goalsOf), (name) => targets.has(name));
});

const flagsIn = (text) => captures(text, /(?<![\w-])(--[a-z][a-z-]*)/g);
const subcommands = captures(run("--help"), /^ {2}(\w+) /gm);
const flagsOf = new Map(subcommands.map((name) => [name, ["--help", ...flagsIn(run(name, "--help"))]]));

test("every subcommand that is shown has the flags that it is shown with", (context) => {
  const find = (page) => commandsOf(page).flatMap((line) => /(?:^|[ /])orrery ([a-z][^|;]*)/.exec(line)?.[1] ?? []);
  expectAll(context, find, (line) => {
    const known = flagsOf.get(line.split(" ")[0]);
    return known && flagsIn(line).every((flag) => known.includes(flag));
  });
});

test("the manual has every flag, and none that no program has", (context) => {
  const ours = [...flagsOf.values(), flagsIn(read("viewers/d3d11/options.c"))].flat();
  const tools = flagsIn(textOf(/^(bench|make|tests)\/.*\.(c|js|mk|py|sh)$/));
  const find = (page) => spansOf(page).flatMap((span) => (span.startsWith("--") ? flagsIn(span) : []));
  expectAll(context, find, (flag) => ours.includes(flag) || tools.includes(flag));
  const written = flagsIn(pages.map(({ source }) => source).join("\n"));
  assert.deepEqual([...new Set(ours)].filter((flag) => !written.includes(flag)), []);
});
