// Questions about what is drawn: what a ray meets, and how far things reach.
import { quat, vec3 } from "gl-matrix";
import { Instance } from "../render/batch.js";
import { UNIT_BOX, VERTEX_FLOATS } from "../render/meshes.js";

/** @import {Body} from "orrery-client" */
/** @import {Mesh} from "../render/meshes.js" */
/** @import {Piece, Style} from "../render/batch.js" */
/** @import {Scenery} from "../render/scenery.js" */

const { ROTATION, SIZE, INSTANCE_FLOATS } = Instance;

// Each of these gives the distance at which a ray enters a shape, in the shape's frame, or Infinity.

/** @type {(from: vec3, ray: vec3, low: ArrayLike<number>, high: ArrayLike<number>) => number} */
function enterBox(from, ray, low, high) {
  let [enter, leave] = [-Infinity, Infinity];
  for (let axis = 0; axis < 3; axis++) {
    const [a, b] = [(low[axis] - from[axis]) / ray[axis], (high[axis] - from[axis]) / ray[axis]];
    enter = Math.max(enter, Math.min(a, b));
    leave = Math.min(leave, Math.max(a, b));
  }
  return enter <= leave ? enter : Infinity;
}

/** @type {(from: vec3, ray: vec3, radius: number) => number} */
function enterBall(from, ray, radius) {
  const [a, b] = [vec3.dot(ray, ray), vec3.dot(from, ray)];
  const discriminant = b * b - a * (vec3.dot(from, from) - radius * radius);
  return discriminant >= 0 ? (-b - Math.sqrt(discriminant)) / a : Infinity;
}

/** @type {(from: vec3, ray: vec3, radius: number, halfLength: number) => number} */
function enterCapsule(from, ray, radius, halfLength) {
  const side = enterBall([from[0], 0, from[2]], [ray[0], 0, ray[2]], radius);
  if (Math.abs(from[1] + side * ray[1]) <= halfLength) return side;
  return Math.min(...[-halfLength, halfLength].map((y) => enterBall([from[0], from[1] - y, from[2]], ray, radius)));
}

/** @type {(from: vec3, ray: vec3, mesh: Mesh) => number} */
function enterMesh(from, ray, { vertices, indices }) {
  const [ab, ac, offset, across, other] = Array.from({ length: 5 }, () => [0, 0, 0]);
  let nearest = Infinity;
  for (let first = 0; first < indices.length; first += 3) {
    for (let axis = 0; axis < 3; axis++) {
      const a = vertices[indices[first] * VERTEX_FLOATS + axis];
      ab[axis] = vertices[indices[first + 1] * VERTEX_FLOATS + axis] - a;
      ac[axis] = vertices[indices[first + 2] * VERTEX_FLOATS + axis] - a;
      offset[axis] = from[axis] - a;
    }
    const facing = vec3.dot(ab, vec3.cross(across, ray, ac));
    const u = vec3.dot(offset, across) / facing;
    const v = vec3.dot(ray, vec3.cross(other, offset, ab)) / facing;
    const distance = vec3.dot(ac, other) / facing;
    if (u >= 0 && v >= 0 && u + v <= 1 && distance > 0) nearest = Math.min(nearest, distance);
  }
  return nearest;
}

/** @type {(from: vec3, ray: vec3, style: Style, size: Float32Array) => number} */
function enterShape(from, ray, { mesh, model }, size) {
  if (mesh === "plane") return ray[1] < 0 ? -from[1] / ray[1] : Infinity;
  if (mesh === "box")
    return enterBox(
      from,
      ray,
      size.map((n) => -n),
      size,
    );
  if (typeof mesh === "string") return enterCapsule(from, ray, size[0], size[1]);
  vec3.scale(from, from, 1 / size[0]);
  return model && enterBox(from, ray, model.low, model.high) === Infinity
    ? Infinity
    : size[0] * enterMesh(from, ray, mesh);
}

/**
 * The nearest body along a unit ray. What is seen through is met only where nothing but a plane is behind it.
 * @param {Scenery} scenery
 * @param {number[]} start
 * @param {number[]} ray
 * @returns {{body: Body, point: number[]} | null}
 */
export function raycast(scenery, start, ray) {
  const from = vec3.subtract([0, 0, 0], start, scenery.origin);
  /** @type {{body: Body, distance: number, style: Style}[]} */
  const hits = [];
  const [offset, localRay, inverse] = [
    [0, 0, 0],
    [0, 0, 0],
    [0, 0, 0, 1],
  ];
  for (const { style, pieces, instances } of scenery.visible()) {
    if (style.translucent && style.mesh === "plane") continue;
    for (const { body, row } of pieces) {
      const at = row * INSTANCE_FLOATS;
      for (let axis = 0; axis < 3; axis++) offset[axis] = from[axis] - instances[at + axis];
      const reach = instances[at + SIZE] + instances[at + SIZE + 1] + instances[at + SIZE + 2];
      if (style.mesh !== "plane" && !style.model && enterBall(offset, ray, reach) === Infinity) continue;
      quat.conjugate(inverse, instances.subarray(at + ROTATION));
      vec3.transformQuat(offset, offset, inverse);
      vec3.transformQuat(localRay, ray, inverse);
      const distance = enterShape(offset, localRay, style, instances.subarray(at + SIZE, at + SIZE + 3));
      if (distance > 0 && distance < Infinity) hits.push({ body, distance, style });
    }
  }
  hits.sort((a, b) => a.distance - b.distance);
  const solid = hits.find(({ style }) => !style.translucent);
  const hit = solid && solid.body.def.motion !== "static" && !solid.body.def.plane ? solid : hits[0];
  return hit ? { body: hit.body, point: start.map((n, axis) => n + hit.distance * ray[axis]) } : null;
}

/**
 * Visits the eight corners of a box about each piece but a plane. The array is used again for the next.
 * @param {Piece[]} pieces
 * @param {number[]} origin the scenery's
 * @param {(corner: number[]) => void} visit
 */
export function eachCorner(pieces, origin, visit) {
  const corner = [0, 0, 0];
  for (const { batch, row } of pieces) {
    const { mesh, model: { low, high } = UNIT_BOX, family } = batch.style;
    if (mesh === "plane") continue;
    const instance = batch.instances.subarray(row * INSTANCE_FLOATS);
    const rotation = instance.subarray(ROTATION);
    for (let index = 0; index < 8; index++) {
      for (let axis = 0; axis < 3; axis++) {
        const size = family === "flat" ? instance[SIZE + axis] : instance[SIZE] + instance[SIZE + 1];
        corner[axis] = size * ((index >> axis) & 1 ? high : low)[axis];
      }
      if (family === "flat") vec3.transformQuat(corner, corner, rotation);
      for (let axis = 0; axis < 3; axis++) corner[axis] += origin[axis] + instance[axis];
      visit(corner);
    }
  }
}

/**
 * The box about those corners, or null if there are none.
 * @param {Piece[]} pieces
 * @param {number[]} origin
 */
export function boundsOf(pieces, origin) {
  const [low, high] = [Infinity, -Infinity].map((limit) => [limit, limit, limit]);
  eachCorner(pieces, origin, (corner) => {
    vec3.min(low, low, corner);
    vec3.max(high, high, corner);
  });
  return low[0] <= high[0] ? { low, high } : null;
}
