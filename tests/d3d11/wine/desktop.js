// A private X display with Wine on it: running the viewer, pressing its keys and looking at its window.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { folder, until } from "../../web/support/daemon.js";

export const SCREEN = { width: 640, height: 480 };
export const [VIEWER, FAULTY_VIEWER] = ["orrery-viewer.exe", "windows/faulty-viewer.exe"].map((name) =>
  join(dirname(process.env.ORRERY), name),
);
const run = promisify(execFile);

// Xvfb keeps its screen in an XWD file: a big-endian header, a colour map, and rows of blue, green, red and a spare.
function readScreen(path) {
  const file = readFileSync(path);
  const start = file.readUInt32BE(0) + 12 * file.readUInt32BE(76);
  const rowBytes = file.readUInt32BE(48);
  return (x, y) => [2, 1, 0].map((channel) => file[start + y * rowBytes + 4 * x + channel]);
}

export async function openDesktop() {
  const size = `${SCREEN.width}x${SCREEN.height}x24`;
  const flags = ["-displayfd", "1", "-screen", "0", size, "-fbdir", folder, "-nolisten", "tcp", "-noreset"];
  const xvfb = spawn("Xvfb", flags, { stdio: ["ignore", "pipe", "ignore"] });
  const [number] = await once(xvfb.stdout, "data");
  const env = {
    ...process.env,
    DISPLAY: `:${Number(number)}`,
    WINEDEBUG: "-all",
    WINEDLLOVERRIDES: "mscoree,mshtml=",
    LIBGL_ALWAYS_SOFTWARE: "1",
  };
  // Wine's server and services stay up from one run to the next. They would hold any pipe open, so they get none.
  mkdirSync(env.WINEPREFIX, { recursive: true });
  const quietly = (program, ...words) => once(spawn(program, words, { env, stdio: "ignore" }), "exit");
  await quietly("wineserver", "-p60");
  await quietly("wine", "wineboot", "-i");
  const keeper = spawn("wine", ["cmd"], { env, stdio: ["pipe", "ignore", "ignore"] });
  const xdotool = async (...words) => (await run("xdotool", words.map(String), { env })).stdout.trim();

  // Now and then Wine's own loader gives up at once, with status 1 and no word. The viewer never exits without one.
  function startViewer(test, command, tries = 2) {
    const viewer = spawn("wine", command, { env, cwd: folder, stdio: ["ignore", "pipe", "pipe"] });
    const said = { stdout: "", stderr: "" };
    for (const name of Object.keys(said)) viewer[name].on("data", (text) => (said[name] += text));
    const closed = once(viewer, "close");
    test.after(() => (viewer.kill(), closed));
    return closed.then(([code]) =>
      code === 1 && !said.stderr && tries > 1 ? startViewer(test, command, tries - 1) : { code, ...said },
    );
  }

  return {
    // Runs it to its end.
    run: (test, ...words) => startViewer(test, [VIEWER, ...words]),

    async open(test, ...command) {
      startViewer(test, command);
      const id = await until(() => xdotool("search", "--onlyvisible", "--name", " - Orrery$").catch(() => ""));
      const title = () => xdotool("getwindowname", id);
      const titled = (pattern) =>
        until(async () => pattern.test(await title())).catch(async () => assert.match(await title(), pattern));
      async function place() {
        const [x, y, width, height] = (await xdotool("getwindowgeometry", "--shell", id)).match(/(?<=[XYHT]=)\d+/g);
        return { x: Number(x), y: Number(y), width: Number(width), height: Number(height) };
      }
      return {
        titled,
        place,
        resize: (width, height) => xdotool("windowsize", id, width, height),
        keyboard: (...actions) => xdotool("windowfocus", "--sync", id, ...actions),
        // The colour at a share of the way across and down.
        async pixel(across, down) {
          const { x, y, width, height } = await place();
          const screen = readScreen(join(folder, "Xvfb_screen0"));
          return screen(Math.floor(x + across * width), Math.floor(y + down * height));
        },
      };
    },

    async close() {
      keeper.stdin.end();
      await quietly("wineserver", "-k"); // of this WINEPREFIX alone
      xvfb.kill();
    },
  };
}
