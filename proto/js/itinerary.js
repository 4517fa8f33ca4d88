// The addresses that a connection may dial: those that it was given, and the nodes that a cluster has told it of.

/** @import {Status} from "./messages.js" */

export class Itinerary {
  #given;
  #known;
  #next = 0;
  /** It was sent there, and could not get in. */
  shunned = "";

  /** @param {string} list addresses with commas between */
  constructor(list) {
    this.#known = this.#given = list.split(",");
    this.current = this.#given[0];
  }

  get length() {
    return this.#known.length;
  }

  /**
   * Takes in a welcome, and gives a better address than the current one if it names one.
   * @param {Status} welcome
   */
  learn({ nodes = [], address }) {
    this.#known = [...new Set([...this.#given, ...nodes.map((node) => this.#spell(node))])];
    this.#next = 0;
    const better = address && this.#spell(address);
    return better === this.current || better === this.shunned ? undefined : better;
  }

  /** The current one has failed. */
  moveOn() {
    if (this.#known[this.#next % this.length] === this.current) this.#next++;
    this.current = this.#known[this.#next++ % this.length];
  }

  /**
   * A node's `HOST:PORT`, to be reached in the same way as the first address.
   * @param {string} node
   */
  #spell(node) {
    const scheme = /^\w+:\/\//.exec(this.#given[0])?.[0] ?? "";
    return scheme.startsWith("ws") ? `${scheme}${node}/ws` : scheme + node;
  }
}
