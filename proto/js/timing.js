// Two times: what the server's clock reads now, and which moment to show so that motion never stalls.

/** @import {Snapshot} from "./messages.js" */
/** @import {World} from "./world.js" */

const PINGS_KEPT = 8;

/** The server's clock, from the quickest of the last few pings. All times are those of `performance.now()`. */
export class Clock {
  /** @type {{tick: number, atMs: number, roundTripMs: number}[]} */
  #samples = [];
  #best = { tick: 0, atMs: 0, roundTripMs: 0 };
  #ticksAMs = 0;

  get roundTripMs() {
    return this.#best.roundTripMs;
  }

  /** The server's time in ticks, with a fraction. */
  tick(nowMs = performance.now()) {
    return this.#best.tick + (nowMs - this.#best.atMs) * this.#ticksAMs;
  }

  /**
   * Starts again after the clock was stopped, started or moved.
   * @param {number} tick
   * @param {number} ticksASecond
   * @param {number} nowMs
   */
  restart(tick, ticksASecond, nowMs) {
    this.#samples = [];
    this.#best = { tick, atMs: nowMs - this.roundTripMs / 2, roundTripMs: this.roundTripMs };
    this.#ticksAMs = ticksASecond / 1000;
  }

  /**
   * @param {number} tick the `clock` of a ping's answer
   * @param {number} sentMs
   * @param {number} receivedMs
   */
  measure(tick, sentMs, receivedMs) {
    const sample = { tick, atMs: (sentMs + receivedMs) / 2, roundTripMs: receivedMs - sentMs };
    // An answer is right to within its round trip. If the others say otherwise, the server has stalled since.
    const slack = 1 + (sample.roundTripMs + this.roundTripMs) * Math.abs(this.#ticksAMs);
    const agrees = Math.abs(this.tick(sample.atMs) - tick) <= slack;
    this.#samples = [...(agrees ? this.#samples.slice(1 - PINGS_KEPT) : []), sample];
    this.#best = this.#samples.reduce((best, each) => (each.roundTripMs <= best.roundTripMs ? each : best));
  }
}

const ARRIVALS_KEPT = 40;
const MARGIN_MS = 4;
/** A snapshot that is later than this is a stall, which should not delay all that follows it. */
const MOST_JITTER_MS = 100;
/** The play head closes on where it should be with this time constant. */
const EASING_MS = 400;
/** After this long without `advance`, nobody is drawing, and snapshots are applied as they come. */
const IDLE_MS = 1000;

/**
 * Holds snapshots back just long enough that the next has nearly always come. The delay follows from when they
 * really arrive, so it suits any rate, latency and jitter, and a server that runs slow.
 */
export class Playout {
  #world;
  /** @type {Snapshot[]} */
  #waiting = [];
  /** When each snapshot came, and the tick of the one before, which could not be passed until then. */
  #arrivals = /** @type {{atMs: number, passes: number}[]} */ ([]);
  /** Ticks here are multiplied by the direction of play, so they always rise. */
  #direction = 1;
  #ticksAMs = 0;
  #newest = 0;
  #advancedMs = -Infinity;

  /** @param {World} world */
  constructor(world) {
    this.#world = world;
  }

  /** @param {number} ticksASecond 0 while the match does not keep time, and negative in reverse */
  setPace(ticksASecond) {
    if (ticksASecond / 1000 === this.#ticksAMs * this.#direction) return;
    this.#catchUp();
    this.#direction = ticksASecond < 0 ? -1 : 1;
    this.#ticksAMs = Math.abs(ticksASecond) / 1000;
  }

  /** Forgets snapshots that may not be decodable. */
  discard() {
    this.#waiting = [];
  }

  #catchUp() {
    for (const snapshot of this.#waiting.splice(0)) this.#world.head(snapshot);
    this.#world.arrive();
    this.#world.show(this.#newest);
    this.#arrivals = [];
  }

  /**
   * @param {Snapshot} snapshot
   * @param {number} nowMs
   */
  receive(snapshot, nowMs) {
    this.#waiting.push(snapshot);
    this.#arrivals = [
      ...this.#arrivals.slice(1 - ARRIVALS_KEPT),
      { atMs: nowMs, passes: this.#newest * this.#direction },
    ];
    this.#newest = snapshot.tick;
    if (snapshot.whole || this.#ticksAMs === 0 || nowMs - this.#advancedMs > IDLE_MS) this.#catchUp();
  }

  /** The ticks that really pass in a millisecond. */
  #pace() {
    const [first, last] = [this.#arrivals[1], this.#arrivals[this.#arrivals.length - 1]];
    if (!first || last.atMs - first.atMs < 500) return this.#ticksAMs;
    const measured = (last.passes - first.passes) / (last.atMs - first.atMs);
    return measured < 0.85 * this.#ticksAMs ? measured : this.#ticksAMs;
  }

  /**
   * Moves the world to the moment that should be on screen.
   * @param {number} nowMs
   */
  advance(nowMs) {
    const elapsedMs = Math.min(IDLE_MS, Math.max(0, nowMs - this.#advancedMs));
    this.#advancedMs = nowMs;
    const world = this.#world;
    if (this.#waiting.length === 0 && world.nextTick === undefined) return;

    const pace = this.#pace();
    const safe = this.#arrivals.map(({ atMs, passes }) => passes + (nowMs - atMs - MARGIN_MS) * pace);
    safe.sort((a, b) => a - b);
    const wanted = Math.max(safe[0], safe[safe.length >> 1] - MOST_JITTER_MS * pace);
    const shown = world.tick * this.#direction;
    const coasted = shown + elapsedMs * pace;
    const head = Math.max(shown, coasted + (wanted - coasted) * (1 - Math.exp(-elapsedMs / EASING_MS)));

    const reached = () => world.nextTick === undefined || world.nextTick * this.#direction <= head;
    while (reached() && this.#waiting.length > 0) world.head(/** @type {Snapshot} */ (this.#waiting.shift()));
    if (reached()) world.arrive();
    world.show(head * this.#direction);
  }
}
