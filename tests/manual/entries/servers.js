// The examples of running a daemon, of the wire's messages, and of the tools for recordings.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { until } from "../../web/support/daemon.js";
import { GROUND } from "./scenes.js";

/** Each starts on a line of its own. */
const messagesIn = (text) => text.split(/\n(?=\{)/).map((each) => JSON.parse(each));

function signed(claims, key) {
  const parts = [{ alg: "HS256", typ: "JWT" }, claims].map((part) => Buffer.from(JSON.stringify(part)));
  const body = parts.map((part) => part.toString("base64url")).join(".");
  return `${body}.${createHmac("sha256", key).update(body).digest("base64url")}`;
}

export const servers = {
  "docs/multiplayer.md": {
    // Ann joins with the token that was printed, in time to be kicked.
    async "--token-key key &"(text, reader) {
      const kick = text.indexOf("orrery ctl");
      await reader.type(text.slice(0, kick));
      const ann = await reader.connect({ token: /^eyJ\S+$/m.exec(reader.printed)[0] });
      assert.deepEqual([ann.status.player, ann.status.team], ["ann", "red"]);
      await reader.type(text.slice(kick));
      assert.equal((await until(() => ann.error)).code, "kicked");
    },
    // Its `exp` is moved, so that this test does not expire with it.
    async '"jti"'(text, reader) {
      await reader.type("orrery ctl --token-file admin.token create shooter duel");
      const claims = JSON.parse(text);
      const exp = Math.max(claims.exp, Math.ceil(Date.now() / 1000) + 3600);
      const token = signed({ ...claims, exp }, readFileSync(reader.path("key"), "utf8").trim());
      const { match, player, team } = (await reader.connect({ token })).status;
      assert.deepEqual([match, player, team], ["duel", "ann", "red"]);
    },
    async '"type": "step"'(text, reader) {
      const bot = { name: "bot", box: [2, 0.5, 1], position: [0, 0.5, 0], agent: { move: "car", max_speed: 9 } };
      reader.save("env-12.json", { bodies: [GROUND, bot] });
      await reader.start("orrery serve env-12.json --lockstep");
      const admin = await reader.connect({ role: "admin", lobby: true });
      const [step, reset] = messagesIn(text);
      const { tick, outcomes, results } = await admin.request(step.type, step);
      assert.deepEqual([tick, outcomes, results[0].distances.length], [4, [{}], 16]);
      assert.equal((await admin.request(reset.type, reset)).tick, 0);
    },
  },

  "proto/README.md": {
    async '"do": "impulse"'(text, reader) {
      const [command, ack] = messagesIn(text);
      await reader.start("orrery serve demo");
      const answer = await (await reader.connect({ role: "admin" })).request(command.type, command);
      assert.deepEqual(Object.keys(answer).sort(), Object.keys(ack).sort());
    },
  },

  "docs/replay.md": {
    async "replay match.orr"(text, reader) {
      await reader.run("orrery run guards --ticks 900 --record match.orr && mkdir matches && cp match.orr matches");
      await reader.type(text);
    },
    async "they part at"(text, reader) {
      reader.save("scene.json", { bodies: [GROUND, { box: [1, 1, 1] }, { name: "ball", sphere: 1 }] });
      for (const [name, worth] of Object.entries({ a: 3, b: 4 })) {
        reader.save("commands.jsonl", { tick: 421, do: "props", body: "ball", props: { worth } });
        await reader.simulate("scene.json", 500, `--commands commands.jsonl --record ${name}.orr`);
      }
      const [, command, output] = /^\$ (.*)\n([^]*)/.exec(text);
      assert.equal(await reader.run(command, 1), output);
    },
  },
};
