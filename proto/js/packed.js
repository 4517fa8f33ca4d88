// Decodes the updates of the `packed` encoding into blocks of integer rows, as proto/packed.md specifies.
import { malformed } from "./base.js";
import { decodeMap } from "./codec.js";
import { Layout, stepBlock } from "./motion.js";

/** @import {Definition, Details} from "./messages.js" */

const { EDITED, FALLING, FLAGS, POSITION, ROTATION, ROW_INTS, SPIN, VELOCITY } = Layout;
export const UNITS_A_METRE = 16384;
const [DROP, KEY, DELTA] = [0, 1, 2];
const MOST_ROWS = 2 ** 23;
const MOST_UPDATES_OF_A_BLOCK = 256;
const MOST_REMEMBERED_DEFINITIONS = 65536;

const Edit = {
  PART: 1,
  POSITION: 2,
  ROTATION: 4,
  DEF: 8,
  VELOCITY: 16,
  SPIN: 32,
  ASLEEP: 64,
  FALLING: 128,
  DETAILS: 256,
  TELEPORTED_AT: 512,
  REMOVE: 1024,
};

class ByteReader {
  #bytes;
  #at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  get done() {
    return this.#at >= this.#bytes.length;
  }

  uint(least = 0, most = 2 ** 53) {
    let value = 0;
    for (let scale = 1; scale < 2 ** 56; scale *= 128) {
      if (this.done) throw malformed("an update that ends early");
      const byte = this.#bytes[this.#at++];
      const part = (byte & 127) * scale;
      // Compared before they are added, since a sum just past 2^53 would round down to it.
      if (part > most - value) break;
      value += part;
      if (byte >= 128) continue;
      if (value >= least) return value;
      break;
    }
    throw malformed(`a number outside ${least} to ${most}`);
  }

  int() {
    const value = this.uint(0, 2 ** 32 - 1);
    return (value >>> 1) ^ -(value & 1);
  }

  /** @type {(into: Int32Array, at: number, count: number) => void} */
  ints(into, at, count) {
    for (let i = 0; i < count; i++) into[at + i] = this.int();
  }

  bytes() {
    const length = this.uint();
    if (length > this.#bytes.length - this.#at) throw malformed("an update that ends early");
    return this.#bytes.subarray(this.#at, (this.#at += length));
  }
}

/** What a row has besides its integers, which are at `index * ROW_INTS` of its block's. */
export class Row {
  index = 0;
  def = 0;
  asleep = false;
  teleportedAt = 0;
  /** @type {Details | null} */
  details = null;

  /**
   * @param {Block} block
   * @param {number} id
   * @param {number} part
   */
  constructor(block, id, part) {
    this.block = block;
    this.id = id;
    this.part = part;
  }
}

/**
 * @typedef {object} Block
 * @property {number} moveStep
 * @property {number} turnStep
 * @property {number} span
 * @property {Definition[]} defs
 * @property {Row[]} rows
 * @property {Int32Array} ints
 */

/** @type {(row: {id: number, part: number}, id: number, part: number) => boolean} */
const comesBefore = (row, id, part) => row.id < id || (row.id === id && row.part < part);

export class Decoder {
  /** @type {Map<number, Block>} */
  blocks = new Map();
  #rowCount = 0;
  #defCount = 0;
  /** Equal definitions decode to one object, so that a key frame does not look like a change to every body. */
  #definitions = /** @type {Map<string, Definition>} */ (new Map());
  /** Where a block's rows are merged with its edits. */
  #merged = new Int32Array(0);
  /** @type {Row[]} */
  #gone = [];

  /**
   * Applies a snapshot's updates. After it throws, only a `whole` snapshot can be decoded.
   * @param {{whole?: boolean, blocks?: Uint8Array[]}} snapshot
   * @returns {{changed: Block[], gone: Row[]}}
   */
  apply({ whole, blocks = [] }) {
    this.#gone = [];
    if (whole) {
      for (const number of this.blocks.keys()) this.#drop(number);
      this.#rowCount = this.#defCount = 0;
    }
    /** @type {Map<number, number>} */
    const updates = new Map();
    for (const bytes of blocks) {
      const reader = new ByteReader(bytes);
      const number = reader.uint(0, 2 ** 21 - 1);
      const count = (updates.get(number) ?? 0) + 1;
      if (count > MOST_UPDATES_OF_A_BLOCK) throw malformed("too many updates of one block");
      updates.set(number, count);
      this.#update(number, reader);
    }
    return { changed: [...updates.keys()].flatMap((number) => this.blocks.get(number) ?? []), gone: this.#gone };
  }

  /** @param {number} number */
  #drop(number) {
    const block = this.blocks.get(number);
    if (!block) return;
    for (const row of block.rows) this.#gone.push(row);
    this.#rowCount -= block.rows.length;
    this.#defCount -= block.defs.length;
    this.blocks.delete(number);
  }

  /** @type {(number: number, reader: ByteReader) => void} */
  #update(number, reader) {
    const kind = reader.uint(DROP, DELTA);
    let block = this.blocks.get(number);
    if (kind !== DELTA) this.#drop(number);
    if (kind === KEY) {
      const [moveStep, turnStep, span] = [reader.uint(1, 255), reader.uint(1, 255), reader.uint(1, 65535)];
      block = { moveStep, turnStep, span, defs: [], rows: [], ints: new Int32Array(0) };
      this.blocks.set(number, block);
    }
    if (!block) throw malformed(`an update of block ${number}, which it never sent`);
    if (kind === DELTA) {
      const span = reader.uint(1, 65535);
      const fall = [reader.int(), reader.int(), reader.int()];
      stepBlock(block, { span, fall, count: reader.uint(0, MOST_ROWS), corrections: reader.bytes() });
      block.span = span;
    }
    if (reader.done) return;
    if (kind === DROP) throw malformed("bytes after a drop");
    this.#editDefinitions(block, reader);
    this.#editRows(block, reader);
  }

  /** @type {(block: Block, reader: ByteReader) => void} */
  #editDefinitions({ defs, rows, ints }, reader) {
    const replaced = new Set();
    for (let count = reader.uint(); count > 0; count--) {
      const index = reader.uint(0, defs.length);
      if (index < defs.length) replaced.add(index);
      else if (++this.#defCount > MOST_ROWS) throw malformed("too many definitions");
      defs[index] = this.#definition(reader.bytes());
    }
    if (replaced.size > 0)
      for (const row of rows) if (replaced.has(row.def)) ints[row.index * ROW_INTS + FLAGS] |= EDITED;
  }

  /** @param {Uint8Array} bytes */
  #definition(bytes) {
    let key = "";
    for (const byte of bytes) key += String.fromCharCode(byte);
    if (this.#definitions.size > MOST_REMEMBERED_DEFINITIONS) this.#definitions.clear();
    const def = this.#definitions.get(key) ?? decodeMap(bytes);
    this.#definitions.set(key, def);
    return def;
  }

  /** @type {(block: Block, reader: ByteReader) => void} */
  #editRows(block, reader) {
    if (reader.done) return;
    const { rows: old, ints: oldInts } = block;
    /** @type {Row[]} */
    const rows = [];
    let kept = 0;
    /** Moves old rows across, up to this one. */
    const keep = (/** @type {number} */ end) => {
      this.#reserve(rows.length + end - kept + 1);
      if (end > kept) this.#merged.set(oldInts.subarray(kept * ROW_INTS, end * ROW_INTS), rows.length * ROW_INTS);
      for (; kept < end; kept++) old[kept].index = rows.push(old[kept]) - 1;
    };
    for (const last = { id: 0, part: Infinity }; !reader.done;) {
      const id = last.id + reader.uint(0, 2 ** 53 - last.id);
      const flags = reader.uint(0, 2 * Edit.REMOVE - 1);
      const part = flags & Edit.PART ? reader.uint(1, 65535) : 0;
      if (!comesBefore(last, id, part)) throw malformed("edits out of order");
      Object.assign(last, { id, part });
      let end = kept;
      while (end < old.length && comesBefore(old[end], id, part)) end++;
      const exists = end < old.length && old[end].id === id && old[end].part === part;
      if (flags & Edit.REMOVE) {
        if (!exists || flags & ~(Edit.REMOVE | Edit.PART)) throw malformed(`a bad removal of body ${id}`);
        keep(end);
        this.#gone.push(old[kept++]);
        this.#rowCount--;
        continue;
      }
      keep(exists ? end + 1 : end);
      if (!exists) this.#append(rows, new Row(block, id, part));
      this.#editRow(rows[rows.length - 1], flags, reader);
    }
    keep(old.length);
    block.rows = rows;
    if (rows.length !== old.length) block.ints = new Int32Array(rows.length * ROW_INTS);
    block.ints.set(this.#merged.subarray(0, block.ints.length));
  }

  /** @param {number} rowCount */
  #reserve(rowCount) {
    if (this.#merged.length >= rowCount * ROW_INTS) return;
    const larger = new Int32Array(2 * rowCount * ROW_INTS);
    larger.set(this.#merged);
    this.#merged = larger;
  }

  /** @type {(rows: Row[], row: Row) => void} */
  #append(rows, row) {
    if (++this.#rowCount > MOST_ROWS) throw malformed("too many bodies");
    row.index = rows.push(row) - 1;
    const at = row.index * ROW_INTS;
    this.#merged.fill(0, at, at + ROW_INTS)[at + ROTATION + 3] = 32768;
  }

  /** @type {(row: Row, flags: number, reader: ByteReader) => void} */
  #editRow(row, flags, reader) {
    const ints = this.#merged;
    const at = row.index * ROW_INTS;
    if (flags & Edit.POSITION) reader.ints(ints, at + POSITION, 3);
    if (flags & Edit.ROTATION) {
      reader.ints(ints, at + ROTATION, 4);
      let squares = 0;
      for (let i = 0; i < 4; i++) squares += ints[at + ROTATION + i] ** 2;
      if (squares < 2 ** 29 || squares > 2 ** 31) throw malformed(`a rotation of the wrong length for body ${row.id}`);
    }
    if (flags & Edit.DEF) row.def = reader.uint();
    if (flags & Edit.VELOCITY) reader.ints(ints, at + VELOCITY, 3);
    if (flags & Edit.SPIN) reader.ints(ints, at + SPIN, 3);
    if (flags & Edit.DETAILS) {
      const bytes = reader.bytes();
      row.details = bytes.length > 0 ? decodeMap(bytes) : null;
    }
    if (flags & Edit.TELEPORTED_AT) row.teleportedAt = reader.uint();
    row.asleep = (flags & Edit.ASLEEP) !== 0;
    ints[at + FLAGS] = (ints[at + FLAGS] & ~FALLING) | EDITED | (flags & Edit.FALLING ? FALLING : 0);
    if (row.part === 0 && row.def >= row.block.defs.length) throw malformed(`body ${row.id} without a definition`);
  }
}

/**
 * Gives an event the keys that it has in `plain`.
 * @param {import("./messages.js").GameEvent | number[]} event
 * @returns {import("./messages.js").GameEvent}
 */
export function expandEvent(event) {
  if (!Array.isArray(event)) return event;
  const [tick, a, b] = event;
  if (event.length === 3) return { tick, event: "contact_end", a, b };
  const point = event.slice(3, 6).map((millimetres) => millimetres / 1000);
  const normal = event.slice(6, 9).map((n) => n / 127);
  return { tick, event: "contact_begin", a, b, point, normal, impulse: event[9] };
}
