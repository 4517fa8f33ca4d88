// Opens the viewer in the system's Chromium, headless and on software WebGL.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { DEADLINE_MS } from "./daemon.js";

export function launch() {
  const places = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  if (!executablePath) throw new Error("Chromium is missing: run make setup, or set CHROMIUM to its path");
  const offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  return chromium.launch({
    executablePath,
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", ...offline],
  });
}

/**
 * A page, with a list of all that it does wrong: exceptions, errors on the console, and requests to other hosts.
 * @param {import("playwright-core").Browser} browser
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function newPage(browser, options) {
  const page = await browser.newPage({ viewport: { width: 640, height: 400 }, ...options });
  /** @type {string[]} */
  const faults = [];
  page.setDefaultTimeout(DEADLINE_MS);
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (message) => {
    const isFault = message.type() === "error" || /WebGL|GL_INVALID/.test(message.text());
    if (isFault && !/WebSocket connection|GPU stall/.test(message.text())) faults.push(message.text());
  });
  page.on("request", (request) => new URL(request.url()).hostname === "127.0.0.1" || faults.push(request.url()));
  return Object.assign(page, { faults });
}

/**
 * Waits until the world, its models and its images are on screen.
 * @param {import("playwright-core").Page} page
 */
export async function shown(page) {
  await page.waitForFunction(() => {
    const { client, assets, world } = /** @type {any} */ (globalThis).orrery ?? {};
    return client?.state === "open" && assets.ready && world.bodies.size > 0;
  });
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/**
 * Draws a frame, and gives its pixels as rows of RGBA from the top.
 * @param {import("playwright-core").Page} page
 */
export async function picture(page) {
  const { width, height, text } = await page.evaluate(() => {
    const { orrery } = /** @type {any} */ (globalThis);
    const { width, height } = orrery.canvas;
    const gl = orrery.canvas.getContext("webgl2");
    const bytes = new Uint8Array(4 * width * height);
    orrery.draw();
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
    let text = "";
    for (let at = 0; at < bytes.length; at += 8192) text += String.fromCharCode(...bytes.subarray(at, at + 8192));
    return { width, height, text: btoa(text) };
  });
  const bytes = Buffer.from(text, "base64");
  /** @type {(x: number, y: number) => number[]} */
  const texel = (x, y) => [...bytes.subarray(4 * ((height - 1 - y) * width + x)).subarray(0, 4)];
  return { width, height, bytes, texel };
}
