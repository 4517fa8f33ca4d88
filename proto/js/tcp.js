// Carries messages as frames over TCP or TLS: the transport in Node.
import { connect as connectPlain } from "node:net";
import { connect as connectSecure } from "node:tls";
import { open as openWebSocket } from "./websocket.js";

/**
 * Gives a function that takes a stream's chunks, and calls back with each frame.
 * @param {(bytes: Uint8Array) => void} onFrame
 */
function framer(onFrame) {
  /** @type {Buffer[]} */
  let chunks = [];
  let held = 0;
  let needed = 4;
  return (/** @type {Buffer} */ chunk) => {
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) return;
    let bytes = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    while ((needed = bytes.length < 4 ? 4 : 4 + bytes.readUInt32BE()) <= bytes.length) {
      onFrame(bytes.subarray(4, needed));
      bytes = bytes.subarray(needed);
    }
    chunks = bytes.length > 0 ? [bytes] : [];
    held = bytes.length;
  };
}

/**
 * Takes `HOST:PORT` and `tls://HOST:PORT`, besides the addresses of a WebSocket.
 * @type {typeof openWebSocket}
 */
export function open(address, options, handlers) {
  if (/^wss?:\/\//.test(address)) return openWebSocket(address, options, handlers);
  const [, secure, name, digits] = /^(tls:\/\/)?([^/]+):(\d+)$/.exec(address) ?? [];
  if (!name) throw new TypeError(`"${address}" is not HOST:PORT, tls://HOST:PORT, or a ws:// or wss:// URL`);
  const where = { host: name.replace(/^\[|\]$/g, ""), port: Number(digits) };
  const socket = secure
    ? connectSecure({ ...where, ...options.tls }, handlers.onOpen)
    : connectPlain(where, handlers.onOpen);
  let cause = "";
  socket.setNoDelay();
  socket.on("data", framer(handlers.onMessage));
  socket.on("error", (error) => (cause = error.message));
  socket.on("close", () => handlers.onClose(cause));
  return {
    send(bytes) {
      const frame = Buffer.allocUnsafe(4 + bytes.length);
      frame.writeUInt32BE(bytes.length);
      frame.set(bytes, 4);
      socket.write(frame);
    },
    close: () => void socket.destroy(),
  };
}
