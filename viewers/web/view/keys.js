// The keys that are held down, by their place on the keyboard.
import { isTaken } from "../ui/dom.js";

/** @type {Set<string>} */
const held = new Set();
/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => unknown} change */
function update(change) {
  change();
  for (const listener of listeners) listener();
}

addEventListener("keydown", (event) => {
  if (isTaken(event)) return;
  if (event.code === "Space" || event.code.startsWith("Arrow")) event.preventDefault();
  if (!event.repeat) update(() => held.add(event.code));
});
addEventListener("keyup", ({ code }) => update(() => held.delete(code)));
addEventListener("blur", () => update(() => held.clear()));

/** @param {() => void} listener called at once when a key goes down or up, so that no tap falls between two frames */
export const onKeys = (listener) => void listeners.push(listener);

/** @param {string[]} codes */
export const isHeld = (...codes) => codes.some((code) => held.has(code));

/**
 * -1, 0 or 1.
 * @type {(less: string[], more: string[]) => number}
 */
export const keyAxis = (less, more) => Number(isHeld(...more)) - Number(isHeld(...less));
