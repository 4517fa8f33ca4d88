// The colours and maps of a body whose material leaves them out, as viewers/README.md has them.

const PALETTE = [0xf2643f, 0x3f9bf2, 0xf7be3b, 0x45c486, 0xa77bf3, 0xf277a8, 0x35c4d4, 0xa5ce4a].map((hex) => [
  ...[16, 8, 0].map((shift) => ((hex >> shift) & 255) / 255),
  1,
]);

/** @param {import("orrery-client").Body} body */
export function defaultColor({ id, def }) {
  if (def.trigger) return [1, 0.8, 0.25, 0.25];
  if (def.plane) return [0.66, 0.7, 0.74, 1];
  if (def.motion === "static" || def.mesh) return [0.84, 0.82, 0.78, 1];
  const label = def.owner ?? def.kind;
  const number = label ? new TextEncoder().encode(label).reduce((sum, byte) => sum + byte, 0) : id;
  return PALETTE[number % PALETTE.length];
}

const SIDE = 128;

/** @satisfies {Record<string, (x: number, y: number) => number>} */
const GREYS = {
  white: () => 255,
  tiles: (x, y) => (((x >> 6) ^ (y >> 6)) & 1 ? 236 : 255),
  ball: (x, y) => (((x >> 5) ^ (y >> 6)) & 1 ? 190 : 255),
  visor: (x, y) => (x >= 48 && x < 80 && y >= 28 && y < 50 ? 60 : 255),
  edges: (x, y) => Math.min(255, 205 + 17 * Math.min(x, y, SIDE - 1 - x, SIDE - 1 - y)),
  underside: (_, y) => 255 - Math.floor((y * y) / 400),
  grain(x, y) {
    const n = Math.imul(SIDE * y + x + 1, 40503);
    return 124 + (Math.imul(Math.imul(n, n), 2654435761) >>> 29);
  },
};

/** @typedef {keyof GREYS} Pattern */

/** @satisfies {Record<string, {base: Pattern, dark: Pattern, detail: Pattern}>} */
export const DEFAULT_MAPS = {
  flat: { base: "tiles", dark: "edges", detail: "grain" },
  round: { base: "ball", dark: "underside", detail: "grain" },
  agent: { base: "visor", dark: "underside", detail: "grain" },
};

/** @param {Pattern} pattern */
export function patternImage(pattern) {
  const side = pattern === "white" ? 1 : SIDE;
  const image = new ImageData(side, side);
  for (let texel = 0; texel < side * side; texel++) {
    image.data.fill(GREYS[pattern](texel % side, Math.floor(texel / side)), 4 * texel, 4 * texel + 3);
    image.data[4 * texel + 3] = 255;
  }
  return image;
}
