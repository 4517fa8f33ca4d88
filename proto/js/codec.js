// Messages to and from msgpack.
import { Decoder, encode } from "@msgpack/msgpack";
import { malformed } from "./base.js";

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

// The library refuses a whole message for the key "__proto__", which a player could put in a table of scores by taking
// it as a name. So that key gains a space.
const keyDecoder = {
  canBeCached: (/** @type {number} */ length) => length === "__proto__".length,
  /** @type {(bytes: Uint8Array, start: number, length: number) => string} */
  decode: (bytes, start, length) => utf8.decode(bytes.subarray(start, start + length)).replace("__proto__", "$& "),
};

/** @param {Record<string, unknown>} message */
export const encodeMap = (message) => encode(message, { ignoreUndefined: true });

/**
 * @param {Uint8Array} bytes
 * @returns {Record<string, any>}
 */
export function decodeMap(bytes) {
  let value;
  try {
    // Every item takes a byte, so a longer list than that is a lie, and must not be allocated.
    value = new Decoder({ keyDecoder, maxArrayLength: bytes.length }).decode(bytes);
  } catch (error) {
    throw malformed(`bad msgpack: ${/** @type {Error} */ (error).message}`);
  }
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) throw malformed("a value that is not a map");
  return value;
}
