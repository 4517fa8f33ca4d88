// The instances that one draw call draws.

/** @import {Body, Part} from "orrery-client" */
/** @import {Mesh, Model} from "./meshes.js" */

/**
 * What the instances of a batch share.
 * @typedef {object} Style
 * @property {Mesh | "box" | "sphere" | "capsule" | "plane"} mesh
 * @property {Model} [model] that the mesh is a group of
 * @property {keyof typeof import("./defaults.js").DEFAULT_MAPS} family
 * @property {import("orrery-client").Material} material
 * @property {boolean} translucent
 * @property {"ground" | "trigger" | ""} role the plane that takes shadows, or a trigger that has no material
 *
 * One instance.
 * @typedef {object} Piece
 * @property {Batch} batch
 * @property {number} row
 * @property {Body} body
 * @property {Part | null} part
 * @property {number} boneSlot or -1
 */

/** An instance is a centre, a rotation, a size and a colour. Modules unpack these, to compile them as constants. */
export const Instance = Object.freeze({ ROTATION: 3, SIZE: 7, COLOR: 10, INSTANCE_FLOATS: 14 });
const { SIZE, COLOR, INSTANCE_FLOATS } = Instance;

const NO_ROW = 2 ** 30 - 1;

export class Batch {
  /** @type {Piece[]} */
  pieces = [];
  instances = new Float32Array(0);
  /** The rows that the renderer has yet to upload. */
  firstDirty = NO_ROW;
  lastDirty = -1;

  /** @param {Style} style */
  constructor(style) {
    this.style = style;
  }

  clean() {
    this.firstDirty = NO_ROW;
    this.lastDirty = -1;
  }

  /** @param {number} row */
  touch(row) {
    if (row < this.firstDirty) this.firstDirty = row;
    if (row > this.lastDirty) this.lastDirty = row;
  }

  /** @type {(piece: Piece, size: number[], color: number[]) => void} */
  add(piece, size, color) {
    piece.row = this.pieces.push(piece) - 1;
    if (this.instances.length < this.pieces.length * INSTANCE_FLOATS) {
      const larger = new Float32Array(2 * this.pieces.length * INSTANCE_FLOATS);
      larger.set(this.instances);
      this.instances = larger;
    }
    this.instances.set(size, piece.row * INSTANCE_FLOATS + SIZE);
    this.instances.set(color, piece.row * INSTANCE_FLOATS + COLOR);
  }

  /**
   * Gives the piece that takes its row, if any.
   * @param {Piece} piece
   */
  remove({ row }) {
    const last = /** @type {Piece} */ (this.pieces.pop());
    if (last.row === row) return null;
    this.instances.copyWithin(row * INSTANCE_FLOATS, last.row * INSTANCE_FLOATS, (last.row + 1) * INSTANCE_FLOATS);
    this.pieces[(last.row = row)] = last;
    this.touch(row);
    return last;
  }
}
