// The error and the event emitter that the rest of the client shares.

/** A refusal by the server, with its `code`; or `lost`, `closed` or `malformed`, which are the client's own. */
export class OrreryError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.name = "OrreryError";
    this.code = code;
  }
}

/** @param {string} what */
export const malformed = (what) => new OrreryError("malformed", `the server sent ${what}`);

/** @template {Record<string, unknown>} Events the value that each type of event carries */
export class Emitter {
  /** @type {Map<keyof Events, Set<(value: any) => void>>} */
  #listeners = new Map();

  /**
   * @template {keyof Events} Type
   * @param {Type} type
   * @param {(value: Events[Type]) => void} listener
   * @returns {() => void} a function that stops listening
   */
  on(type, listener) {
    const listeners = this.#listeners.get(type) ?? new Set();
    this.#listeners.set(type, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /**
   * @template {keyof Events} Type
   * @param {Type} type
   * @param {Events[Type]} value
   */
  emit(type, value) {
    for (const listener of this.#listeners.get(type) ?? []) listener(value);
  }
}
