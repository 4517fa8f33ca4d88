// A step of the `packed` encoding: predicts every row of a block, and reads its corrections. This is the hot loop.
import { malformed } from "./base.js";

/**
 * A row is ROW_INTS of a block's Int32Array; SLOT is for whoever reads the block. FALLING, MOVED and EDITED are the
 * bits of its FLAGS, and the reader clears the last two. Each module unpacks these into constants of its own, since
 * engines do not fold imported ones into their code.
 */
export const Layout = Object.freeze({
  ...{ POSITION: 0, ROTATION: 3, VELOCITY: 7, SPIN: 10, FLAGS: 13, SLOT: 14, ROW_INTS: 15 },
  ...{ FALLING: 1, MOVED: 2, EDITED: 4 },
});
const { POSITION, ROTATION, VELOCITY, SPIN, FLAGS, ROW_INTS, FALLING, MOVED } = Layout;

/** More than the longest correction, so that the end of the bits need be checked only once for each. */
const PADDING_BYTES = 128;

/** 0, 1, 2, 3, 4 stand for 0, -1, 1, -2, 2. @param {number} value */
const unfold = (value) => (value >>> 1) ^ (0 - (value & 1));

class BitReader {
  #bytes = new Uint8Array(0);
  #view = new DataView(this.#bytes.buffer);
  #at = 0;
  #end = 0;
  /** The last triple that was read, and then the motion that a correction gave. */
  x = 0;
  y = 0;
  z = 0;

  /** @param {Uint8Array} bytes */
  start(bytes) {
    if (this.#bytes.length < bytes.length + PADDING_BYTES) {
      this.#bytes = new Uint8Array(2 * bytes.length + PADDING_BYTES);
      this.#view = new DataView(this.#bytes.buffer);
    }
    this.#bytes.set(bytes);
    this.#at = 0;
    this.#end = 8 * bytes.length;
  }

  checkEnd() {
    if (this.#at > this.#end) throw malformed("corrections that end early");
  }

  /** The next 25 bits. */
  #peek() {
    return (this.#view.getInt32(this.#at >>> 3, true) >> (this.#at & 7)) & 0x1ffffff;
  }

  /** @param {number} count at most 25 */
  bits(count) {
    const value = this.#peek() & ((1 << count) - 1);
    this.#at += count;
    return value;
  }

  /**
   * Counts the zeros before a one, up to `most`, and passes them. It passes the one too, if it met it.
   * @param {number} most at most 25
   */
  zeros(most) {
    const next = this.#peek() | (1 << most);
    const count = 31 - Math.clz32(next & (0 - next));
    this.#at += count < most ? count + 1 : count;
    return count;
  }

  gap() {
    const zeros = this.zeros(25);
    if (zeros > 24) throw malformed("a correction past the last row");
    return (1 << zeros) + this.bits(zeros) - 1;
  }

  /** @param {number} width */
  #signed(width) {
    return unfold(width <= 25 ? this.bits(width) : this.bits(16) | (this.bits(width - 16) << 16));
  }

  triple() {
    const next = this.#peek();
    const width = next & 7;
    if (width === 7) return this.#wideTriple(7 + (this.bits(8) >> 3));
    const mask = (1 << width) - 1;
    this.x = unfold((next >> 3) & mask);
    this.y = unfold((next >> (3 + width)) & mask);
    this.z = unfold((next >> (3 + 2 * width)) & mask);
    this.#at += 3 + 3 * width;
  }

  /** @param {number} width */
  #wideTriple(width) {
    if (width > 32) throw malformed("a correction of more than 32 bits");
    this.x = this.#signed(width);
    this.y = this.#signed(width);
    this.z = this.#signed(width);
  }
}

const reader = new BitReader();
const [BEND, COAST, AIM, STOP] = [0, 1, 2, 3];

/**
 * Reads one mode and its operands, and updates the velocity or spin at `at`. It leaves the motion in the reader.
 * @param {Int32Array} ints
 * @param {number} at
 * @param {number} mode
 * @param {number} unit
 */
function correct(ints, at, mode, unit) {
  if (mode === STOP) ints[at] = ints[at + 1] = ints[at + 2] = 0;
  let x = ints[at];
  let y = ints[at + 1];
  let z = ints[at + 2];
  if (mode !== COAST) {
    reader.triple();
    x = (x + Math.imul(reader.x, unit)) | 0;
    y = (y + Math.imul(reader.y, unit)) | 0;
    z = (z + Math.imul(reader.z, unit)) | 0;
  }
  if (mode === BEND) {
    ints[at] = x;
    ints[at + 1] = y;
    ints[at + 2] = z;
  } else if (mode === AIM) {
    reader.triple();
    ints[at] += reader.x;
    ints[at + 1] += reader.y;
    ints[at + 2] += reader.z;
  }
  reader.x = x;
  reader.y = y;
  reader.z = z;
}

/**
 * Turns the quaternion at `at`, and says whether the turn was any.
 * @type {(ints: Int32Array, at: number, turnX: number, turnY: number, turnZ: number) => boolean}
 */
function turn(ints, at, turnX, turnY, turnZ) {
  if ((turnX | turnY | turnZ) << 14 === 0) return false;
  // The specification's numbers, over 2^17. That is exact, and fractions keep the engine from trying integers first.
  const a = (turnX << 14) * 2 ** -31;
  const b = (turnY << 14) * 2 ** -31;
  const c = (turnZ << 14) * 2 ** -31;
  const x = ints[at] * 2 ** -17;
  const y = ints[at + 1] * 2 ** -17;
  const z = ints[at + 2] * 2 ** -17;
  const w = ints[at + 3] * 2 ** -17;
  const m = a * a + b * b + c * c;
  const e = 1 / 4 - m;
  const d = (1 / 8 + m + 2 * (x * x + y * y + z * z + w * w)) * 2 ** -17;
  ints[at] = Math.floor((e * x + (a * w + b * z - c * y)) / d + 0.5);
  ints[at + 1] = Math.floor((e * y + (b * w + c * x - a * z)) / d + 0.5);
  ints[at + 2] = Math.floor((e * z + (c * w + a * y - b * x)) / d + 0.5);
  ints[at + 3] = Math.floor((e * w - (a * x + b * y + c * z)) / d + 0.5);
  return true;
}

/**
 * @param {{ints: Int32Array, span: number, moveStep: number, turnStep: number}} block
 * @param {{span: number, fall: number[], count: number, corrections: Uint8Array}} step
 */
export function stepBlock({ ints, span: oldSpan, moveStep, turnStep }, { span, fall, count, corrections }) {
  reader.start(corrections);
  let nextCorrected = count > 0 ? reader.gap() : -1;
  for (let row = 0, at = 0; at < ints.length; row++, at += ROW_INTS) {
    let flags = ints[at + FLAGS];
    // Storing into an Int32Array both truncates and wraps.
    if (span !== oldSpan) for (let i = at + VELOCITY; i < at + SPIN + 3; i++) ints[i] = (ints[i] * span) / oldSpan;
    if (flags & FALLING) for (let axis = 0; axis < 3; axis++) ints[at + VELOCITY + axis] += fall[axis];

    const corrected = row === nextCorrected;
    const mode = corrected ? reader.zeros(3) : COAST;
    correct(ints, at + VELOCITY, mode, moveStep);
    if (mode !== COAST) flags = mode === AIM && reader.bits(1) ? flags | FALLING : flags & ~FALLING;
    if (reader.x | reader.y | reader.z) flags |= MOVED;
    ints[at + POSITION] += reader.x;
    ints[at + POSITION + 1] += reader.y;
    ints[at + POSITION + 2] += reader.z;

    correct(ints, at + SPIN, corrected ? reader.zeros(3) : COAST, turnStep);
    ints[at + FLAGS] = turn(ints, at + ROTATION, reader.x, reader.y, reader.z) ? flags | MOVED : flags;

    if (corrected) {
      if (--count > 0) nextCorrected += 1 + reader.gap();
      reader.checkEnd();
    }
  }
  if (count > 0) throw malformed("a correction past the last row");
}
