// usage: node bench/viewer.js [BODIES...]
// Times the browser viewer's script for each frame, in Chromium, on snapshots from the real daemon.
import { launch, newPage } from "../tests/web/support/browser.js";
import { file, start } from "../tests/web/support/daemon.js";

const SNAPSHOTS = 60;

/**
 * Boxes and spheres that tumble and collide in a closed room, with no gravity, so that each always moves and turns.
 * @param {number} count
 */
function gas(count) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647 - 0.5;
  const side = Math.ceil(Math.cbrt(count));
  const walls = [0, 1, 2].flatMap((axis) =>
    [1, -1].map((sign) => ({ plane: [...[0, 1, 2].map((each) => (each === axis ? sign : 0)), side + 1] })),
  );
  const bodies = Array.from({ length: count }, (_, index) => ({
    ...(index % 2 ? { box: [0.3, 0.3, 0.3] } : { sphere: 0.4 }),
    position: [index, index / side, index / side ** 2].map((n) => 2 * (Math.floor(n) % side) - side),
    velocity: [8 * random(), 8 * random(), 8 * random()],
    angular_velocity: [6 * random(), 6 * random(), 6 * random()],
    restitution: 0.9,
  }));
  return { gravity: [0, 0, 0], sleep: false, events: false, bodies: [...walls, ...bodies] };
}

/**
 * Runs in the page. It fetches snapshots three ticks apart, and then gives them to the viewer at 20 a second and
 * has it make 60 frames a second, in simulated time. Draw calls are counted and not passed on.
 * @param {number} snapshotCount
 */
async function measure(snapshotCount) {
  const load = (/** @type {string} */ name) => import(name);
  const [{ Client, World }, { Playout }, { decodeMap, encodeMap }, { Scenery }] = await Promise.all(
    ["orrery-client", "./client/timing.js", "./client/codec.js", "./render/scenery.js"].map(load),
  );
  const { camera, renderer, assets, maps, canvas } = /** @type {any} */ (globalThis).orrery;
  const client = new Client(location.host);
  /** @type {Uint8Array[]} */
  const messages = [];
  client.on("snapshot", (/** @type {object} */ snapshot) => messages.push(encodeMap(snapshot)));
  await client.join({ role: "admin" });
  const { light } = (await client.request("look")).look;
  while (messages.length <= snapshotCount) await client.request("step", { ticks: 3 });
  client.close();

  const world = new World();
  const [playout, scenery] = [new Playout(world), new Scenery(world, assets)];
  const gl = canvas.getContext("webgl2");
  gl.drawElementsInstanced = gl.drawArrays = () => {};
  playout.setPace(60);
  const frames = [];
  for (let frame = 0; frame < 3 * snapshotCount; frame++) {
    await new Promise((resolve) => setTimeout(resolve));
    const [nowMs, startMs] = [(1000 * frame) / 60, performance.now()];
    if (frame % 3 === 0) playout.receive(decodeMap(messages[frame / 3]), nowMs);
    playout.advance(nowMs);
    const worldMs = performance.now() - startMs;
    scenery.update(camera);
    const moving = scenery
      .visible()
      .reduce((/** @type {number} */ sum, /** @type {any} */ batch) => sum + batch.lastDirty + 1, 0);
    renderer.draw({ camera, scenery, light, maps, bodyCount: world.bodies.size });
    frames.push({ worldMs, allMs: performance.now() - startMs, moving });
  }
  // The first third lets the compiler warm up.
  return { frames: frames.slice(snapshotCount), drawCalls: renderer.drawCalls };
}

/** @param {number[]} values */
function summary(values) {
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  const sorted = values.sort((a, b) => a - b);
  return [mean, sorted[Math.floor(0.95 * sorted.length)], sorted[sorted.length - 1]]
    .map((ms) => ms.toFixed(1))
    .join(" / ");
}

const counts = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [500, 5000, 50000];
const browser = await launch();
try {
  console.log("Milliseconds of script a frame, as mean / 95th percentile / worst.\n");
  console.log(
    "| bodies | decoding and interpolating | and filling and uploading instances | draw calls |\n|---|---|---|---|",
  );
  for (const count of counts) {
    const daemon = await start("serve", file("gas.json", gas(count)), "--lockstep");
    const page = await newPage(browser, { viewport: { width: 64, height: 64 } });
    // With no such match, the page's own viewer stays idle.
    await page.goto(`${daemon.url}#bare&match=none`);
    const { frames, drawCalls } = await page.evaluate(measure, SNAPSHOTS);
    await Promise.all([page.close(), daemon.stop()]);
    if (frames.some(({ moving }) => moving < count)) throw new Error("some bodies were not moved in some frame");
    const [world, all] = [frames.map(({ worldMs }) => worldMs), frames.map(({ allMs }) => allMs)].map(summary);
    console.log(`| ${count.toLocaleString("en")} | ${world} | ${all} | ${drawCalls} |`);
  }
} finally {
  await browser.close();
}
