// Every code block of the manual is run, or is listed with the reason why it cannot be.
//
// Shell blocks, whole scenes and parts of a named file need no entry. Any other block needs one in entries/, under its
// page and some words that only it has. An entry is a function of the block's text and the reader, or else a reason.
import assert from "node:assert/strict";
import { test } from "node:test";
import { clients } from "./entries/clients.js";
import { games } from "./entries/games.js";
import { scenes } from "./entries/scenes.js";
import { servers } from "./entries/servers.js";
import { unrunnable } from "./entries/unrunnable.js";
import { pages } from "./pages.js";
import { Reader } from "./reader.js";

const entries = [clients, games, scenes, servers, unrunnable].flatMap((group) =>
  Object.keys(group).flatMap((path) => Object.entries(group[path]).map(([words, how]) => ({ path, words, how }))),
);

async function loadScene(text, reader) {
  reader.save("scene.json", text);
  await reader.simulate("scene.json", 60);
}

function usualWay({ language, file, text }) {
  if (file) return async (_, reader) => reader.append(file, text);
  if (language === "sh") return (_, reader) => reader.type(text);
  return /^jsonc?$/.test(language) && /^\{[^]*"bodies": \[\s*\{/.test(text) ? loadScene : undefined;
}

const counts = { run: 0, listed: 0, linesRun: 0, linesListed: 0 };

async function follow(context, { path, blocks }, reader) {
  for (const block of blocks) {
    const entry = entries.find((each) => each.path === path && block.text.includes(each.words));
    const how = entry?.how ?? usualWay(block);
    const place = `${path}:${block.line}`;
    assert.ok(how, `${place}: this block is neither run nor listed; give it an entry in tests/manual/entries`);
    const { linesRun, leftOut } = reader;
    const before = leftOut.length;
    if (typeof how === "string") context.diagnostic(`${place} is not run: ${how}`);
    else await how(block.text, reader).catch((error) => assert.fail(`${place}: ${error.stack}`));
    for (const { line, reason } of leftOut.slice(before)) context.diagnostic(`\`${line}\` is not run: ${reason}`);
    const wasLeftOut = typeof how === "string" || (leftOut.length > before && reader.linesRun === linesRun);
    counts[wasLeftOut ? "listed" : "run"]++;
  }
  counts.linesRun += reader.linesRun;
  counts.linesListed += reader.leftOut.length;
}

for (const page of pages.filter(({ blocks }) => blocks.length > 0)) {
  test(`the examples of ${page.path} work`, async (context) => {
    const reader = new Reader();
    await follow(context, page, reader).finally(() => reader.leave());
  });
}

test("each entry is for exactly one block", (context) => {
  for (const { path, words } of entries) {
    const blocks = pages.find((page) => page.path === path).blocks.filter(({ text }) => text.includes(words));
    assert.equal(blocks.length, 1, `${path}: ${words}`);
  }
  context.diagnostic(`${counts.run} blocks run, and ${counts.listed} listed`);
  context.diagnostic(`${counts.linesRun} shell lines run, and ${counts.linesListed} listed`);
});
