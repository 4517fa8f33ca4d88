// The examples of rules in Lua, and the tutorial, played by real clients.
import assert from "node:assert/strict";
import { GROUND, eventsOf } from "./scenes.js";

/** Serves a scene in lock-step, and seats the players in order. */
async function openTable(reader, scene, ...names) {
  await reader.start(`orrery serve ${scene} --lockstep`);
  const admin = await reader.connect({ role: "admin", encoding: "plain" });
  const players = new Map();
  for (const player of names) players.set(player, await reader.connect({ role: "player", player }));
  const answers = [];
  let last;
  admin.on("snapshot", (snapshot) => (last = snapshot));
  return {
    /** Gives the snapshot after them. */
    step: (ticks) => Promise.all([admin.request("step", { ticks }), ...answers]).then(() => last),
    /** The next step acknowledges an input, so a ping is what shows that it has arrived. */
    send(player, type, keys) {
      answers.push(players.get(player).request(type, keys));
      return players.get(player).request("ping");
    },
  };
}

function saveGame(reader, script, bodies, keys) {
  reader.save("game.lua", script);
  reader.save("game.json", { rules: "game.lua", bodies, ...keys });
}

const messagesOf = (snapshot) => eventsOf(snapshot, "emit").map(({ data }) => data);
const FIRE = { data: { buttons: { a: true } } };
const SHOOTER = { name: "ann", sphere: 0.5, position: [0, 2, 0], motion: "static" };

/** The game must run after each of the tutorial's steps. */
async function addToSumo(text, reader) {
  reader.append("sumo.lua", text);
  await reader.simulate("sumo.json", 60);
}

export const games = {
  "docs/tutorial.md": {
    "function on_start": addToSumo,
    "enters the ring\nvalid": async (text, reader) => assert.ok(reader.printed.endsWith(text), reader.printed),
    "function on_join": addToSumo,
    "function on_input": addToSumo,
    // Ann dashes at Bob for the first point, and he then keeps rolling off by himself.
    async "function on_trigger_enter"(text, reader) {
      await addToSumo(text, reader);
      const { step, send } = await openTable(reader, "sumo.json", "ann", "bob");
      await step(60);
      await send("ann", "input", { data: { move: [-1, 0], buttons: { a: true } } });
      await step(40);
      await send("ann", "input", { data: {} });
      assert.deepEqual(messagesOf(await step(300)), ["A point to blue!"]);
      await send("bob", "input", { data: { move: [0, 1] } });
      assert.deepEqual((await step(900)).result, { winner: "ann" });
    },
    async "--record sumo.orr"(text, reader) {
      await reader.type(text);
      assert.match(reader.printed, /the match ended/);
    },
  },

  "docs/rules.md": {
    "rain.lua": async (text, reader) => reader.save("rain.json", text),
    async "landed = 0"(text, reader) {
      reader.save("rain.lua", text);
      assert.deepEqual((await reader.simulate("rain.json", 900)).result, { text: "The rain has stopped." });
    },
    async "cannot set the global"(text, reader) {
      saveGame(reader, `${"\n".repeat(11)}function on_tick() count = 1 end`, []);
      assert.equal(await reader.run("orrery check game.json", 2), text);
    },
    async "world.query"(text, reader) {
      saveGame(reader, text, [SHOOTER, { ...SHOOTER, name: "flag", position: [50, 2, 0] }]);
      const { step, send } = await openTable(reader, "game.json", "ann");
      await send("ann", "input", FIRE);
      assert.deepEqual(messagesOf(await step(1)), ["ann hit flag"]);
    },
    // The page says that this is the engine's `seek`.
    async "world.control"(text, reader) {
      const flag = { name: "flag", sphere: 1, position: [40, 1, 40], motion: "static" };
      const car = (steer) => ({
        name: "car",
        box: [2, 0.5, 1],
        position: [0, 0.5, 0],
        agent: { move: "car", max_speed: 9, steer },
      });
      saveGame(reader, text, [car([]), flag, GROUND]);
      reader.save("engine.json", { bodies: [car([{ do: "seek", target: "flag" }]), flag, GROUND] });
      const [x, , z] = (await reader.simulate("game.json", 300)).bodies[0].position;
      const [engineX, , engineZ] = (await reader.simulate("engine.json", 300)).bodies[0].position;
      assert.ok(z > 5 && Math.hypot(x - engineX, z - engineZ) < 0.01, `${[x, z]}, and ${[engineX, engineZ]}`);
    },
  },

  "docs/rigs.md": {
    // The head has left the line of fire by the time that the shot arrives.
    async "world.query"(text, reader) {
      const shapes = [{ name: "head", sphere: 0.2 }];
      const runner = { shapes, position: [9, 2, -0.5], velocity: [0, 0, 6], motion: "kinematic" };
      saveGame(reader, text, [SHOOTER, runner], { history: 15 });
      const { step, send } = await openTable(reader, "game.json", "ann");
      await step(15);
      await send("ann", "input", FIRE);
      assert.equal((await step(1)).bodies.length, 2);
      await send("ann", "input", { ...FIRE, seen: 5 });
      assert.equal((await step(1)).bodies.length, 1);
    },
  },

  "docs/viewer.md": {
    async '"owner": "ann"'(text, reader) {
      reader.save("scene.json", { bodies: [JSON.parse(text), GROUND] });
      const { step, send } = await openTable(reader, "scene.json", "ann");
      await send("ann", "command", { do: "steer", body: 1, steer: [{ do: "velocity", velocity: [9, 0, 0] }] });
      assert.equal((await step(10)).bodies[0].velocity[0], 4);
    },
    async '"stick"'(text, reader) {
      saveGame(reader, "function on_input(_, i) world.emit('heard', { i.move, i.stick, i.buttons.a }) end", []);
      const { step, send } = await openTable(reader, "game.json", "ann");
      await send("ann", "input", { data: JSON.parse(text) });
      assert.deepEqual(messagesOf(await step(1)), [[[0, 0, -1], [0, 1, 0], true]]);
    },
  },
};
