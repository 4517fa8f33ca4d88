// Runs the real program on loopback, with scenes that a test writes.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** @import {Readable} from "node:stream" */

export const program = resolve(process.env.ORRERY ?? "build/orrery");
export const DEADLINE_MS = 90000;

export const folder = mkdtempSync(join(tmpdir(), "orrery-web-"));
const running = new Set();
process.on("exit", () => {
  for (const child of running) child.kill("SIGKILL");
  rmSync(folder, { recursive: true, force: true });
});

/**
 * Writes text, or else JSON, into the folder, and gives the path.
 * @type {(name: string, content: unknown) => string}
 */
export function file(name, content) {
  writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
  return join(folder, name);
}

/** @param {string[]} words */
export const run = (...words) => execFileSync(program, words, { encoding: "utf8", stdio: "pipe" }).trim();

/**
 * Starts `serve` or `replay`, and waits until it listens.
 * @param {string[]} words
 */
export function start(...words) {
  const listen = words.includes("--listen") ? [] : ["--listen", "127.0.0.1:0"];
  const threads = words[0] === "serve" ? ["--threads", "1"] : [];
  return listening(spawn(program, [...words, ...threads, ...listen], { stdio: ["ignore", "pipe", "pipe"] }));
}

/**
 * Waits until a daemon listens. Its `stop` gives the exit status.
 * @param {import("node:child_process").ChildProcessByStdio<null, Readable, Readable>} child
 */
export async function listening(child) {
  const exited = once(child, "exit").then(([status]) => (running.delete(child), status));
  running.add(child);
  let [output, log] = ["", ""];
  child.stderr.on("data", (text) => (log += text));
  /** @type {string} */
  const address = await new Promise((found, failed) => {
    child.stdout.on("data", (text) => {
      const line = /listening on (\S+)\n/.exec((output += text));
      if (line) found(line[1]);
    });
    exited.then(() => failed(new Error(`${child.spawnargs.join(" ")} stopped: ${log}`)));
  });
  const stop = (/** @type {NodeJS.Signals} */ signal = "SIGTERM") => (child.kill(signal), exited);
  return { address, url: `http://${address}/`, stop };
}

/**
 * Waits until a function gives something truthy, and gives that.
 * @template Value
 * @param {() => Value | Promise<Value>} condition
 */
export async function until(condition) {
  for (const end = Date.now() + DEADLINE_MS; Date.now() < end; await sleep(15)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`never came true: ${condition}`);
}
