// Interpolation and the clock, in simulated time.
import assert from "node:assert/strict";
import { test } from "node:test";
import { World } from "orrery-client";
import { Clock, Playout } from "../../proto/js/timing.js";
import { snapshot } from "./support/frames.js";

const near = (actual, expected, within) =>
  assert.ok(Math.abs(actual - expected) <= within, `${actual} is not ${expected}`);
const FRAME_MS = 1000 / 144;

/** Plays a body whose x is its tick, and gives the x that each frame showed, and the server's tick then. */
function play({ rate, pace = 60, told = pace, jitterMs = 0, seconds = 14 }) {
  const world = new World();
  const playout = new Playout(world);
  const frames = [];
  const tickAt = (ms) => 20000 + (ms * pace) / 1000;
  let [sent, dueMs] = [0, 0];
  playout.setPace(told);
  for (let nowMs = 0; nowMs < 1000 * seconds; nowMs += FRAME_MS) {
    for (; dueMs <= nowMs; dueMs = (1000 * ++sent) / rate + jitterMs * ((sent * 0.618) % 1)) {
      const tick = Math.round(tickAt((1000 * sent) / rate));
      playout.receive(snapshot(tick, [{ id: 1, position: [tick, 0, 0] }], { whole: sent === 0 }), dueMs);
    }
    playout.advance(nowMs);
    frames.push({ x: world.bodies.get(1).position[0], server: tickAt(nowMs) });
  }
  return frames.slice(frames.length / 2);
}

for (const settings of [
  { rate: 1 },
  { rate: 7, jitterMs: 30 },
  { rate: 20, jitterMs: 80 },
  { rate: 60 },
  { rate: 30, pace: 960 },
  { rate: 30, pace: -120 },
  { rate: 10, pace: 30, told: 60 },
]) {
  test(`steady motion is shown steady, and not late: ${JSON.stringify(settings)}`, () => {
    const { rate, pace = 60, jitterMs = 0 } = settings;
    const frames = play(settings);
    frames.slice(1).forEach(({ x, server }, index) => {
      near((x - frames[index].x) / ((pace * FRAME_MS) / 1000), 1, 0.1);
      assert.ok((1000 * (server - x)) / pace < 1000 / rate + jitterMs + 25, `${server - x} ticks late`);
    });
  });
}

test("nothing slides across a teleport, a spawn, a removal or a seek", () => {
  const world = new World();
  const xs = () => Object.fromEntries([...world.bodies].map(([id, { position }]) => [id, position[0]]));
  const at = (id, x, keys) => ({ id, position: [x, 0, 0], ...keys });
  world.apply(snapshot(0, [at(1, 0), at(2, 0), at(3, 7)], { whole: true }));
  world.head(snapshot(10, [at(1, 10), at(2, 50, { teleportedAt: 4 }), at(4, 9)]));
  world.show(5);
  assert.deepEqual(xs(), { 1: 5, 2: 0, 3: 7 });
  world.head(snapshot(20, [at(1, 20), at(2, 60, { teleportedAt: 4 }), at(4, 19), at(5, 99)]));
  world.show(12.5);
  assert.deepEqual(xs(), { 1: 12.5, 2: 52.5, 4: 11.5 });
  world.head(snapshot(900, [at(1, -40)], { whole: true }));
  world.show(500);
  assert.deepEqual(xs(), { 1: 20, 2: 60, 4: 19, 5: 99 });
  world.arrive();
  assert.deepEqual(xs(), { 1: -40 });
});

test("a rotation takes the shorter way, whatever the quaternion's sign", () => {
  const world = new World();
  world.apply(snapshot(0, [{ id: 1 }], { whole: true }));
  world.head(snapshot(2, [{ id: 1, rotation: [0, -Math.sin(0.2), 0, -Math.cos(0.2)] }]));
  world.show(1);
  world.bodies.get(1).rotation.forEach((n, axis) => near(n, [0, Math.sin(0.1), 0, Math.cos(0.1)][axis], 1e-4));
});

test("events and props come when their tick is shown, and not when they arrive", () => {
  const world = new World();
  const events = [];
  world.on("event", (event) => events.push(event));
  world.apply(snapshot(0, [], { whole: true }));
  world.head(snapshot(3, [], { props: { lap: 2 }, events: [[2, 4, 5, 1500, 0, -250, 0, 127, 0, 8]] }));
  assert.deepEqual([events, world.props], [[], {}]);
  world.arrive();
  const contact = {
    tick: 2,
    event: "contact_begin",
    a: 4,
    b: 5,
    point: [1.5, 0, -0.25],
    normal: [0, 1, 0],
    impulse: 8,
  };
  assert.deepEqual([events, world.props], [[contact], { lap: 2 }]);
});

test("the clock trusts the quickest ping, until the server stalls", () => {
  const clock = new Clock();
  const ping = (sentMs, upMs, downMs, lost = 0) =>
    clock.measure((sentMs + upMs) * 0.06 - lost, sentMs, sentMs + upMs + downMs);
  clock.restart(0, 60, 0);
  ping(100, 200, 10);
  ping(1000, 10, 10);
  ping(2000, 10, 300);
  near(clock.tick(5000), 300, 1e-9);
  assert.equal(clock.roundTripMs, 20);
  ping(6000, 15, 15, 120);
  near(clock.tick(7000), 300, 1e-9);
});
