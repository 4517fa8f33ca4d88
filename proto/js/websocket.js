// Carries messages over a WebSocket: the transport in browsers.

/**
 * @typedef {object} Handlers
 * @property {() => void} onOpen
 * @property {(bytes: Uint8Array) => void} onMessage
 * @property {(cause?: string) => void} onClose
 *
 * @typedef {{send(bytes: Uint8Array): void, close(): void}} Link
 *
 * @typedef {object} TransportOptions
 * @property {new (url: string) => any} [WebSocket] for `ws://` addresses where there is no global one
 * @property {object} [tls] options of `tls.connect`, for `tls://` addresses in Node
 */

/**
 * @param {string} address `HOST:PORT`, or a `ws://` or `wss://` URL
 * @param {TransportOptions} options
 * @param {Handlers} handlers
 * @returns {Link}
 */
export function open(address, options, { onOpen, onMessage, onClose }) {
  const Socket = options.WebSocket ?? globalThis.WebSocket;
  if (!Socket)
    throw new TypeError("this runtime has no WebSocket: give the option WebSocket, or an address as HOST:PORT");
  /** @type {WebSocket} */
  const socket = new Socket(address.includes("://") ? address : `ws://${address}/ws`);
  socket.binaryType = "arraybuffer";
  socket.onopen = onOpen;
  socket.onmessage = ({ data }) => onMessage(new Uint8Array(data));
  socket.onclose = ({ reason }) => onClose(reason);
  // A close always follows, and a browser tells no more than that.
  socket.onerror = () => {};
  return socket;
}
