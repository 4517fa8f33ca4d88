// The pixel cases: scenes, the files that they name, and cameras on them.

const image = (width, height, texel) => ({ width, height, texel });
export const images = {
  "corners.png": image(32, 32, (x, y) => [60 + 6 * x, 40 + 6 * y, x < 16 && y < 16 ? 230 : 50, 255]),
  "waves.png": image(16, 16, (x) => [...Array(3).fill(Math.round(190 + 50 * Math.cos((x * Math.PI) / 8))), 255]),
  "bands.png": image(4, 4, (x, y) => [100 + 10 * y, 140 - 10 * y, 128, 255]),
  "fine.png": image(256, 256, (x, y) => ((x ^ y) & 1 ? [250, 20, 120, 255] : [10, 220, 60, 255])),
  "fading.png": image(32, 32, (x) => [40, 200, 90, 8 * x]),
};

// A model is a list of triangles, each of three corners: {position, normal, uv}, with uv as an OBJ file has it.
function quad(low, high) {
  const corner = (s, t) => ({
    position: [2 * s - 1, 2 * t - 1, 0],
    normal: [0, 0, 1],
    uv: [s ? high : low, t ? high : low],
  });
  return [
    [corner(0, 0), corner(1, 0), corner(1, 1)],
    [corner(0, 0), corner(1, 1), corner(0, 1)],
  ];
}

function octahedron() {
  const corner = (position) => ({ position, normal: position, uv: [0, 0] });
  return [...Array(8).keys()].map((octant) => {
    const [x, y, z] = [1, 2, 4].map((bit) => (octant & bit ? -1 : 1));
    const corners = [
      [x, 0, 0],
      [0, y, 0],
      [0, 0, z],
    ].map(corner);
    return x * y * z > 0 ? corners : corners.reverse();
  });
}

export const models = { "wrapped.obj": quad(-0.75, 1.5), "quad.obj": quad(0, 1), "octahedron.obj": octahedron() };

const turn = (axis, radians) => [
  ...axis.map((n) => (n / Math.hypot(...axis)) * Math.sin(radians / 2)),
  Math.cos(radians / 2),
];
const at = (x, body) => ({ motion: "static", position: [x, 0, 0], ...body });
const cube = [1, 1, 1];
const flat = { dark: 0.5, detail: 0.5 };

export const scenes = {
  faces: {
    light: { ambient: 0.3, diffuse: 1, direction: [0, 0, -1] },
    materials: {
      clay: { base: [0.8, 0.4, 0.2], ...flat },
      chalk: { base: 0.7, dark: 1, detail: 0.5 },
      glowing: { base: [0.8, 0.4, 0.2], ...flat, ambient: [1.2, 2, 0.1] },
      marked: { base: "corners.png", dark: 0.7 },
      layered: { base: "corners.png", dark: "waves.png", detail: "bands.png" },
      fine: { base: "fine.png" },
      glass: { base: [0.1, 0.3, 0.7, 0.4] },
      fading: { base: "fading.png" },
    },
    bodies: [
      at(0, { box: cube, material: "clay" }),
      at(100, { box: cube, material: "clay", rotation: turn([0, 1, 0], Math.PI / 3) }),
      at(200, { box: [1, 0.7, 0.5], material: "marked", rotation: turn([1, 2, 0.5], 2.4) }),
      at(300, { sphere: 1, model: "wrapped.obj", material: "layered" }),
      at(400, { sphere: 1, model: "quad.obj", material: "fine" }),
      at(500, { box: [1, 0.5, 0.1], material: "clay" }),
      at(500, { box: [0.4, 1, 0.1], material: "glass", position: [499.4, 0, 0.5] }),
      at(500, { sphere: 1, model: "quad.obj", scale: 0.5, material: "fading", position: [500.6, 0.3, 0.5] }),
      at(600, { sphere: 1, model: "octahedron.obj", scale: 1.4, material: "chalk" }),
      at(700, { box: cube, material: "glowing" }),
      at(99000.123, { box: [0.01, 0.01, 0.01], material: "marked" }),
    ],
  },
  yard: {
    light: { ambient: [0.3, 0.32, 0.36], diffuse: [0.9, 0.85, 0.8], direction: [-0.6, -0.7, -0.2] },
    materials: { teal: [0.1, 0.7, 0.7] },
    gravity: [0, 0, 0],
    bodies: [
      { plane: [0, 1, 0, 0] },
      { motion: "kinematic", box: [0.5, 0.5, 1.6], position: [-1.6, 0.5, 0] },
      { motion: "kinematic", sphere: 0.7, position: [0.2, 1.2, 0.4], kind: "ball", rotation: turn([1, 0, 1], 0.7) },
      { capsule: [0.4, 0.5], position: [1.8, 1, 0], material: "teal", agent: { max_speed: 0 } },
    ],
  },
};

const on = (x, yaw = 0, distance = 4.5) => [x, 0, 0, yaw, 0, distance];
export const size = { width: 160, height: 120 };
export const cases = [
  { name: "a face turned to the light", scene: "faces", camera: on(0) },
  { name: "a face turned away", scene: "faces", camera: on(0, Math.PI) },
  { name: "slanted faces", scene: "faces", camera: on(100) },
  { name: "a turned body", scene: "faces", camera: [200, 0, 0, 0.4, 0.3, 3.5] },
  { name: "wrapped coordinates on three maps", scene: "faces", camera: on(300, 0, 2.6) },
  { name: "the back of a model", scene: "faces", camera: on(300, 2.8, 2.6) },
  { name: "a minified map", scene: "faces", camera: on(400, 0, 8) },
  { name: "alpha", scene: "faces", camera: on(500, 0, 3.5) },
  { name: "a coarse sphere", scene: "faces", camera: on(600, 0, 4) },
  { name: "light above 1, from a material's own ambient", scene: "faces", camera: on(700, 0.5) },
  { name: "a small body 99 km out", scene: "faces", camera: on(99000.123, 0.3, 0.045) },
  { name: "default maps and colours, shadows and the sky", scene: "yard", camera: [0, 0.9, 0, 0.9, 0.25, 5] },
];
