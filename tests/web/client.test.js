// The JavaScript client against the real daemon.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { Client, connect } from "orrery-client";
import { WebSocket } from "ws";
import { file, folder, run, start, until } from "./support/daemon.js";
import { startRelay } from "./support/relay.js";

const crates = Array.from({ length: 60 }, (_, i) => ({
  box: [0.4, 0.3, 0.2],
  position: [(i % 6) * 11 - 30, 1 + i / 10, i - 30],
  velocity: [9 - (i % 19), 2, 7 - (i % 13)],
  angular_velocity: [i % 5, 3, -(i % 7)],
}));
const hero = { name: "hero", owner: "ann", capsule: [0.4, 0.5], position: [0, 0.9, 80], agent: { max_speed: 4 } };
const scene = file("yard.json", { bodies: [{ plane: [0, 1, 0, 0] }, hero, ...crates] });
const walk = (x) => ({ do: "steer", body: "hero", steer: [{ do: "velocity", velocity: [x, 0, 0] }] });

/** Each of these is undone when the test ends. */
async function served(context, ...words) {
  const daemon = await start(...words);
  context.after(() => daemon.stop());
  return daemon;
}

async function relayed(context, daemon) {
  const relay = await startRelay(daemon.address);
  context.after(() => relay.stop());
  return relay;
}

async function joined(context, ...settings) {
  const client = await connect(...settings);
  context.after(() => client.close());
  return client;
}

test("a client that stalled for longer than the server waits for a hello tries again", async (context) => {
  const { address } = await served(context, "serve", scene, "--lockstep", "--hello-timeout", "0.5");
  let attempts = 0;
  class Stalling extends WebSocket {
    isFirst = attempts++ === 0;
    send(bytes) {
      if (!this.isFirst) super.send(bytes);
    }
  }
  const client = new Client(`ws://${address}/ws`, { WebSocket: Stalling });
  context.after(() => client.close());
  await assert.rejects(client.join(), { code: "protocol" });
  await until(() => client.state !== "waiting" && client.state !== "connecting");
  assert.equal(client.state, "open");
});

test("the packed world is within 2 mm and 0.25 degrees of the plain one, over TCP and WebSocket", async (context) => {
  const { address } = await served(context, "serve", scene, "--lockstep");
  const admin = await joined(context, address, { role: "admin", encoding: "plain" });
  const viewers = [await joined(context, address), await joined(context, `ws://${address}/ws`, {}, { WebSocket })];
  let exact;
  admin.on("snapshot", (snapshot) => (exact = snapshot));
  for (let round = 0; round < 60; round++) {
    const commands = [{ do: "spawn", def: { sphere: 0.3, position: [round, 4, 0], lifetime: 0.5 } }];
    const { tick } = await admin.request("step", { ticks: 1 + (round % 5), commands });
    await until(() => viewers.every(({ world }) => world.tick === tick));
    for (const { world } of viewers) {
      assert.equal(world.bodies.size, exact.bodies.length);
      for (const { id, position, rotation } of exact.bodies) {
        const body = world.bodies.get(id);
        const cosine = Math.abs(body.rotation.reduce((sum, n, axis) => sum + n * rotation[axis], 0));
        assert.ok(Math.hypot(...body.position.map((n, axis) => n - position[axis])) <= 0.002);
        assert.ok(2 * Math.acos(Math.min(1, cosine)) <= (0.255 * Math.PI) / 180);
      }
    }
  }
});

test("the clock reads the tick that the server is on", async (context) => {
  const client = await joined(context, (await served(context, "serve", scene)).address);
  await until(async () => {
    const before = client.clock.tick();
    const { clock } = await client.request("ping");
    return clock > 30 && before - 1 <= clock && clock <= client.clock.tick() + 1;
  });
});

test("a player comes back to its seat, and what was unanswered is applied once", async (context) => {
  const daemon = await served(context, "serve", scene);
  const relay = await relayed(context, daemon);
  const watcher = await joined(context, daemon.address);
  const player = await joined(context, relay.address, { role: "player" });
  relay.drops.down = true;
  const applied = player.command(walk(2));
  await until(() => watcher.world.find("hero")?.position[0] > 0.1);
  relay.drops.up = true;
  const neverSeen = player.command(walk(-4));
  relay.cut();

  assert.equal((await applied).duplicate, true);
  assert.equal((await neverSeen).duplicate, undefined);
  assert.equal(player.status.player, "ann");
  await until(() => player.world.find("hero").position[0] < -0.5);
});

test("an admin's command that may have been applied is not sent twice", async (context) => {
  const relay = await relayed(context, await served(context, "serve", scene));
  const admin = await joined(context, relay.address, { role: "admin" });
  relay.drops.down = true;
  const [spawned, stats] = [admin.command({ do: "spawn", def: { sphere: 1 } }), admin.request("stats")];
  relay.cut();
  await assert.rejects(spawned, { code: "lost" });
  assert.ok((await stats).bodies <= 63);
});

test("a server that falls silent is given up on, and joined again", async (context) => {
  const relay = await relayed(context, await served(context, "serve", scene));
  const client = await joined(context, relay.address, {}, { timeoutSeconds: 1 });
  relay.drops.down = true;
  await until(() => client.error?.message.endsWith("does not answer"));
  relay.drops.down = false;
  await until(() => client.state === "open");
});

test("a refusal has the server's code, and a final one ends the reconnecting", async (context) => {
  const key = file("key", "a key of at least thirty-two bytes, for tests");
  const daemon = await served(context, "serve", scene, "--token-key", key);
  await assert.rejects(connect(daemon.address, { token: "not.a.token" }), { code: "unauthorized" });
  const token = run("token", "--token-key", key, "--role", "player", "--player", "ann");
  const first = await joined(context, daemon.address, { token });
  await assert.rejects(first.command({ do: "remove", body: 3 }), { code: "forbidden" });
  await joined(context, daemon.address, { token });
  await until(() => first.state === "closed");
  await assert.rejects(first.command(walk(1)), { code: "replaced" });
});

test("a replay's play head is kept across a lost connection", async (context) => {
  run("run", scene, "--ticks", "200", "--record", join(folder, "kept.orr"));
  const relay = await relayed(context, await served(context, "replay", join(folder, "kept.orr")));
  const client = await joined(context, relay.address, { paused: true });
  await client.request("seek", { tick: 123 });
  const jumped = new Promise((resolve) => client.world.on("jump", resolve));
  relay.cut();
  await jumped;
  assert.deepEqual([client.world.tick, client.status.paused], [123, true]);
});

test("the package installs from npm pack, with types, and runs", async (context) => {
  const { address } = await served(context, "serve", scene);
  const home = join(folder, "game/node_modules/orrery-client");
  mkdirSync(home, { recursive: true });
  const packed = execFileSync("npm", [
    "pack",
    "--silent",
    "--workspace",
    "orrery-client",
    "--pack-destination",
    folder,
  ]);
  execFileSync("tar", ["-xzf", join(folder, String(packed).trim()), "-C", home, "--strip-components=1"]);
  symlinkSync(resolve("node_modules/@msgpack"), join(home, "../@msgpack"));
  assert.ok(readdirSync(join(home, "types")).includes("index.d.ts"));
  const script = `import { connect } from "orrery-client";
    const client = await connect("${address}");
    client.world.on("add", ({ details }) => details.name && (console.log(details.name), client.close()));`;
  assert.equal(String(execFileSync(process.execPath, [file("game/bot.mjs", script)])), "hero\n");
});
