// The poses of all bodies and bones, in flat arrays by slot, and their interpolation between two snapshots.
import { POSITION } from "./motion.js";
import { UNITS_A_METRE } from "./packed.js";

/** A position and then a rotation, as a row starts. */
const POSE_INTS = 7;

/**
 * @template {Int32Array | Float64Array | Float32Array | Uint8Array} Numbers
 * @param {Numbers} array
 * @param {number} length
 * @returns {Numbers}
 */
function grown(array, length) {
  const larger = new /** @type {any} */ (array).constructor(length);
  larger.set(array);
  return larger;
}

export class Poses {
  /** Three for each slot, in metres. Both arrays are replaced as they grow. */
  positions = new Float64Array(0);
  /** Four for each slot: x, y, z, w. */
  rotations = new Float32Array(0);
  #from = new Int32Array(0);
  #to = new Int32Array(0);
  #slotCount = 0;
  /** @type {number[]} */
  #free = [];
  /** The slots between two poses. */
  #gliding = new Int32Array(0);
  #glidingCount = 0;
  /** The slots that wait for the next snapshot's tick, and then jump. */
  #jumping = /** @type {number[]} */ ([]);
  /** The slots that have arrived since `refresh`, and still hold an earlier pose. */
  #stale = new Int32Array(0);
  #staleCount = 0;
  /** Those that `takeMoved` will give. */
  #moved = new Int32Array(0);
  #movedCount = 0;
  #isStale = new Uint8Array(0);
  #isMoved = new Uint8Array(0);

  allocate() {
    const slot = this.#free.pop() ?? this.#slotCount++;
    if (slot === this.#moved.length) {
      const capacity = Math.max(64, 2 * slot);
      this.positions = grown(this.positions, 3 * capacity);
      this.rotations = grown(this.rotations, 4 * capacity);
      this.#from = grown(this.#from, POSE_INTS * capacity);
      this.#to = grown(this.#to, POSE_INTS * capacity);
      this.#gliding = grown(this.#gliding, capacity);
      this.#stale = grown(this.#stale, capacity);
      this.#moved = grown(this.#moved, capacity);
      this.#isStale = grown(this.#isStale, capacity);
      this.#isMoved = grown(this.#isMoved, capacity);
    }
    return slot;
  }

  /** @param {number} slot */
  release(slot) {
    this.#free.push(slot);
  }

  /**
   * Gives a slot its pose in the next snapshot, once at most.
   * @param {number} slot
   * @param {Int32Array} ints
   * @param {number} row where the row starts in them
   * @param {boolean} jumps
   */
  aim(slot, ints, row, jumps) {
    const to = this.#to;
    for (let i = 0; i < POSE_INTS; i++) to[slot * POSE_INTS + i] = ints[row + POSITION + i];
    if (jumps) this.#jumping.push(slot);
    else this.#gliding[this.#glidingCount++] = slot;
  }

  /** Takes every slot to the next snapshot. Only those that jump are written before `refresh`. */
  arrive() {
    const [from, to, gliding, stale, isStale] = [this.#from, this.#to, this.#gliding, this.#stale, this.#isStale];
    for (let index = 0; index < this.#glidingCount; index++) {
      const slot = gliding[index];
      for (let i = slot * POSE_INTS; i < (slot + 1) * POSE_INTS; i++) from[i] = to[i];
      if (!isStale[slot]) stale[this.#staleCount++] = slot;
      isStale[slot] = 1;
    }
    for (const slot of this.#jumping) {
      for (let i = slot * POSE_INTS; i < (slot + 1) * POSE_INTS; i++) from[i] = to[i];
      this.#write(slot, 0);
    }
    this.#glidingCount = this.#jumping.length = 0;
  }

  /**
   * Brings `positions` and `rotations` up to date.
   * @param {number} fraction of the way to the next snapshot
   */
  refresh(fraction) {
    const [gliding, stale, isStale] = [this.#gliding, this.#stale, this.#isStale];
    for (let index = 0; index < this.#glidingCount; index++) this.#write(gliding[index], fraction);
    for (let index = 0; index < this.#staleCount; index++) if (isStale[stale[index]]) this.#write(stale[index], 0);
    this.#staleCount = 0;
  }

  /**
   * Shows a slot somewhere else until it next moves, as a player's prediction does. `restore` undoes that.
   * @param {number} slot
   * @param {ArrayLike<number>} position
   * @param {ArrayLike<number>} rotation
   */
  override(slot, position, rotation) {
    this.positions.set(position, 3 * slot);
    this.rotations.set(rotation, 4 * slot);
    this.#noteMoved(slot);
  }

  /** @param {number} slot */
  restore(slot) {
    this.#write(slot, 0);
  }

  /** The slots whose poses were written since the last call. The list is good until the world next changes. */
  takeMoved() {
    const moved = this.#moved.subarray(0, this.#movedCount);
    for (let index = 0; index < moved.length; index++) this.#isMoved[moved[index]] = 0;
    this.#movedCount = 0;
    return moved;
  }

  /** @param {number} slot */
  #noteMoved(slot) {
    if (!this.#isMoved[slot]) this.#moved[this.#movedCount++] = slot;
    this.#isMoved[slot] = 1;
  }

  /** @type {(slot: number, fraction: number) => void} */
  #write(slot, fraction) {
    const from = this.#from;
    const to = this.#to;
    const at = slot * POSE_INTS;
    const rest = 1 - fraction;
    for (let axis = 0; axis < 3; axis++) {
      this.positions[3 * slot + axis] = (from[at + axis] * rest + to[at + axis] * fraction) / UNITS_A_METRE;
    }
    // A quaternion and its negative are one rotation: take the shorter way round.
    let alike = 0;
    for (let i = at + 3; i < at + POSE_INTS; i++) alike += from[i] * to[i];
    const share = alike < 0 ? -fraction : fraction;
    const x = from[at + 3] * rest + to[at + 3] * share;
    const y = from[at + 4] * rest + to[at + 4] * share;
    const z = from[at + 5] * rest + to[at + 5] * share;
    const w = from[at + 6] * rest + to[at + 6] * share;
    const scale = 1 / Math.sqrt(x * x + y * y + z * z + w * w);
    const rotations = this.rotations;
    rotations[4 * slot] = x * scale;
    rotations[4 * slot + 1] = y * scale;
    rotations[4 * slot + 2] = z * scale;
    rotations[4 * slot + 3] = w * scale;
    this.#isStale[slot] = 0;
    this.#noteMoved(slot);
  }
}
