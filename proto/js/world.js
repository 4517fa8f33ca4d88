// The bodies that a client can see, at a moment between two snapshots.
import { Emitter } from "./base.js";
import { Layout } from "./motion.js";
import { Decoder, UNITS_A_METRE, expandEvent } from "./packed.js";
import { Poses } from "./poses.js";

/** @import {Definition, Details, GameEvent, Snapshot} from "./messages.js" */
/** @import {Row} from "./packed.js" */

const { EDITED, FLAGS, MOVED, ROW_INTS, SLOT, VELOCITY } = Layout;

/** A pose that snapshots move: a body's in the world, or a bone's in its body's frame. */
export class Frame {
  #world;

  /**
   * @param {World} world
   * @param {Row} row
   */
  constructor(world, row) {
    this.#world = world;
    /** The decoder's latest, which may be a snapshot ahead. */
    this.row = row;
    /** Its place in the arrays of `world.poses`. */
    this.slot = world.poses.allocate();
    this.teleportedAt = -1;
  }

  get position() {
    const { positions } = this.#world.poses;
    return [0, 1, 2].map((axis) => positions[3 * this.slot + axis]);
  }

  get rotation() {
    const { rotations } = this.#world.poses;
    return [0, 1, 2, 3].map((axis) => rotations[4 * this.slot + axis]);
  }

  /** In metres a second, as the encoding estimates it. An `inspect` request gives the exact one. */
  get velocity() {
    const { block, index } = this.row;
    const scale = this.#world.tickRate / block.span / UNITS_A_METRE;
    return [0, 1, 2].map((axis) => block.ints[index * ROW_INTS + VELOCITY + axis] * scale);
  }
}

export class Body extends Frame {
  id = this.row.id;
  /** @type {Definition} */
  def = this.row.block.defs[this.row.def];
  /** Its name, its props and an agent's state. @type {Details} */
  details = {};
  asleep = false;
  /** The parts that move, by their index in `def.shapes`. @type {Frame[] | null} */
  bones = null;
}

/**
 * `add` and `remove` follow what the client can see; `define` is a new `def`. `jump` follows a snapshot that has
 * nothing to do with the one before: the first, a seek or a reset.
 * @extends {Emitter<{add: Body, remove: Body, define: Body, event: GameEvent, props: object, jump: World}>}
 */
export class World extends Emitter {
  /** @type {Map<number, Body>} */
  bodies = new Map();
  poses = new Poses();
  /** The tick on show, with a fraction. */
  tick = 0;
  tickRate = 60;
  /** @type {Record<string, any>} */
  props = {};
  ended = false;
  /** @type {any} */
  result;

  #decoder = new Decoder();
  #settledTick = 0;
  /**
   * The snapshot that the world is moving towards, and what will change on reaching it.
   * @type {{snapshot: Snapshot, gone: Row[], edited: Map<number, Body>} | null}
   */
  #next = null;

  /** The tick that the world is moving towards, if any. */
  get nextTick() {
    return this.#next?.snapshot.tick;
  }

  /** @param {string} name */
  find(name) {
    for (const body of this.bodies.values()) if (body.details.name === name) return body;
    return undefined;
  }

  /**
   * Shows a packed snapshot at once.
   * @param {Snapshot} snapshot
   */
  apply(snapshot) {
    this.head(snapshot);
    this.arrive();
    this.show(snapshot.tick);
  }

  /**
   * Decodes the next snapshot, and starts towards it from the one before.
   * @param {Snapshot} snapshot
   */
  head(snapshot) {
    this.arrive();
    const { changed, gone } = this.#decoder.apply(snapshot);
    /** @type {Map<number, Body>} */
    const edited = new Map();
    for (const { rows, ints } of changed) {
      for (let index = 0, at = 0; at < ints.length; index++, at += ROW_INTS) {
        const flags = ints[at + FLAGS];
        ints[at + FLAGS] &= ~(MOVED | EDITED);
        if (flags & EDITED) this.#adopt(rows[index], edited, snapshot.whole === true);
        else if (flags & MOVED && ints[at + SLOT] >= 0) this.poses.aim(ints[at + SLOT], ints, at, false);
      }
    }
    this.#next = { snapshot, gone, edited };
  }

  /**
   * Finds or makes the frame of a row that is new or edited. A body keeps its own as it passes between blocks.
   * @type {(row: Row, edited: Map<number, Body>, whole: boolean) => void}
   */
  #adopt(row, edited, whole) {
    const { ints } = row.block;
    const at = row.index * ROW_INTS;
    let body = edited.get(row.id) ?? this.bodies.get(row.id);
    if (row.part === 0) edited.set(row.id, (body ??= new Body(this, row)));
    ints[at + SLOT] = -1;
    if (!body) return;
    if (row.part > 0 && !body.bones?.[row.part - 1]) edited.set(row.id, body);
    const frame = row.part === 0 ? body : ((body.bones ??= [])[row.part - 1] ??= new Frame(this, row));
    this.poses.aim(frame.slot, ints, at, whole || frame.teleportedAt !== row.teleportedAt);
    frame.row = row;
    frame.teleportedAt = row.teleportedAt;
    ints[at + SLOT] = frame.slot;
  }

  /** Reaches the next snapshot. Bodies come, go, jump and change only here, so none of that is seen early. */
  arrive() {
    if (!this.#next) return;
    const { snapshot, gone, edited } = this.#next;
    this.#next = null;
    this.tick = this.#settledTick = snapshot.tick;
    this.poses.arrive();
    for (const row of gone) this.#forget(row);
    for (const body of edited.values()) this.#settle(body);
    this.ended = snapshot.ended === true;
    this.result = snapshot.result;
    if (snapshot.props || snapshot.whole) this.emit("props", (this.props = snapshot.props ?? {}));
    if (snapshot.whole) this.emit("jump", this);
    for (const event of snapshot.events ?? []) this.emit("event", expandEvent(event));
  }

  /** @param {Row} row */
  #forget(row) {
    const body = this.bodies.get(row.id);
    if (!body) return;
    if (body.row === row) {
      this.bodies.delete(body.id);
      this.emit("remove", body);
      for (const frame of [body, ...(body.bones ?? [])]) if (frame) this.poses.release(frame.slot);
    } else if (body.bones?.[row.part - 1]?.row === row) {
      this.poses.release(body.bones[row.part - 1].slot);
      delete body.bones[row.part - 1];
      this.emit("define", body);
    }
  }

  /** @param {Body} body */
  #settle(body) {
    const { block, def, details, asleep } = body.row;
    const redefined = body.def !== block.defs[def] || body.bones !== null;
    body.def = block.defs[def];
    body.details = details ?? {};
    body.asleep = asleep;
    if (!this.bodies.has(body.id)) {
      this.bodies.set(body.id, body);
      this.emit("add", body);
    } else if (redefined) this.emit("define", body);
  }

  /**
   * Interpolates every pose.
   * @param {number} tick between the last snapshot that was reached and the next
   */
  show(tick) {
    const span = (this.nextTick ?? this.#settledTick) - this.#settledTick;
    const fraction = span === 0 ? 0 : Math.min(1, Math.max(0, (tick - this.#settledTick) / span));
    this.tick = this.#settledTick + fraction * span;
    this.poses.refresh(fraction);
  }
}
