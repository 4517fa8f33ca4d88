// The Orrery client, for browsers and Node. README.md shows its use.
export { OrreryError } from "./base.js";
export { Client, connect } from "./client.js";
export * from "./messages.js";
export { Decoder, expandEvent } from "./packed.js";
export { Body, Frame, World } from "./world.js";
