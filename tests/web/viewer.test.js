// The viewer as people use it, in Chromium against the real daemon.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { connect } from "orrery-client";
import { launch, newPage, picture, shown } from "./support/browser.js";
import { file, folder, run, start, until } from "./support/daemon.js";
import { startRelay } from "./support/relay.js";

/* global orrery */

const MARKUP = `<img src=x onerror="alert(1)">`;
const scene = file("court.json", {
  light: { shadows: false },
  materials: { plain: { base: [0.5, 0.5, 0.5] } },
  bodies: [
    { plane: [0, 1, 0, 0], material: "plain" },
    { name: "crate", box: [0.6, 0.6, 0.6], position: [-3, 0.6, 0], mass: 42 },
    { name: MARKUP, sphere: 0.6, position: [3, 0.6, 0], props: { label: MARKUP } },
    { name: "hero", owner: "ann", capsule: [0.4, 0.5], position: [0, 0.9, 3], agent: { max_speed: 4 } },
    { name: "kart", owner: "bo", box: [1, 0.3, 0.6], position: [0, 0.3, -9], agent: { move: "car", max_speed: 9 } },
    { name: "wall", motion: "static", box: [1.5, 0.5, 0.2], position: [0, 0.5, 0] },
    { name: "zone", motion: "static", trigger: true, box: [0.5, 0.5, 0.5], position: [3, 0.5, 3] },
  ],
});
const FRONT = "camera=0,0.5,0,0,0.6,14";

let browser;

/** A daemon, a relay, a page on the relay, and an admin's connection that tells the truth. */
async function open(context, fragment, { words = ["serve", scene], wait = true, token, ...options } = {}) {
  const daemon = await start(...words);
  const relay = await startRelay(daemon.address);
  // Software WebGL costs by the pixel.
  const page = await newPage(browser, { deviceScaleFactor: 0.375, ...options });
  const admin = await connect(daemon.address, { role: words[0] === "serve" ? "admin" : "viewer", token });
  context.after(async () => {
    await page.context().close();
    admin.close();
    relay.stop();
    await daemon.stop();
    assert.deepEqual(page.faults, []);
  });
  const response = await page.goto(`${relay.url}#${fragment}`);
  if (wait) await shown(page);
  const exact = async (body) => (await admin.request("inspect", { body })).body;
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  return { page, daemon, relay, admin, exact, press, response };
}

const onScreen = (page, point) => page.evaluate((at) => orrery.camera.projector()(at), point);
const shownAt = (page, name) => page.evaluate((it) => orrery.world.find(it).position, name);
const cameraOf = (page) => page.evaluate(() => ({ ...orrery.camera, eye: orrery.camera.eye }));
const frames = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

async function clickAt(page, point) {
  const { x, y } = await onScreen(page, point);
  await page.mouse.click(x, y);
}

async function drag(page, from, to, options) {
  await page.mouse.move(...from);
  await page.mouse.down(options);
  await page.mouse.move(...to, { steps: 2 });
  await page.mouse.up(options);
}

async function hold(page, key, condition) {
  await page.keyboard.down(key);
  await until(condition);
  await page.keyboard.up(key);
}

/** Waits until the change shows in the picture. */
async function repaints(page, change) {
  const digest = async () => String((await picture(page)).bytes.reduce((hash, byte) => (31 * hash + byte) | 0));
  const before = await digest();
  await change();
  await until(async () => (await digest()) !== before);
}

describe("the viewer", () => {
  before(async () => (browser = await launch()));
  after(() => browser?.close());

  test("it connects, frames the scene, and a click inspects a body, whose name stays text", async (context) => {
    const { page, response, admin, press } = await open(context, "");
    assert.match(response.headers()["content-security-policy"], /default-src 'none'/);
    assert.doesNotMatch(response.headers()["content-security-policy"], /unsafe/);
    assert.equal(await page.title(), "court · Orrery");
    for (const name of ["crate", MARKUP, "hero", "kart"]) {
      const { x, y } = await onScreen(page, await shownAt(page, name));
      assert.ok(x > 32 && x < 608 && y > 20 && y < 380, `${name} is at ${x}, ${y}`);
    }

    await clickAt(page, [-3, 0.6, 0]);
    await page.getByRole("heading", { name: "crate" }).waitFor();
    await page.locator("#facts dt:text-is('mass') + dd:text-is('42')").waitFor();
    await page.keyboard.press("]");
    await page.getByRole("heading", { name: MARKUP }).waitFor();
    await admin.command({ do: "props", props: { [MARKUP]: 1, scores: { [MARKUP]: 3, zed: 7 } } });
    await admin.command({ do: "emit", name: "message", data: MARKUP });
    for (const place of ["#labels", "#scoreboard", "#toasts"])
      await page.locator(place).getByText(MARKUP).first().waitFor();
    assert.deepEqual(await page.locator("#scoreboard dd").allTextContents(), ["1", "7", "3"]);

    await press("Follow");
    await admin.command({ do: "set", body: MARKUP, position: [40, 0.6, 0] });
    await until(async () => Math.abs((await cameraOf(page)).target[0] - 40) < 0.01);
    await admin.command({ do: "end", result: { winner: MARKUP } });
    await page.getByRole("heading", { name: `${MARKUP} wins` }).waitFor();
    assert.equal(await page.locator("img").count(), 1);

    const unnamed = (all) => all.filter((it) => !(it.ariaLabel || it.labels[0]?.textContent || it.textContent).trim());
    assert.deepEqual(await page.locator("button, input, select").evaluateAll(unnamed), []);
  });

  test("the mouse, the keys and two fingers move the camera", async (context) => {
    const { page, admin } = await open(context, FRONT, { hasTouch: true });
    await drag(page, [320, 300], [220, 300]);
    assert.ok(Math.abs((await cameraOf(page)).yaw - 0.6) < 1e-6);
    await drag(page, [320, 300], [360, 280], { button: "right" });
    const { x, y } = await onScreen(page, [0, 0.5, 0]);
    assert.ok(Math.hypot(x - 360, y - 180) < 0.01, "what was under the pointer follows it");
    await hold(page, "e", async () => (await cameraOf(page)).target[1] > 1);

    await page.keyboard.press("v");
    const before = await cameraOf(page);
    await hold(page, "ArrowLeft", async () => (await cameraOf(page)).yaw > before.yaw);
    assert.ok(
      (await cameraOf(page)).eye.every((n, axis) => Math.abs(n - before.eye[axis]) < 1e-6),
      "flying turns about the eye",
    );
    await page.keyboard.press("v");

    const session = await page.context().newCDPSession(page);
    for (const [type, apart] of [["touchStart", 50], ["touchMove", 100], ["touchEnd"]]) {
      const touchPoints = apart ? [-1, 1].map((side) => ({ x: 320 + side * apart, y: 200 })) : [];
      await session.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
    await until(async () => Math.abs((await cameraOf(page)).distance - 7) < 0.1);
    await page.mouse.wheel(0, 400);
    await until(async () => (await cameraOf(page)).distance > 10);

    await admin.command({ do: "props", props: { hud: { camera: { target: [0, 1, 0], pitch: 9, distance: -5 } } } });
    await page.waitForFunction(() => orrery.world.props.hud);
    await page.keyboard.press("h");
    await until(async () => !((await cameraOf(page)).distance > 1));
    assert.ok((await cameraOf(page)).eye.every(Number.isFinite), "a scene's camera is brought into range");
  });

  test("the panel changes the light by the formula, and shows each overlay and plot", async (context) => {
    const { page, admin, press } = await open(context, FRONT, { viewport: { width: 400, height: 400 } });
    await press("Panel");
    for (const name of ["Tick time", "Bandwidth", "Frame rate"])
      await page.getByRole("group", { name }).getByText(/\d/).waitFor();
    await admin.command({ do: "steer", body: "hero", steer: [{ do: "go_to", target: [0, 0, -60], speed: 0.5 }] });
    await until(async () => (await shownAt(page, "hero"))[2] < 2.9);
    await until(() => page.evaluate(() => orrery.world.find("crate").asleep));
    await admin.request("pause");
    await page.getByText("paused").waitFor({ state: "attached" });
    for (const name of ["Contacts", "Triggers", "Sleepers", "Velocities", "Agents", "Nav grid"]) {
      await context.test(name, () => repaints(page, () => page.getByLabel(name, { exact: true }).check()));
      await page.getByLabel(name, { exact: true }).uncheck();
    }

    await page.getByText("Light", { exact: true }).click();
    for (const name of ["Dark map", "Detail map", "Shadows"]) await repaints(page, () => page.getByLabel(name).click());
    for (const [name, value] of [
      ["Ambient", "0.2"],
      ["Diffuse", "0.8"],
      ["Elevation", "30"],
    ])
      await page.getByLabel(name).fill(value);
    const ground = async () => (await picture(page)).texel(8, 145)[0];
    assert.ok(Math.abs((await ground()) - 255 * 0.5 * (0.2 + 0.8 * 0.5)) <= 1);
    await page.getByLabel("Base map").uncheck();
    assert.ok(Math.abs((await ground()) - 255 * (0.2 + 0.8 * 0.5)) <= 1);
  });

  test("an admin pauses, steps, spawns, drags, throws and sends", async (context) => {
    const { page, admin, exact, press } = await open(context, FRONT);
    await press("Admin");
    await press("Pause");
    await until(() => admin.status.paused);
    const { tick } = await admin.request("ping");
    await press("Step");
    await page.getByText(`tick ${(tick + 1).toLocaleString("en")}`).waitFor();
    await press("+ Ball");
    await page.getByText("8 bodies").waitFor();
    await page.keyboard.press("p");
    await admin.command({ do: "remove", body: 8 });

    const [from, to] = [await onScreen(page, [-3, 0.6, 0]), await onScreen(page, [-3, 3, -1.5])];
    await page.mouse.move(from.x, from.y);
    await page.mouse.down();
    await page.mouse.move(to.x, to.y, { steps: 2 });
    await until(async () => (await exact("crate")).position[1] > 2);
    // A flick and the letting go, with one frame between them however slow the machine.
    await page.evaluate(({ x, y }) => {
      const fire = (type) =>
        orrery.canvas.dispatchEvent(new PointerEvent(type, { pointerId: 1, clientX: x - 200, clientY: y }));
      fire("pointermove");
      return new Promise((done) => requestAnimationFrame(() => done(fire("pointerup"))));
    }, to);
    await page.mouse.up();
    await until(async () => (await exact("crate")).position[0] < -10);

    await clickAt(page, [0, 0.9, 3]);
    await press("Send to…");
    await clickAt(page, [4, 0, -3]);
    await until(async () => {
      const [x, , z] = (await exact("hero")).position;
      return Math.hypot(x - 4, z + 3) < 0.3;
    });
  });

  test("a player's walker answers before the server does, and its seat survives a lost connection", async (context) => {
    const { page, relay, exact } = await open(context, `role=player&${FRONT}`);
    await page.getByText("Space: Jump").waitFor();
    relay.drops.up = true;
    await hold(page, "d", async () => (await shownAt(page, "hero"))[0] > 0.001);
    assert.equal((await exact("hero")).position[0], 0);

    relay.cut();
    await until(() => page.evaluate(() => orrery.client.state === "open" && orrery.client.status.seq > 0));
    await hold(page, "a", async () => (await exact("hero")).position[0] < -1);
    await until(async () => {
      const [{ position, velocity }, drawn] = [await exact("hero"), await shownAt(page, "hero")];
      return velocity[0] === 0 && Math.abs(position[0] - drawn[0]) < 0.01;
    });
  });

  test("a gamepad drives a car", async (context) => {
    const { page, exact } = await open(context, "role=player&player=bo");
    await page.evaluate(() => {
      const buttons = Array.from({ length: 16 }, (_, index) => ({ value: index === 7 ? 0.5 : 0 }));
      navigator.getGamepads = () => [null, { axes: [1, 0], buttons }];
    });
    await until(async () => (await exact("kart")).heading > 0.02);
    assert.deepEqual((await exact("kart")).controls, [1, 0.5, 0]);

    // The camera comes down behind a car that is already moving, as when a player takes one over from a bot.
    await page.evaluate(() => (orrery.followed = 0));
    await until(() => page.evaluate(() => Math.hypot(...orrery.world.find("kart").velocity) > 1));
    await frames(page);
    await page.evaluate(() => {
      orrery.camera.set({ pitch: 1, distance: 500 });
      orrery.followed = orrery.world.find("kart").id;
    });
    await until(async () => (await cameraOf(page)).distance < 30);
    assert.ok((await cameraOf(page)).pitch < 0.5);
  });

  test("a game with rules is played through its input", async (context) => {
    const { page, press } = await open(context, "", { words: ["serve", "shooter"] });
    await press("Play");
    await page.getByText("Space: Fire").waitFor();
    const fired = () =>
      page.evaluate(() => [...orrery.world.bodies.values()].some(({ details }) => details.props?.pilot === "player-1"));
    await hold(page, "Space", fired);
  });

  test("a recording is listed, sought, stepped, played in reverse and linked to", async (context) => {
    const recordings = join(folder, "recordings");
    mkdirSync(recordings);
    const commands = [
      { tick: 1, do: "set", body: "crate", motion: "kinematic", velocity: [0, 0.6, 0] },
      { tick: 400, do: "emit", name: "goal" },
    ];
    const commandFile = file("commands.jsonl", commands.map((each) => JSON.stringify(each)).join("\n"));
    run("run", scene, "--ticks", "600", "--commands", commandFile, "--record", join(recordings, "final.orr"));
    const { page, press } = await open(context, "", { words: ["replay", recordings], wait: false });
    async function expectTick(tick) {
      await page.waitForFunction((it) => orrery.world.tick === it && orrery.client.status.paused, tick);
      assert.ok(Math.abs((await shownAt(page, "crate"))[1] - (0.6 + tick / 100)) < 0.002);
    }

    await page.getByRole("button", { name: /final\.orr/ }).click();
    await shown(page);
    await page.evaluate(() => orrery.client.request("pause"));
    for (const tick of [500, 0, 500, 100]) {
      await page.getByLabel("Tick", { exact: true }).fill(String(tick));
      await expectTick(tick);
    }
    await press("emit goal at tick 400");
    await expectTick(400);
    await page.keyboard.press(".");
    await expectTick(401);
    await press("Step back");
    await expectTick(400);

    await drag(page, [320, 200], [250, 220]);
    await press("Link");
    const camera = await page.evaluate(() => String(orrery.camera));
    await page.reload();
    await shown(page);
    await expectTick(400);
    assert.equal(await page.evaluate(() => String(orrery.camera)), camera);
    await page.getByLabel("Speed").selectOption("-16");
    await expectTick(0);
  });

  test("it says that the server is lost, and finds it again, even on another scene", async (context) => {
    const { page, daemon } = await open(context, "");
    await daemon.stop("SIGKILL");
    await page.getByText("Lost the server. Trying to reconnect").waitFor();
    const next = await start(
      "serve",
      file("next.json", { bodies: [{ box: [1, 1, 1], motion: "static" }] }),
      "--listen",
      daemon.address,
    );
    context.after(() => next.stop());
    await page.getByText("1 body").waitFor();
    assert.ok(await page.locator("#notice").isHidden());
  });

  test("it asks for a token, says when one is refused, and keeps it out of the address", async (context) => {
    const key = file("key", "a key of at least thirty-two bytes, for tests");
    const token = run("token", "--token-key", key, "--role", "admin");
    const { page, press } = await open(context, "token=a.b.c", {
      words: ["serve", scene, "--token-key", key],
      wait: false,
      token,
    });
    await page.getByText("The server refused the token").waitFor();
    assert.doesNotMatch(page.url(), /token/);
    await page.getByLabel("Token").fill(token);
    await press("Join");
    await page.getByRole("button", { name: "+ Box" }).waitFor();

    await press("court");
    await press("potential");
    await page.waitForFunction(() => orrery.world.find("drifter"));
  });

  test("it draws again after losing the graphics device, and says so if it has no WebGL2", async (context) => {
    const { page } = await open(context, `bare&${FRONT}`, { words: ["serve", scene, "--lockstep"] });
    const before = (await picture(page)).texel(120, 75);
    await page.evaluate(async () => {
      const device = orrery.canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
      const next = (type) => new Promise((done) => orrery.canvas.addEventListener(type, () => setTimeout(done)));
      await Promise.all([next("webglcontextlost"), device.loseContext()]);
      await Promise.all([next("webglcontextrestored"), device.restoreContext()]);
    });
    assert.deepEqual((await picture(page)).texel(120, 75), before);

    await page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
    await page.reload();
    await page.getByRole("alert").getByText("needs WebGL2").waitFor();
  });

  test("the draw calls do not grow with the bodies", async (context) => {
    const { page, admin } = await open(context, "bare", {
      words: ["serve", scene, "--lockstep"],
      viewport: { width: 64, height: 64 },
    });
    async function callsAfterSpawning(count) {
      const shapes = [{ box: [1, 1, 1] }, { sphere: 1 }, { capsule: [1, 1] }];
      const spawn = (_, i) => ({
        do: "spawn",
        def: { ...shapes[i % 3], kind: `kind ${i}`, position: [5 * i, 9 * count, 0] },
      });
      const { tick } = await admin.request("step", { ticks: 1, commands: Array.from({ length: count }, spawn) });
      await page.waitForFunction((it) => orrery.world.tick === it, tick);
      await frames(page);
      return page.evaluate(() => {
        const gl = orrery.canvas.getContext("webgl2");
        const names = ["drawArrays", "drawElements", "drawArraysInstanced", "drawElementsInstanced"];
        let calls = 0;
        for (const name of names) gl[name] = () => calls++;
        orrery.draw();
        for (const name of names) delete gl[name];
        return calls;
      });
    }
    const few = await callsAfterSpawning(3);
    assert.ok(few > 3);
    assert.equal(await callsAfterSpawning(300), few);
  });
});
