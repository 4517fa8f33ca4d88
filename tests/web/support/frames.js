// Builds packed snapshots by hand, each with one key frame, for tests that need no daemon.
import { encode } from "@msgpack/msgpack";

const uint = (n) => (n < 128 ? [n] : [128 + (n % 128), ...uint(Math.floor(n / 128))]);
const ints = (values, scale) =>
  values.map((n) => Math.round(n * scale)).flatMap((n) => uint(n < 0 ? -2 * n - 1 : 2 * n));
const sized = (bytes) => [...uint(bytes.length), ...bytes];

/** `bodies` are in order of id: {id, position?, rotation?, teleportedAt?, ...a definition}. */
export function snapshot(tick, bodies, keys = {}) {
  const [defs, rows] = [[], []];
  bodies.forEach(({ id, position = [0, 0, 0], rotation = [0, 0, 0, 1], teleportedAt = 0, ...def }, index) => {
    defs.push(...uint(index), ...sized(encode(def)));
    rows.push(...uint(id - (bodies[index - 1]?.id ?? 0)), ...uint(2 + 4 + 8 + 512));
    rows.push(...ints(position, 16384), ...ints(rotation, 32768), ...uint(index), ...uint(teleportedAt));
  });
  return { tick, blocks: [Uint8Array.from([0, 1, 1, 1, 1, ...uint(bodies.length), ...defs, ...rows])], ...keys };
}
