// Live plots of the server's tick time, the bandwidth and the frame rate, over the last half minute.
import { find, make, poll, setText } from "./dom.js";

/** @import {Viewer} from "../viewer.js" */

const SAMPLE_MS = 500;
const SAMPLES = 60;
/** Twice the canvas's size on the page. */
const [WIDTH, HEIGHT] = [384, 48];

/**
 * Adds a plot to the panel, and gives the function that adds a sample to it.
 * @param {string} name
 * @param {string} color
 * @param {(value: number) => string} format
 */
function addPlot(name, color, format) {
  const reading = make("b", {}, "–");
  const canvas = make("canvas", { width: WIDTH, height: HEIGHT, ariaHidden: "true" });
  const element = make("div", { className: "plot", role: "group", ariaLabel: name }, name, reading, canvas);
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  Object.assign(context, { strokeStyle: color, fillStyle: `${color}30`, lineWidth: 3, lineJoin: "round" });
  find("plots").append(element);
  /** @type {number[]} */
  let samples = [];

  /** @param {number} value */
  function add(value) {
    samples = [...samples.slice(1 - SAMPLES), value];
    if (find("panel").hidden) return;
    setText(reading, format(value));
    const top = 1.15 * Math.max(...samples) || 1;
    const x = (/** @type {number} */ index) => (WIDTH * index) / Math.max(1, samples.length - 1);
    context.clearRect(0, 0, WIDTH, HEIGHT);
    context.beginPath();
    samples.forEach((sample, index) => context.lineTo(x(index), (HEIGHT - 2) * (1 - sample / top)));
    context.stroke();
    context.lineTo(WIDTH, HEIGHT);
    context.lineTo(x(0), HEIGHT);
    context.fill();
  }
  return { add, element };
}

/** @param {number} bytes */
const bandwidth = (bytes) => (bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB/s` : `${(bytes / 1e6).toFixed(2)} MB/s`);

/** @param {Viewer} viewer */
export function addPlots(viewer) {
  const { client } = viewer;
  const tickTime = addPlot("Tick time", "#f7be3b", (ms) => `${ms.toFixed(2)} ms`);
  const received = addPlot("Bandwidth", "#3f9bf2", bandwidth);
  const frameRate = addPlot("Frame rate", "#45c486", (rate) => `${Math.round(rate)} fps`);

  let last = { atMs: performance.now(), bytes: 0 };
  let frames = 0;
  viewer.on("frame", (_, nowMs) => {
    frames++;
    const seconds = (nowMs - last.atMs) / 1000;
    if (seconds < SAMPLE_MS / 1000) return;
    received.add((client.bytesReceived - last.bytes) / seconds);
    frameRate.add(frames / seconds);
    last = { atMs: nowMs, bytes: client.bytesReceived };
    frames = 0;
  });

  /** @type {Record<string, number> | null} */
  let totals = null;
  client.on("welcome", ({ replay }) => {
    totals = null;
    tickTime.element.hidden = replay === true;
  });
  poll(client, SAMPLE_MS, async () => {
    if (client.status?.replay || find("panel").hidden) return;
    const now = await client.request("stats");
    if (totals && now.ticks > totals.ticks) tickTime.add((now.busy_ms - totals.busy_ms) / (now.ticks - totals.ticks));
    totals = now;
  });
}
