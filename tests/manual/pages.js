// The manual's pages, each taken apart into its code blocks and its prose.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

const NOT_SOURCE = /^(\.git|build|node_modules|__pycache__)$/;

function filesUnder(folder) {
  return readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => !NOT_SOURCE.test(name))
    .flatMap((entry) => (entry.isDirectory() ? filesUnder(join(folder, entry.name)) : join(folder, entry.name)));
}

/** All of the project's, by their paths from its root. */
export const files = filesUnder(".").sort();

export const read = (path) => readFileSync(join(root, path), "utf8");

// A fence may name a file after its language: the block is then the next part of that file.
const BLOCK = /^( *)```(\S*) ?(.*)\n([^]*?)^\1```$/gm;

function pageOf(path) {
  const source = read(path);
  const blocks = [...source.matchAll(BLOCK)].map(({ 2: language, 3: file, 4: text, index }) => {
    return { language, file, text, line: source.slice(0, index).split("\n").length };
  });
  return { path, source, blocks, prose: source.replace(BLOCK, "") };
}

export const pages = files.filter((path) => path.endsWith(".md")).map(pageOf);
