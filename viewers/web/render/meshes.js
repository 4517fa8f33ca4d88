// The triangles of each shape, as viewers/README.md has them, and of the meshes that the server hands out.
import { vec3 } from "gl-matrix";
import { Form } from "./shaders.js";

/**
 * @typedef {object} Mesh
 * @property {number} form one of Form
 * @property {Float32Array} vertices a position, a normal and texture coordinates for each
 * @property {Uint32Array} indices
 * @property {boolean} [twoSided]
 * @property {string} [material] of a model's group
 *
 * @typedef {{groups: Mesh[], low: number[], high: number[]}} Model in the file's units
 */

export const VERTEX_FLOATS = 8;
export const UNIT_BOX = { low: [-1, -1, -1], high: [1, 1, 1] };

/**
 * Joins a grid of vertices, given row by row, into quads.
 * @param {number} columns of vertices
 * @param {number} rows
 * @param {number} [first]
 */
function quads(columns, rows, first = 0) {
  const indices = [];
  for (let row = 0; row < rows - 1; row++) {
    for (let column = 0; column < columns - 1; column++) {
      const at = first + row * columns + column;
      indices.push(at, at + columns, at + columns + 1, at, at + columns + 1, at + 1);
    }
  }
  return indices;
}

/** @type {(form: number, vertices: number[], indices: number[]) => Mesh} */
const mesh = (form, vertices, indices) => ({
  form,
  vertices: Float32Array.from(vertices),
  indices: Uint32Array.from(indices),
});

export function boxMesh() {
  const axes = { X: [1, 0, 0], Y: [0, 1, 0], Z: [0, 0, 1], x: [-1, 0, 0], y: [0, -1, 0], z: [0, 0, -1] };
  const vertices = [];
  const indices = [];
  // Each face's normal, U and V, with a small letter for a negative axis.
  for (const face of ["Xzy", "xZy", "YXZ", "yXz", "ZXy", "zxy"]) {
    const [normal, u, v] = [...face].map((letter) => axes[/** @type {keyof axes} */ (letter)]);
    indices.push(...quads(2, 2, vertices.length / VERTEX_FLOATS));
    for (const t of [-1, 1]) {
      for (const s of [-1, 1]) {
        vertices.push(...normal.map((n, axis) => n + s * u[axis] + t * v[axis]), ...normal, (s + 1) / 2, (t + 1) / 2);
      }
    }
  }
  return mesh(Form.BOX, vertices, indices);
}

/** @param {number} bodyCount */
export const slicesFor = (bodyCount) => (bodyCount <= 1000 ? 32 : bodyCount <= 10000 ? 16 : 8);

/**
 * The shader puts a vertex at `normal * radius + position * half length`.
 * @param {number} slices
 * @param {boolean} isCapsule
 */
export function roundMesh(slices, isCapsule) {
  const stacks = slices / 2;
  const rows = stacks + (isCapsule ? 2 : 1);
  const vertices = [];
  for (let row = 0; row < rows; row++) {
    const lower = isCapsule && row > stacks / 2;
    const down = (lower ? row - 1 : row) / stacks;
    const v = isCapsule ? down / 1.5 + (lower ? 1 / 3 : 0) : down;
    const [ring, y] = [Math.sin(Math.PI * down), Math.cos(Math.PI * down)];
    for (let column = 0; column <= slices; column++) {
      const u = column / slices;
      const around = 2 * Math.PI * (u - 0.5);
      vertices.push(0, lower ? -1 : 1, 0, ring * Math.cos(around), y, -ring * Math.sin(around), u, v);
    }
  }
  return mesh(Form.ROUND, vertices, quads(slices + 1, rows));
}

/** The XZ plane, in cells that grow with their distance, so that the near ones interpolate precisely. */
export function planeMesh() {
  const steps = [1, 4, 16, 64, 256, 1024, 4096];
  const lines = [...steps.map((step) => -step).reverse(), ...steps];
  const vertices = lines.flatMap((z) => lines.flatMap((x) => [x, 0, z, 0, 1, 0, x, z]));
  return mesh(Form.PROJECTED, vertices, quads(lines.length, lines.length));
}

/**
 * Gives each triangle corners of its own, with texture coordinates from along its normal's largest axis.
 * @param {Float32Array} shared
 * @param {Uint32Array} indices
 */
function projected(shared, indices) {
  const vertices = new Float32Array(indices.length * VERTEX_FLOATS);
  const [ab, ac, normal] = [vec3.create(), vec3.create(), vec3.create()];
  for (let first = 0; first < indices.length; first += 3) {
    const [a, b, c] = [0, 1, 2].map((k) => shared.subarray(indices[first + k] * VERTEX_FLOATS));
    vec3.cross(normal, vec3.subtract(ab, b, a), vec3.subtract(ac, c, a));
    const [x, y, z] = [Math.abs(normal[0]), Math.abs(normal[1]), Math.abs(normal[2])];
    const flat = y >= x && y >= z;
    [a, b, c].forEach((corner, k) => {
      const at = (first + k) * VERTEX_FLOATS;
      for (let i = 0; i < 6; i++) vertices[at + i] = corner[i];
      vertices[at + 6] = !flat && x >= z ? corner[2] : corner[0];
      vertices[at + 7] = flat ? corner[2] : -corner[1];
    });
  }
  return { form: Form.PROJECTED, vertices, indices: indices.map((_, index) => index) };
}

/**
 * @param {import("orrery-client").MeshAsset} asset
 * @returns {Model}
 */
export function modelOf({ vertices, indices, groups }) {
  const low = [Infinity, Infinity, Infinity];
  const high = [-Infinity, -Infinity, -Infinity];
  for (let at = 0; at < vertices.length; at += VERTEX_FLOATS) {
    for (let axis = 0; axis < 3; axis++) {
      low[axis] = Math.min(low[axis], vertices[at + axis]);
      high[axis] = Math.max(high[axis], vertices[at + axis]);
    }
  }
  const meshes = groups.map(({ material, first, count, uv }) => {
    const own = indices.subarray(first, first + count);
    const shape = uv === false ? projected(vertices, own) : { form: Form.MAPPED, vertices, indices: own };
    return { ...shape, material, twoSided: true };
  });
  return { groups: meshes, low, high };
}
