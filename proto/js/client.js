// A connection with a world that it keeps up to date, the server's clock, and the requests that games make most.
import { OrreryError, malformed } from "./base.js";
import { decodeMap } from "./codec.js";
import { Connection } from "./connection.js";
import { Clock, Playout } from "./timing.js";
import { World } from "./world.js";

/** @import {Options} from "./connection.js" */
/** @import {Hello, MeshAsset, Snapshot, Status} from "./messages.js" */

const ignore = () => {};

export class Client extends Connection {
  world = new World();
  clock = new Clock();
  #playout = new Playout(this.world);
  /** Rises with each `status`, so that a ping from before it is not believed. */
  #era = 0;

  /**
   * @param {string} address `HOST:PORT`, a `ws://` or `wss://` URL, or in Node `tls://HOST:PORT`
   * @param {Options} [options]
   */
  constructor(address, options) {
    super(address, options);
    this.on("status", (status) => this.#keepPace(status));
    this.on("snapshot", (snapshot) => this.#take(snapshot));
    this.on("second", () => this.#ping());
    this.on("state", (state) => state === "waiting" && this.#holdPlace());
  }

  /**
   * Interpolates the world for a frame. While nothing calls this, the world is simply the newest snapshot.
   * @param {number} [nowMs] as from `performance.now()`
   */
  update(nowMs = performance.now()) {
    this.#decoding(() => this.#playout.advance(nowMs));
  }

  /** @param {{do: string} & Record<string, unknown>} command */
  command(command) {
    return this.request("command", command);
  }

  /**
   * Sends a player's buttons to the match's rules, with the tick on show.
   * @param {unknown} data
   */
  input(data) {
    return this.request("input", { data, seen: this.world.tick });
  }

  /**
   * Chooses what is sent, now and after reconnecting.
   * @param {Record<string, unknown>} interest
   */
  async interest(interest) {
    const ack = await this.request("interest", interest);
    this.hello.interest = interest;
    return ack;
  }

  /** @param {string} name */
  async asset(name) {
    let { size, data } = await this.request("asset", { name });
    const bytes = new Uint8Array(size);
    for (let offset = 0; ; { size, data } = await this.request("asset", { name, offset })) {
      if (size !== bytes.length || (data.length === 0 && size > 0)) throw malformed(`uneven pieces of ${name}`);
      bytes.set(data, offset);
      if ((offset += data.length) === size) return bytes;
    }
  }

  /**
   * @param {string} name a definition's `mesh` or `model`
   * @returns {Promise<MeshAsset>}
   */
  async mesh(name) {
    const { vertices, indices, groups } = decodeMap(await this.asset(name));
    // The copies are aligned.
    return {
      vertices: new Float32Array(vertices.slice().buffer),
      indices: new Uint32Array(indices.slice().buffer),
      groups,
    };
  }

  /** @param {Status} status */
  #keepPace({ match, tick, tick_rate, paused, lockstep, speed = 1 }) {
    if (match === null) return this.#take({ tick: 0, whole: true, blocks: [] });
    const pace = paused || lockstep ? 0 : tick_rate * speed;
    this.#era++;
    this.world.tickRate = tick_rate;
    this.clock.restart(tick, pace, performance.now());
    this.#decoding(() => this.#playout.setPace(pace));
    this.#ping();
  }

  /** @param {Snapshot} snapshot */
  #take(snapshot) {
    if (snapshot.blocks) this.#decoding(() => this.#playout.receive(snapshot, performance.now()));
  }

  /** @param {() => void} work */
  #decoding(work) {
    try {
      work();
    } catch (error) {
      if (!(error instanceof OrreryError)) throw error;
      this.#playout.discard();
      this.close(error);
    }
  }

  #ping() {
    if (this.state !== "open") return;
    const [sentMs, era] = [performance.now(), this.#era];
    this.request("ping").then(({ clock }) => {
      if (era === this.#era && clock !== undefined) this.clock.measure(clock, sentMs, performance.now());
    }, ignore);
  }

  /** A replay's play head belongs to the connection, so the next one must be told where it was. */
  #holdPlace() {
    if (!this.status?.replay || this.status.match === null) return;
    const { paused, speed } = this.status;
    Object.assign(this.hello, { tick: Math.round(this.world.tick), paused: true });
    if (!paused) this.request("play", { speed }).catch(ignore);
  }
}

/**
 * Joins a match, or rejects if the first attempt fails. After that the client reconnects by itself.
 * @param {string} address
 * @param {Hello} [hello]
 * @param {Options} [options]
 */
export async function connect(address, hello, options) {
  const client = new Client(address, options);
  try {
    await client.join(hello);
  } catch (error) {
    client.close();
    throw error;
  }
  return client;
}
