// The poses of all bodies and bones, in flat arrays by slot, and their interpolation between two snapshots.
import { UNITS_A_METRE } from "./packed.js";

/** A position and then a rotation, as a row starts. */
const POSE_INTS = 7;
/** A slot holds the pose that it comes from, and then the one that it goes to. */
const SLOT_INTS = 2 * POSE_INTS;
const METRES_A_UNIT = 1 / UNITS_A_METRE;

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

/** A list of slots, with room for all. */
class SlotList {
  slots = new Int32Array(0);
  count = 0;

  /** @param {number} slot */
  push(slot) {
    this.slots[this.count++] = slot;
  }
}

export class Poses {
  /** Three for each slot, in metres. Both arrays are replaced as they grow. */
  positions = new Float64Array(0);
  /** Four for each slot: x, y, z, w. */
  rotations = new Float32Array(0);
  #ends = new Int32Array(0);
  #slotCount = 0;
  /** @type {number[]} */
  #free = [];
  /** The slots between two poses, and those that wait for the next snapshot's tick and then jump. */
  #gliding = new SlotList();
  #jumping = new SlotList();
  /** Those that glided to the last snapshot. Unless they are aimed again, they have yet to be put at its pose. */
  #landed = new SlotList();
  #isAimed = new Uint8Array(0);
  /** Those that `takeMoved` will give. */
  #moved = new SlotList();
  #isMoved = new Uint8Array(0);
  #one = Object.assign(new SlotList(), { slots: new Int32Array(1), count: 1 });

  allocate() {
    const slot = this.#free.pop() ?? this.#slotCount++;
    if (slot === this.#isMoved.length) {
      const capacity = Math.max(64, 2 * slot);
      this.positions = grown(this.positions, 3 * capacity);
      this.rotations = grown(this.rotations, 4 * capacity);
      this.#ends = grown(this.#ends, SLOT_INTS * capacity);
      this.#isAimed = grown(this.#isAimed, capacity);
      this.#isMoved = grown(this.#isMoved, capacity);
      for (const list of [this.#gliding, this.#jumping, this.#landed, this.#moved])
        list.slots = grown(list.slots, capacity);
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
    if (jumps) this.#put(slot, 1);
    const ends = this.#ends;
    const from = slot * SLOT_INTS;
    const to = from + POSE_INTS;
    // Written out, since this runs for every moving body.
    const x = ends[to + 3];
    const y = ends[to + 4];
    const z = ends[to + 5];
    const w = ends[to + 6];
    ends[from] = ends[to];
    ends[from + 1] = ends[to + 1];
    ends[from + 2] = ends[to + 2];
    ends[to] = ints[row];
    ends[to + 1] = ints[row + 1];
    ends[to + 2] = ints[row + 2];
    ends[from + 3] = x;
    ends[from + 4] = y;
    ends[from + 5] = z;
    ends[from + 6] = w;
    // A quaternion and its negative are one rotation: take the shorter way round.
    const sign = x * ints[row + 3] + y * ints[row + 4] + z * ints[row + 5] + w * ints[row + 6] < 0 ? -1 : 1;
    ends[to + 3] = Math.imul(sign, ints[row + 3]);
    ends[to + 4] = Math.imul(sign, ints[row + 4]);
    ends[to + 5] = Math.imul(sign, ints[row + 5]);
    ends[to + 6] = Math.imul(sign, ints[row + 6]);
    this.#isAimed[slot] = 1;
    (jumps ? this.#jumping : this.#gliding).push(slot);
  }

  /** Takes every slot to the next snapshot. Those that glided there are not written until `refresh`. */
  arrive() {
    this.#land();
    this.#write(this.#jumping, 1);
    for (const { slots, count } of [this.#gliding, this.#jumping])
      for (let i = 0; i < count; i++) this.#isAimed[slots[i]] = 0;
    [this.#landed, this.#gliding] = [this.#gliding, this.#landed];
    this.#jumping.count = 0;
  }

  /**
   * Brings `positions` and `rotations` up to date.
   * @param {number} fraction of the way to the next snapshot
   */
  refresh(fraction) {
    this.#land();
    this.#write(this.#gliding, fraction);
  }

  /**
   * Shows a slot somewhere else until it next moves, as a player's prediction does. `restore` undoes that.
   * @param {number} slot
   * @param {ArrayLike<number>} position
   * @param {ArrayLike<number>} rotation
   */
  override(slot, position, rotation) {
    this.restore(slot);
    this.positions.set(position, 3 * slot);
    this.rotations.set(rotation, 4 * slot);
  }

  /** @param {number} slot */
  restore(slot) {
    this.#put(slot, this.#isAimed[slot] ? 0 : 1);
  }

  /** The slots whose poses were written since the last call. The list is good until the world next changes. */
  takeMoved() {
    const moved = this.#moved.slots.subarray(0, this.#moved.count);
    for (let index = 0; index < moved.length; index++) this.#isMoved[moved[index]] = 0;
    this.#moved.count = 0;
    return moved;
  }

  #land() {
    const landed = this.#landed;
    const { slots, count } = landed;
    landed.count = 0;
    for (let index = 0; index < count; index++) if (!this.#isAimed[slots[index]]) landed.push(slots[index]);
    this.#write(landed, 1);
    landed.count = 0;
  }

  /** @type {(slot: number, fraction: number) => void} */
  #put(slot, fraction) {
    this.#one.slots[0] = slot;
    this.#write(this.#one, fraction);
  }

  /** @type {(list: SlotList, fraction: number) => void} */
  #write({ slots, count }, fraction) {
    const { positions, rotations } = this;
    const ends = this.#ends;
    const isMoved = this.#isMoved;
    const moved = this.#moved;
    const rest = 1 - fraction;
    for (let index = 0; index < count; index++) {
      const slot = slots[index];
      const from = slot * SLOT_INTS;
      const to = from + POSE_INTS;
      positions[3 * slot] = (ends[from] * rest + ends[to] * fraction) * METRES_A_UNIT;
      positions[3 * slot + 1] = (ends[from + 1] * rest + ends[to + 1] * fraction) * METRES_A_UNIT;
      positions[3 * slot + 2] = (ends[from + 2] * rest + ends[to + 2] * fraction) * METRES_A_UNIT;
      const x = ends[from + 3] * rest + ends[to + 3] * fraction;
      const y = ends[from + 4] * rest + ends[to + 4] * fraction;
      const z = ends[from + 5] * rest + ends[to + 5] * fraction;
      const w = ends[from + 6] * rest + ends[to + 6] * fraction;
      const scale = 1 / Math.sqrt(x * x + y * y + z * z + w * w);
      rotations[4 * slot] = x * scale;
      rotations[4 * slot + 1] = y * scale;
      rotations[4 * slot + 2] = z * scale;
      rotations[4 * slot + 3] = w * scale;
      if (!isMoved[slot]) moved.push(slot);
      isMoved[slot] = 1;
    }
  }
}
