// The JavaScript client against the test vectors of the packed encoding.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { encode } from "@msgpack/msgpack";
import { World } from "orrery-client";
import { decodeMap } from "../../proto/js/codec.js";
import { Layout } from "../../proto/js/motion.js";
import { Decoder } from "../../proto/js/packed.js";

const { POSITION, ROTATION, ROW_INTS } = Layout;
const vectors = JSON.parse(readFileSync("proto/vectors/packed.json", "utf8"));
const read = (hex) => decodeMap(Buffer.from(hex, "hex"));

function rowsOf(decoder) {
  const described = ({ id, part, index, block, def, asleep, teleportedAt, details }) => ({
    id,
    part,
    position: [...block.ints.subarray(index * ROW_INTS + POSITION).subarray(0, 3)],
    rotation: [...block.ints.subarray(index * ROW_INTS + ROTATION).subarray(0, 4)],
    ...(part === 0 && { asleep, teleported_at: teleportedAt, def: block.defs[def], details: details ?? {} }),
  });
  const rows = [...decoder.blocks.values()].flatMap((block) => block.rows.map(described));
  return rows.sort((a, b) => a.id - b.id || a.part - b.part);
}

test("every vector decodes to its rows", () => {
  for (const { name, steps } of vectors.decoded) {
    const decoder = new Decoder();
    for (const { message, rows } of steps) {
      decoder.apply(read(message));
      assert.deepEqual(rowsOf(decoder), rows, name);
    }
  }
});

test("the world has each vector's bodies and bones, in metres", () => {
  for (const { name, steps } of vectors.decoded) {
    const world = new World();
    for (const { message, rows } of steps) {
      world.apply(read(message));
      assert.equal(world.bodies.size, rows.filter(({ part }) => part === 0).length, name);
      for (const { id, part, position, rotation, def, details } of rows) {
        const frame = part === 0 ? world.bodies.get(id) : world.bodies.get(id).bones[part - 1];
        assert.deepEqual(
          frame.position,
          position.map((n) => n / 16384),
          name,
        );
        const length =
          Math.hypot(...rotation) * Math.sign(rotation.reduce((sum, n, axis) => sum + n * frame.rotation[axis], 0));
        frame.rotation.forEach((n, axis) => assert.ok(Math.abs(n - rotation[axis] / length) < 1e-6, name));
        if (part === 0) assert.deepEqual([frame.def, frame.details], [def, details], name);
      }
    }
  }
});

test("every malformed vector is refused", () => {
  for (const { name, messages } of vectors.refused) {
    const decoder = new Decoder();
    for (const message of messages.slice(0, -1)) decoder.apply(read(message));
    assert.throws(() => decoder.apply(read(messages.at(-1))), { code: "malformed" }, name);
  }
});

test("a damaged update is decoded or refused, and never crashes the world", () => {
  let seed = 1;
  const random = (count) => (seed = (seed * 48271) % 2147483647) % count;
  const outcomes = { decoded: 0, malformed: 0 };
  for (let round = 0; round < 1500; round++) {
    const snapshots = vectors.decoded[random(vectors.decoded.length)].steps
      .slice(0, 6)
      .map(({ message }) => read(message));
    const updates = snapshots.flatMap(({ blocks }) => blocks);
    if (updates.length === 0) continue;
    const update = updates[random(updates.length)];
    update[random(update.length)] ^= 1 << random(8);
    try {
      const world = new World();
      for (const snapshot of snapshots) world.apply(snapshot);
      outcomes.decoded++;
    } catch (error) {
      assert.equal(error.code, "malformed", error.stack);
      outcomes.malformed++;
    }
  }
  assert.ok(outcomes.decoded > 100 && outcomes.malformed > 100, JSON.stringify(outcomes));
});

test("a player named __proto__ breaks no message and no prototype", () => {
  const { scores } = decodeMap(encode({ scores: JSON.parse('{"__proto__": {"lost": 1}, "nine-long": 2}') }));
  assert.deepEqual(Object.entries(scores), [
    ["__proto__ ", { lost: 1 }],
    ["nine-long", 2],
  ]);
  assert.equal(scores.lost, undefined);
});
