// orrery-viewer.exe under Wine, against the real daemon. `make test-d3d11` runs this.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { cases, scenes, size } from "../../pixels/cases.js";
import { expectedPixels } from "../../pixels/reference.js";
import { writeScenes } from "../../pixels/write.js";
import { launch, newPage, picture, shown } from "../../web/support/browser.js";
import { file, folder, run, start, until } from "../../web/support/daemon.js";
import { FAULTY_VIEWER, openDesktop, SCREEN, VIEWER } from "./desktop.js";
import { agreement, difference, readPicture } from "./picture.js";

// Nothing in it is symmetric, and it has every kind of shape, a model, a map, glass and shadows.
const lopsided = {
  materials: { marked: { base: "corners.png" }, glass: [0.2, 0.5, 0.9, 0.5] },
  bodies: [
    { plane: [0, 1, 0, 0] },
    { mesh: "ramp.obj", position: [-3, 0, -1] },
    { box: [0.9, 0.5, 0.4], position: [-2.4, 3, -1], angular_velocity: [1, 2, 0], material: "marked" },
    { sphere: 0.6, position: [1, 2, 1], velocity: [1, 0, 0], angular_velocity: [0, 3, 1] },
    { capsule: [0.35, 0.5], position: [3, 1, -2], agent: { max_speed: 1, steer: [{ do: "seek", target: [0, 0, 9] }] } },
    { sphere: 0.8, position: [0, 0.8, -3], model: "octahedron.obj", kind: "gem" },
    {
      shapes: [{ box: [0.8, 0.15, 0.15] }, { sphere: 0.35, position: [0.8, 0.2, 0] }],
      position: [-1, 1.5, 2],
      angular_velocity: [0, 1, 0],
    },
    { box: [0.5, 0.9, 0.1], position: [0.2, 0.9, 2.8], motion: "static", material: "glass" },
  ],
};
const RAMP = "v -1 0.1 -1\nv -1 0.1 1\nv 2 0.1 1\nv -1 1.5 -1\nf 2 3 4\nf 1 2 4\n";

let desktop, recording;
before(async () => {
  writeScenes(folder);
  file("ramp.obj", RAMP);
  recording = join(folder, "lopsided.orr");
  run("run", file("lopsided.json", lopsided), "--ticks", "600", "--record", recording);
  desktop = await openDesktop();
});
after(() => desktop?.close());

async function serve(context, ...words) {
  const daemon = await start(...words);
  context.after(() => daemon.stop());
  return daemon;
}

async function screenshot(context, daemon, { width, height }, ...words) {
  const flags = ["--screenshot", "é.png", "--size", `${width}x${height}`, ...words];
  const result = await desktop.run(context, daemon.address, ...flags);
  assert.equal(result.code, 0, result.stderr);
  return { ...readPicture(join(folder, "é.png")), said: result.stdout };
}

function assertPixels(drawn, each, context) {
  const pixels = expectedPixels(each);
  const errors = pixels.map(([x, y, r, g, b]) => difference(drawn.texel(x, y), [r, g, b]));
  const worst = pixels[errors.indexOf(Math.max(...errors))];
  assert.ok(pixels.length >= 40);
  assert.ok(Math.max(...errors) <= 2, `expected ${worst}, and got ${drawn.texel(worst[0], worst[1])}`);
  context.diagnostic(`${pixels.length} pixels, the worst off by ${Math.max(...errors)}`);
}

describe("every pixel of the browser's cases is within 2/255", () => {
  const daemons = {};
  before(async () => {
    for (const name of Object.keys(scenes))
      daemons[name] = await start("serve", join(folder, `${name}.json`), "--lockstep");
  });
  after(() => Promise.all(Object.values(daemons).map((daemon) => daemon.stop())));

  for (const each of cases)
    test(each.name, async (context) => {
      assertPixels(await screenshot(context, daemons[each.scene], size, "--camera", `${each.camera}`), each, context);
    });

  test("and on WARP", async (context) => {
    const each = cases.at(-1);
    const drawn = await screenshot(context, daemons[each.scene], size, "--camera", `${each.camera}`, "--warp");
    assert.match(drawn.said, /on WARP/);
    assertPixels(drawn, each, context);
  });
});

test("a replay's frame matches the browser's, and its mirror images do not", async (context) => {
  const [viewport, camera, tick] = [{ width: 480, height: 300 }, "0,0.8,0,0.4,0.45,9", 45];
  const daemon = await serve(context, "replay", recording);
  const ours = await screenshot(context, daemon, viewport, "--camera", camera, "--tick", `${tick}`);
  assert.match(ours.said, /^tick 45, 8 bodies/);

  const browser = await launch();
  context.after(() => browser.close());
  const page = await newPage(browser, { viewport });
  await page.goto(`${daemon.url}#bare&tick=${tick}&camera=${camera}`);
  await shown(page).catch((error) => assert.fail([error.message, ...page.faults].join("\n")));
  const theirs = await picture(page);

  const alike = agreement(ours, theirs);
  context.diagnostic(`${(100 * alike).toFixed(2)}% of pixels are within 2/255`);
  assert.ok(alike >= 0.99, `only ${alike} agree`);
  assert.ok(agreement(ours, { texel: (x, y) => theirs.texel(viewport.width - 1 - x, y) }) < 0.6);
  assert.ok(agreement(ours, { texel: (x, y) => theirs.texel(x, viewport.height - 1 - y) }) < 0.6);
});

test("draw calls do not grow with the bodies", async (context) => {
  const shapes = [(r) => ({ sphere: r }), (r) => ({ box: [r, 0.2, 0.3] }), (r) => ({ capsule: [0.2, r] })];
  const calls = [];
  for (const count of [6, 12000]) {
    const body = (_, i) => ({ ...shapes[i % 3](0.1 + (i % 97) / 500), position: [i % 100, 1, Math.floor(i / 100)] });
    const scene = file("many.json", { bodies: [{ plane: [0, 1, 0, 0] }, ...Array.from({ length: count }, body)] });
    const { said } = await screenshot(context, await serve(context, "serve", scene, "--lockstep"), size);
    assert.match(said, new RegExp(` ${count + 1} bodies`));
    calls.push(Number(said.match(/(\d+) draw calls/)[1]));
  }
  context.diagnostic(`${calls.join(" and ")} draw calls`);
  assert.equal(calls[1], calls[0]);
});

test("a refused token, a missing tick and a bad flag are explained", async (context) => {
  async function assertRefusal(code, pattern, ...words) {
    const result = await desktop.run(context, "--screenshot", "none.png", ...words);
    assert.equal(result.code, code);
    assert.match(result.stderr, pattern);
  }
  const key = file("key", "a key that is long enough to sign tokens with");
  const { address } = await serve(context, "replay", recording, "--token-key", key);
  const token = run("token", "--token-key", key, "--role", "viewer");
  await assertRefusal(1, /^Refused by 127\.0\.0\.1:\d+: .*token/, address, "--token", `${token}x`);
  await assertRefusal(1, /no tick 999; it runs from 0 to 600/, address, "--token", token, "--tick", "999");
  await assertRefusal(2, /nearest known one is --match/, address, "--macth", "m");
});

describe("the window", () => {
  const RED = [255, 0, 0];
  const beacon = {
    light: { ambient: 1 },
    materials: { red: { base: [1, 0, 0] } },
    gravity: [0, 0, 0],
    bodies: [{ sphere: 1, material: "red", owner: "ann", agent: { max_speed: 5 } }],
  };
  const shows = (window, across, colour) => until(async () => difference(await window.pixel(across, 0.6), colour) < 9);
  const lacks = (window, across, colour) => until(async () => difference(await window.pixel(across, 0.6), colour) > 99);

  test("resizes, fills the screen, outlives its server, and drives", async (context) => {
    const scene = file("beacon.json", beacon);
    const daemon = await serve(context, "serve", scene);
    const flags = ["--size", "400x400", "--player", "ann", "--camera", "0,0,0,0,0,5"];
    const window = await desktop.open(context, VIEWER, daemon.address, ...flags);
    await window.titled(/^beacon.*tick \d+.*playing as ann/);

    // The ball is half the picture's height across, so its edge moves in as the window widens.
    await shows(window, 0.68, RED);
    await window.resize(600, 300);
    await lacks(window, 0.68, RED);
    await shows(window, 0.5, RED);
    await window.keyboard("key", "F11");
    await until(async () => (await window.place()).width === SCREEN.width);
    await shows(window, 0.64, RED);
    await window.keyboard("key", "Escape");
    await until(async () => (await window.place()).width === 600);

    await daemon.stop();
    await window.titled(/nothing is listening/);
    await serve(context, "serve", scene, "--listen", daemon.address);
    await window.titled(/playing as ann/);
    await shows(window, 0.5, RED);
    await window.keyboard("keydown", "d");
    await lacks(window, 0.5, RED);
    await window.keyboard("keyup", "d");
  });

  test("falls back to WARP without a GPU, and draws again after a lost device", async (context) => {
    const daemon = await serve(context, "serve", file("beacon.json", beacon));
    const flags = ["--size", "300x300", "--camera", "0,0,0,0,0,5"];
    const window = await desktop.open(context, FAULTY_VIEWER, daemon.address, ...flags);
    await window.titled(/tick \d+.*on WARP/);
    await shows(window, 0.68, RED);
    file("lose-device", "");
    await window.titled(/the device was lost/);
    await window.resize(600, 300);
    await lacks(window, 0.68, RED);
    await shows(window, 0.5, RED);
  });

  test("steps, seeks and plays a replay", async (context) => {
    const daemon = await serve(context, "replay", recording);
    const window = await desktop.open(context, VIEWER, daemon.address, "--size", "200x150", "--tick", "45");
    await window.titled(/tick 45 of 600.*paused/);
    await window.keyboard("key", "period");
    await window.titled(/tick 46 of/);
    await window.keyboard("key", "9");
    await window.titled(/tick 540 of/);
    await window.keyboard("key", "equal");
    await window.titled(/tick 600 of 600.*speed 2.*paused/);
  });
});
