// A connection that outlives its sockets: it says hello, answers each request once, reconnects and resends.
import { open } from "#transport";
import { Emitter, OrreryError } from "./base.js";
import { decodeMap, encodeMap } from "./codec.js";
import { Itinerary } from "./itinerary.js";

/** @import {Ack, Hello, Snapshot, Status} from "./messages.js" */
/** @import {Link, TransportOptions} from "./websocket.js" */

/**
 * @typedef {TransportOptions & {reconnect?: boolean, timeoutSeconds?: number}} Options
 * @typedef {"connecting" | "open" | "waiting" | "closed"} State `waiting` is between two attempts
 *
 * @typedef {object} Request
 * @property {Record<string, unknown>} message
 * @property {number} seq
 * @property {(ack: Ack) => void} resolve
 * @property {(error: Error) => void} reject
 */

const PROTOCOL = 1;
const [FIRST_WAIT_MS, FIRST_WAIT_IN_CLUSTER_MS, LONGEST_WAIT_MS] = [200, 25, 3000];
/** Errors after which another attempt may fare better. A hello that a stalled page sent too late gets `protocol`. */
const PASSING = ["lost", "limit", "ended", "system", "protocol"];
/** Requests that do no harm when they are sent twice; a seat's own are applied once, by their `seq`. */
const HARMLESS = ["ping", "list", "stats", "look", "asset", "inspect", "overlay", "interest", "query", "marks", "seek"];
const SEATED = ["command", "input", "step"];

/** @extends {Emitter<{state: State, welcome: Status, status: Status, snapshot: Snapshot, second: State}>} */
export class Connection extends Emitter {
  /** @type {State} */
  state = "closed";
  /** Why it is waiting or closed. @type {OrreryError | null} */
  error = null;
  /** Null until the first welcome to a match. @type {Status | null} */
  status = null;
  /** What the next attempt will say. @type {Hello} */
  hello = {};
  bytesReceived = 0;

  #options;
  /** @type {Link | null} */
  #link = null;
  #itinerary;
  /**
   * What it was welcomed through, while it dials the node that it was sent to.
   * @type {{link: Link, address: string} | null}
   */
  #relay = null;
  /** How many more addresses this attempt may try. */
  #untried = 0;
  /** The cluster's `failover`, or 0. */
  #failoverSeconds = 0;
  /** In the order that they were made; `seq` is 0 until one is sent. @type {Set<Request>} */
  #unanswered = new Set();
  /** @type {Map<number, Request>} */
  #sent = new Map();
  #lastSeq = 0;
  #failures = 0;
  #silentSeconds = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /**
   * @param {string} address or several nodes of a cluster, with commas between
   * @param {Options} [options]
   */
  constructor(address, options = {}) {
    super();
    this.address = address;
    this.#itinerary = new Itinerary(address);
    this.#options = options;
  }

  /**
   * Joins a match, leaving any other. It goes on trying in the background, even if this rejects with `lost`.
   * @param {Hello} [hello]
   * @returns {Promise<Status>} settled by the first attempt
   */
  join(hello = {}) {
    this.close();
    this.hello = { encoding: "packed", ...hello };
    this.status = this.error = null;
    this.#failures = 0;
    this.#attempt();
    return new Promise((resolve, reject) => {
      const stop = this.on("state", () => {
        stop();
        if (this.status && this.state === "open") resolve(this.status);
        else reject(this.error);
      });
    });
  }

  /** Ends the connection for good, and rejects all that is unanswered. */
  close(error = new OrreryError("closed", "the connection was closed")) {
    if (this.state === "closed") return;
    this.#hangUp();
    this.#leaveRelay();
    for (const request of this.#unanswered) this.#finish(request, error);
    this.error = error;
    this.#enter("closed");
  }

  /**
   * Sends a request, as soon as there is a connection, and gives its `ack`.
   * @param {string} type
   * @param {Record<string, unknown>} [keys]
   * @returns {Promise<Ack>}
   */
  request(type, keys = {}) {
    return new Promise((resolve, reject) => {
      if (this.state === "closed") throw this.error ?? new OrreryError("closed", "join a match first");
      const request = { message: { ...keys, type }, seq: 0, resolve, reject };
      this.#unanswered.add(request);
      if (this.state === "open") this.#send(request);
    });
  }

  /** The `seq` of the request that was last sent. */
  get lastSeq() {
    return this.#lastSeq;
  }

  /** @param {State} state */
  #enter(state) {
    this.emit("state", (this.state = state));
  }

  /** One attempt goes through all the addresses that it knows. */
  #attempt() {
    this.#untried = this.#itinerary.length - 1;
    this.#dialCurrent();
    this.#enter("connecting");
  }

  /** A browser may throw at a node that the page is not allowed to reach. A given address must throw on. */
  #dialCurrent() {
    try {
      this.#dial(this.#itinerary.current);
    } catch (error) {
      if (!this.#failoverSeconds) throw error;
      this.#timer = setTimeout(() => this.#fail(new OrreryError("lost", String(error))));
    }
  }

  /** @param {string} address */
  #dial(address) {
    const link = open(address, this.#options, {
      onOpen: () => link.send(encodeMap({ ...this.hello, type: "hello", protocol: PROTOCOL })),
      onMessage: (bytes) => link === this.#link && this.#receive(bytes),
      onClose: (cause) => {
        const what = this.state === "open" ? "lost the server at" : "cannot reach";
        if (link === this.#link) this.#fail(new OrreryError("lost", `${what} ${address}${cause ? `: ${cause}` : ""}`));
      },
    });
    this.#link = link;
    this.#silentSeconds = 0;
    // Seconds are counted, not timed, so a page that was frozen does not blame the server.
    this.#timer = setInterval(() => {
      const limit = this.#options.timeoutSeconds ?? (this.#failoverSeconds || 20);
      if (++this.#silentSeconds <= limit) this.emit("second", this.state);
      else this.#fail(new OrreryError("lost", `${address} does not answer`));
    }, 1000);
  }

  #leaveRelay() {
    this.#relay?.link.close();
    this.#relay = null;
  }

  /**
   * Goes on with the attempt at another address, if there is one to try.
   * @param {OrreryError} error
   */
  #triesElsewhere(error) {
    if (this.#relay) {
      [this.#itinerary.shunned, this.#itinerary.current] = [this.#itinerary.current, this.#relay.address];
      this.#leaveRelay();
    } else {
      if (!PASSING.includes(error.code)) return false;
      this.#itinerary.moveOn();
      if (this.state !== "connecting" || this.#untried-- <= 0) return false;
    }
    this.#hangUp();
    this.#dialCurrent();
    return true;
  }

  #hangUp() {
    clearInterval(this.#timer);
    const link = this.#link;
    this.#link = null;
    link?.close();
  }

  /** @param {OrreryError} error */
  #fail(error) {
    if (this.#triesElsewhere(error)) return;
    if (this.#options.reconnect === false || !PASSING.includes(error.code)) return this.close(error);
    this.#hangUp();
    const safe = this.status?.player === undefined ? HARMLESS : [...HARMLESS, ...SEATED];
    for (const request of this.#sent.values()) {
      if (safe.includes(String(request.message.type))) continue;
      this.#finish(
        request,
        new OrreryError("lost", "the connection was lost, and the request may or may not have been applied"),
      );
    }
    // The spread keeps the clients of a restarted server from all coming back at once.
    const firstMs = this.#failoverSeconds ? FIRST_WAIT_IN_CLUSTER_MS : FIRST_WAIT_MS;
    const waitMs = Math.min(LONGEST_WAIT_MS, firstMs * 2 ** this.#failures++) * (0.75 + Math.random() / 2);
    this.#timer = setTimeout(() => this.#attempt(), waitMs);
    this.error = error;
    this.#enter("waiting");
  }

  /** @param {Request} request */
  #send(request) {
    try {
      request.seq ||= ++this.#lastSeq;
      this.#sent.set(request.seq, request);
      this.#link?.send(encodeMap({ ...request.message, seq: request.seq }));
    } catch (error) {
      this.#finish(request, /** @type {Error} */ (error));
    }
  }

  /** @type {(request: Request, outcome: Ack | Error) => void} */
  #finish(request, outcome) {
    this.#unanswered.delete(request);
    this.#sent.delete(request.seq);
    if (outcome instanceof Error) request.reject(outcome);
    else request.resolve(outcome);
  }

  /** @param {Uint8Array} bytes */
  #receive(bytes) {
    this.bytesReceived += bytes.length;
    this.#silentSeconds = 0;
    /** @type {any} */
    let message;
    try {
      message = decodeMap(bytes);
    } catch (error) {
      return this.close(/** @type {OrreryError} */ (error));
    }
    const request = this.#sent.get(message.seq);
    if (message.type === "snapshot") this.emit("snapshot", message);
    else if (message.type === "welcome") this.#welcome(message);
    else if (message.type === "status" && this.status) this.emit("status", Object.assign(this.status, message));
    else if (message.type === "ack" && request) this.#finish(request, message);
    else if (message.type === "error" && request) this.#finish(request, new OrreryError(message.code, message.message));
    else if (message.type === "error" && message.seq === undefined)
      this.#fail(new OrreryError(message.code, message.message));
  }

  /**
   * Dials the node that a welcome names, if it names one. The relay stays open until that node has welcomed it, so
   * that its seat is never left.
   * @param {Status} welcome
   */
  #follows(welcome) {
    this.#failoverSeconds = welcome.failover ? Math.max(2, Math.ceil(welcome.failover)) : 0;
    const better = this.#itinerary.learn(welcome);
    const hasFollowed = this.#relay !== null;
    this.#leaveRelay();
    if (!better || hasFollowed || !this.#link) return false;
    this.#relay = { link: this.#link, address: this.#itinerary.current };
    this.#link = null;
    this.#hangUp();
    this.#itinerary.current = better;
    this.#dialCurrent();
    return true;
  }

  /** @param {Status} welcome */
  #welcome(welcome) {
    // Come back to this match and seat, whatever the server would choose then.
    this.hello.match ??= welcome.match ?? undefined;
    if (!this.hello.token) this.hello.player ??= welcome.player;
    if (this.#follows(welcome)) return;
    this.status = welcome;
    this.error = null;
    this.#failures = 0;
    this.#lastSeq = Math.max(this.#lastSeq, welcome.seq ?? 0);
    for (const request of this.#unanswered) this.#send(request);
    this.state = "open";
    this.emit("status", welcome);
    this.emit("welcome", welcome);
    this.emit("state", this.state);
  }
}
