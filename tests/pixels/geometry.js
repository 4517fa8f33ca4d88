// The triangles of a body, in the world, by the rules of viewers/README.md. It shares no code with either viewer.
import { models } from "./cases.js";

export const add = (a, b) => a.map((n, i) => n + b[i]);
export const times = (a, factor) => a.map((n) => n * factor);
export const subtract = (a, b) => add(a, times(b, -1));
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [0, 1, 2].map((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
export const unit = (a) => times(a, 1 / Math.hypot(...a));

const split = (a, b, c, d) => [
  [a, b, c],
  [a, c, d],
];

function box(half, tile) {
  const [X, Y, Z] = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];
  const [x, y, z] = [X, Y, Z].map((axis) => times(axis, -1));
  const repeats = (axis) => Math.max(1, Math.round((2 * Math.abs(dot(axis, half))) / tile));
  return [
    [X, z, y],
    [x, Z, y],
    [Y, X, Z],
    [y, X, z],
    [Z, X, y],
    [z, x, y],
  ].flatMap(([normal, U, V]) => {
    const corner = (s, t) => ({
      position: add(normal, add(times(U, s), times(V, t))).map((n, i) => n * half[i]),
      normal,
      uv: [((s + 1) / 2) * repeats(U), ((t + 1) / 2) * repeats(V)],
    });
    return split(corner(-1, -1), corner(-1, 1), corner(1, 1), corner(1, -1));
  });
}

/** A sphere, or with a half length a capsule. */
function round(radius, halfLength) {
  const steps = (count) => [...Array(count).keys()];
  const rings =
    halfLength === undefined
      ? steps(17).map((j) => ({ b: (j * Math.PI) / 16, lift: 0, v: j / 16 }))
      : [
          ...steps(9).map((j) => ({ b: (j * Math.PI) / 16, lift: halfLength, v: j / 24 })),
          ...steps(9).map((j) => ({ b: ((j + 8) * Math.PI) / 16, lift: -halfLength, v: (j + 16) / 24 })),
        ];
  const corner = (i, j) => {
    const { b, lift, v } = rings[j];
    const a = 2 * Math.PI * (i / 32 - 0.5);
    const normal = [Math.sin(b) * Math.cos(a), Math.cos(b), -Math.sin(b) * Math.sin(a)];
    return { position: add(times(normal, radius), [0, lift, 0]), normal, uv: [i / 32, v] };
  };
  return steps(rings.length - 1).flatMap((j) =>
    steps(32).flatMap((i) => split(corner(i, j), corner(i, j + 1), corner(i + 1, j + 1), corner(i + 1, j))),
  );
}

function model(name, scale) {
  const side =
    (sign) =>
    ({ position, normal, uv }) => ({
      position: times(position, scale),
      normal: times(normal, sign),
      uv: [uv[0], 1 - uv[1]],
    });
  return models[name].flatMap((corners) => [corners.map(side(1)), corners.map(side(-1)).reverse()]);
}

/** Only the plane y = 0. */
function ground(tile) {
  const corner = (x, z) => ({ position: [x, 0, z], normal: [0, 1, 0], uv: [x / tile, z / tile] });
  return split(corner(-1e5, -1e5), corner(-1e5, 1e5), corner(1e5, 1e5), corner(1e5, -1e5));
}

function localTriangles(body, tile) {
  if (body.model) return model(body.model, body.scale ?? 1);
  if (body.plane) return ground(tile);
  if (body.box) return box(body.box, tile);
  return body.sphere ? round(body.sphere) : round(...body.capsule);
}

export function trianglesOf(body, tile) {
  const [x, y, z, w] = body.rotation ?? [0, 0, 0, 1];
  const rotate = (v) => add(v, times(cross([x, y, z], add(cross([x, y, z], v), times(v, w))), 2));
  const place = ({ position, normal, uv }) => ({
    position: add(rotate(position), body.position ?? [0, 0, 0]),
    normal: rotate(normal),
    uv,
  });
  return localTriangles(body, tile).map((corners) => corners.map(place));
}

/** Where a ray meets the front of a triangle: its distance and the weights of the corners, which may lie outside. */
export function meet(origin, ray, [a, b, c]) {
  const [ab, ac, from] = [
    subtract(b.position, a.position),
    subtract(c.position, a.position),
    subtract(origin, a.position),
  ];
  const across = cross(ray, ac);
  const facing = dot(ab, across);
  if (facing <= 1e-14) return null;
  const other = cross(from, ab);
  const [u, v] = [dot(from, across) / facing, dot(ray, other) / facing];
  return { distance: dot(ac, other) / facing, weights: [1 - u - v, u, v] };
}
