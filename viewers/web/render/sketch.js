// Draws what is laid over the picture: lines, dots, the outlines of shapes, and the navigation grid.
import { vec3 } from "gl-matrix";
import { Instance } from "./batch.js";
import { Program, feed } from "./gl.js";
import { UNIT_BOX } from "./meshes.js";
import * as shaders from "./shaders.js";

/** @import {Piece} from "./batch.js" */
/** @import {Camera} from "../view/camera.js" */

/**
 * @typedef {[red: number, green: number, blue: number, pixels: number]} Pen
 * @typedef {{origin: number[], cell: number, columns: number, rows: number, blocked: Uint8Array}} Grid
 */

const { ROTATION, SIZE, INSTANCE_FLOATS } = Instance;
const LINE_FLOATS = 10;
const MOST_LINES = 100000;
const CIRCLE = Array.from({ length: 25 }, (_, step) => [
  Math.cos((step * Math.PI) / 12),
  Math.sin((step * Math.PI) / 12),
]);

/**
 * Runs of points along a box's twelve edges.
 * @type {(low: number[], high: number[]) => number[][][]}
 */
function boxRuns([x0, y0, z0], [x1, y1, z1]) {
  const ring = (/** @type {number} */ y) => [
    [x0, y, z0],
    [x1, y, z0],
    [x1, y, z1],
    [x0, y, z1],
    [x0, y, z0],
  ];
  const [bottom, top] = [ring(y0), ring(y1)];
  return [bottom, top, ...[0, 1, 2, 3].map((corner) => [bottom[corner], top[corner]])];
}

/** @type {(radius: number, halfLength: number) => number[][][]} */
function capsuleRuns(radius, halfLength) {
  const profile = [...CIRCLE.slice(0, 13), ...CIRCLE.slice(12), CIRCLE[0]].map(([across, up], step) => [
    across * radius,
    up * radius + (step < 13 || step > 25 ? halfLength : -halfLength),
  ]);
  const belts = [...new Set([halfLength, -halfLength])].map((y) => CIRCLE.map(([x, z]) => [x * radius, y, z * radius]));
  return [profile.map(([x, y]) => [x, y, 0]), profile.map(([z, y]) => [0, y, z]), ...belts];
}

export class Sketch {
  /** @type {Grid | null} */
  grid = null;
  #lines = new Float32Array(MOST_LINES * LINE_FLOATS);
  #count = 0;
  #eye = [0, 0, 0];
  #gl;
  #programs;
  #vertexArray;
  #buffer;
  #gridTexture;
  /** @type {Grid | null} */
  #uploadedGrid = null;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.#programs = { line: new Program(gl, shaders.line), grid: new Program(gl, shaders.grid) };
    this.#buffer = gl.createBuffer();
    this.#gridTexture = gl.createTexture();
    gl.bindVertexArray((this.#vertexArray = gl.createVertexArray()));
    feed(gl, this.#buffer, { first: 0, sizes: [3, 3, 4], instanced: true });
  }

  get isFull() {
    return this.#count === MOST_LINES;
  }

  /** @param {Camera} camera */
  begin(camera) {
    this.#eye = camera.eye;
    this.#count = 0;
    this.grid = null;
  }

  /** @type {(start: ArrayLike<number>, end: ArrayLike<number>, pen: Pen) => void} */
  line(start, end, pen) {
    if (this.isFull) return;
    const at = this.#count++ * LINE_FLOATS;
    for (let axis = 0; axis < 3; axis++) {
      this.#lines[at + axis] = start[axis] - this.#eye[axis];
      this.#lines[at + 3 + axis] = end[axis] - this.#eye[axis];
    }
    this.#lines.set(pen, at + 6);
  }

  /** @type {(point: ArrayLike<number>, pen: Pen) => void} */
  dot(point, [red, green, blue, pixels]) {
    this.line(point, point, [red, green, blue, 3 * pixels]);
  }

  /** @type {(points: ArrayLike<number>[], pen: Pen) => void} */
  path(points, pen) {
    for (let index = 1; index < points.length; index++) this.line(points[index - 1], points[index], pen);
  }

  /**
   * A level circle.
   * @type {(centre: number[], radius: number, pen: Pen) => void}
   */
  ring([x, y, z], radius, pen) {
    this.path(
      CIRCLE.map(([cos, sin]) => [x + radius * cos, y, z + radius * sin]),
      pen,
    );
  }

  /** @type {(piece: Piece, origin: number[], pen: Pen) => void} */
  outline({ batch: { style, instances }, row }, origin, pen) {
    if (style.mesh === "plane" || this.isFull) return;
    const instance = instances.subarray(row * INSTANCE_FLOATS);
    const size = [...instance.subarray(SIZE, SIZE + 3)];
    const { low, high } = style.model ?? UNIT_BOX;
    const sized = (/** @type {number[]} */ corner) => corner.map((n, axis) => n * size[axis]);
    const runs = style.family === "flat" ? boxRuns(sized(low), sized(high)) : capsuleRuns(size[0], size[1]);
    const [centre, rotation] = [vec3.add([0, 0, 0], instance, origin), instance.subarray(ROTATION)];
    const place = (/** @type {number[]} */ point) => {
      const turned = vec3.transformQuat([0, 0, 0], point, rotation);
      return vec3.add(turned, turned, centre);
    };
    for (const run of runs) this.path(run.map(place), pen);
  }

  /**
   * Draws over a finished picture, whose depths it uses.
   * @param {Camera} camera
   */
  draw(camera) {
    const gl = this.#gl;
    const shared = { viewProjection: camera.viewProjection(), near: camera.near };
    gl.disable(gl.CULL_FACE);
    if (this.grid) this.#drawGrid(this.grid, shared);
    if (this.#count === 0) return;
    gl.bindVertexArray(this.#vertexArray);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffer);
    gl.bufferData(gl.ARRAY_BUFFER, this.#lines, gl.STREAM_DRAW, 0, this.#count * LINE_FLOATS);
    // What is hidden shows through faintly.
    for (const [test, opacity] of [
      [gl.GREATER, 0.35],
      [gl.LEQUAL, 1],
    ]) {
      this.#programs.line.use({ ...shared, viewport: [camera.width, camera.height], opacity });
      gl.depthFunc(test);
      gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, this.#count);
    }
  }

  /** @type {(grid: Grid, shared: import("./gl.js").Uniforms) => void} */
  #drawGrid(grid, shared) {
    const gl = this.#gl;
    gl.activeTexture(gl.TEXTURE0);
    gl.bindTexture(gl.TEXTURE_2D, this.#gridTexture);
    if (grid !== this.#uploadedGrid) {
      const width = shaders.GRID_ROW_BYTES;
      const bytes = new Uint8Array(Math.ceil(grid.blocked.length / width) * width);
      bytes.set(grid.blocked);
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.R8UI, width, bytes.length / width, 0, gl.RED_INTEGER, gl.UNSIGNED_BYTE, bytes);
      for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
        gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
      this.#uploadedGrid = grid;
    }
    const corner = vec3.subtract([0, 0, 0], grid.origin, this.#eye);
    this.#programs.grid.use({ ...shared, corner, cells: [grid.columns, grid.rows], cellSize: grid.cell });
    gl.bindVertexArray(null);
    gl.drawArrays(gl.TRIANGLE_STRIP, 0, 4);
  }
}
