// Fetches a match's look, and its models and images as they are first needed.
import { modelOf } from "./meshes.js";
import { decodePicture } from "./pictures.js";

/** @import {Client, Look} from "orrery-client" */
/** @import {Model} from "./meshes.js" */
/** @import {Picture} from "./pictures.js" */

export class Assets {
  /** Null until the match's has come. @type {Look | null} */
  look = null;
  /** Null while it loads, and if it fails. @type {Map<string, Model | null>} */
  #models = new Map();
  /** @type {Map<string, Picture | null>} */
  #pictures = new Map();
  #pending = 0;
  #client;
  #longestSide;
  #listener;

  /**
   * @param {Client} client
   * @param {number} longestSide of a texture
   * @param {{onLoaded(): void, onError(text: string): void}} listener `onLoaded` follows the last that was awaited
   */
  constructor(client, longestSide, listener) {
    this.#client = client;
    this.#longestSide = longestSide;
    this.#listener = listener;
    let seen = "";
    client.on("state", () => (seen = client.state === "open" ? seen : ""));
    client.on("status", ({ match, epoch, replay }) => {
      // A reloaded scene has a new epoch, and may have new files. In a replay, that is only a seek.
      const now = JSON.stringify([match, replay || epoch]);
      if (now !== seen && match !== null) this.#loadLook();
      seen = now;
    });
  }

  get ready() {
    return this.look !== null && this.#pending === 0;
  }

  /** @param {string | undefined} name */
  material(name) {
    return name !== undefined && this.look && Object.hasOwn(this.look.materials, name)
      ? this.look.materials[name]
      : null;
  }

  /** @param {string} name */
  model(name) {
    return this.#cached(this.#models, name, async () => modelOf(await this.#client.mesh(name)));
  }

  /** @param {string} name */
  picture(name) {
    const load = async () => decodePicture(await this.#client.asset(name), this.#longestSide);
    return this.#cached(this.#pictures, name, load);
  }

  /** @param {string | number[] | undefined} map */
  isTranslucent(map) {
    return typeof map === "string" ? this.picture(map)?.translucent === true : map !== undefined && map[3] < 1;
  }

  #loadLook() {
    this.look = null;
    this.#models = new Map();
    this.#pictures = new Map();
    this.#await("the scene's look", async () => {
      this.look = (await this.#client.request("look")).look;
    });
  }

  /**
   * @template Value
   * @param {Map<string, Value | null>} cache
   * @param {string} name
   * @param {() => Promise<Value>} load
   */
  #cached(cache, name, load) {
    if (!cache.has(name)) {
      cache.set(name, null);
      this.#await(name, async () => void cache.set(name, await load()));
    }
    return cache.get(name) ?? null;
  }

  /** @type {(what: string, load: () => Promise<void>) => Promise<void>} */
  async #await(what, load) {
    this.#pending++;
    try {
      await load();
    } catch (error) {
      if (this.#client.state === "open")
        this.#listener.onError(`Cannot load ${what}: ${/** @type {Error} */ (error).message}`);
    }
    if (--this.#pending === 0) this.#listener.onLoaded();
  }
}
