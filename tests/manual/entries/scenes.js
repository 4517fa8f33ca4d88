// The examples of scenes, of their parts and files, and of the errors that those give.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../pages.js";

export const GROUND = { plane: [0, 1, 0, 0] };

export const eventsOf = ({ events }, type) => events.filter(({ event }) => event === type);

/** Simulates a body on the ground, among others. */
function simulateBody(text, reader, others, ticks) {
  reader.save("scene.json", { bodies: [JSON.parse(text), GROUND, ...others] });
  return reader.simulate("scene.json", ticks);
}

export const scenes = {
  "README.md": {
    async '"do": "arrive"'(text, reader) {
      reader.save("scene.json", text);
      await reader.type("build/orrery serve scene.json");
      assert.equal(eventsOf(await reader.simulate("scene.json", 600), "arrived").length, 1);
    },
  },

  "docs/scenes.md": {
    async postion(text, reader) {
      reader.save("level.json", `{"bodies": [${"\n".repeat(6)}    {"sphere": 1, "postion": [0, 0, 0]}]}`);
      assert.equal(await reader.run("orrery check level.json", 2), text);
    },
    async '"light": {'(text, reader) {
      cpSync(join(root, "docs/viewer.jpg"), reader.path("brick.jpg"));
      cpSync(join(root, "docs/d3d11.png"), reader.path("soot.png"));
      reader.save("scene.json", `{${text} "bodies": [{"sphere": 1, "material": "wall"}]}`);
      await reader.simulate("scene.json", 1);
    },
  },

  "docs/commands.md": {
    '"do": "spawn"': async (text, reader) => reader.save("shots.jsonl", text),
    async "--commands shots.jsonl"(text, reader) {
      await reader.type(text);
      const lines = readFileSync(reader.path("trace.jsonl"), "utf8").trim().split("\n");
      const { tick, result, bodies } = JSON.parse(lines.at(-1));
      assert.deepEqual([lines.length, tick, result, bodies.at(-1).name], [3, 90, { winner: "red" }, "shot"]);
    },
  },

  "docs/ai.md": {
    async '"name": "runner"'(text, reader) {
      const wall = { box: [0.2, 1, 3], position: [4, 1, 0], motion: "static" };
      const door = { name: "door", box: [0.1, 1, 0.5], position: [9, 1, 0], motion: "static", trigger: true };
      assert.equal(eventsOf(await simulateBody(text, reader, [wall, door], 400), "arrived").length, 1);
    },
    async "type octile"(text, reader) {
      reader.save("small.map", text);
      reader.save("small.scen", "version 1\n0 small.map 4 2 0 1 1 0 0\n0 small.map 4 2 0 0 3 0 0\n");
      assert.deepEqual(JSON.parse(await reader.run("orrery path small.map small.scen --json")).lengths, [2, null]);
    },
    async '"name": "patrol"'(text, reader) {
      const thief = { kind: "thief", sphere: 0.5, position: [4, 0.5, 1], lifetime: 5 };
      const states = [];
      for (const ticks of [60, 280, 450, 900])
        states.push((await simulateBody(text, reader, [thief], ticks)).bodies[0].state);
      assert.deepEqual(states, ["patrol", "chase", "return", "patrol"]);
    },
  },

  "docs/rigs.md": {
    async '"animations": {'(text, reader) {
      cpSync(join(root, "examples/scenes/fighter/poses"), reader.path("poses"), { recursive: true });
      reader.save("poses/scene.json", text);
      const hits = eventsOf(await reader.simulate("poses/scene.json", 120), "hit");
      assert.deepEqual([hits.length, hits[0].part_a], [1, "r hand"]);
    },
    async "bip01 pelvis"(text, reader) {
      reader.save("arm.txt", text);
      reader.save("scene.json", { bodies: [{ rig: "arm.txt", scale: 0.0254 }] });
      const [pelvis] = (await reader.simulate("scene.json", 1)).bodies[0].bones;
      assert.ok(Math.abs(pelvis.position[1] - 40.3044 * 0.0254) < 1e-6);
    },
    async "arm.txt:1:2"(text, reader) {
      reader.save("arm.txt", readFileSync(reader.path("arm.txt"), "utf8").split("\n").slice(2).join("\n"));
      assert.equal(await reader.run("orrery check scene.json", 2), text);
    },
  },
};
