// Small helpers for the page. Whatever comes from a scene or a player enters it here, and only as text.

/**
 * @template {HTMLElement} [Kind=HTMLElement]
 * @param {string} id
 * @param {new () => Kind} [kind]
 * @returns {Kind}
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`the page lacks #${id}`);
  return /** @type {Kind} */ (element);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Leaves the same text alone, which keeps a selection and saves a layout.
 * @type {(element: Element, text: string) => void}
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {(list: HTMLElement, pairs: [string, string][]) => void} */
export function setPairs(list, pairs) {
  while (list.children.length < 2 * pairs.length) list.append(make("dt", {}), make("dd", {}));
  while (list.children.length > 2 * pairs.length) list.lastChild?.remove();
  pairs.flat().forEach((text, index) => setText(list.children[index], text));
}

const LONGEST_TEXT = 400;

/**
 * Any value of the wire, short enough to show.
 * @param {unknown} value
 * @returns {string}
 */
export function describe(value) {
  if (typeof value === "number") return String(Number(value.toFixed(Math.abs(value) < 100 ? 3 : 1)) + 0);
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (value === null || value === undefined) return "none";
  const inner = (/** @type {unknown} */ item) =>
    item && typeof item === "object" ? `(${describe(item)})` : describe(item);
  let text = String(typeof value === "object" ? "" : value);
  if (Array.isArray(value)) text = value.map(inner).join(", ");
  else if (typeof value === "object")
    text = Object.entries(value)
      .map(([key, item]) => `${key}: ${inner(item)}`)
      .join(", ");
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text;
}

export const MOST_ROWS = 32;

/**
 * @param {[string, unknown][]} entries
 * @returns {[string, string][]}
 */
export const worded = (entries) => entries.slice(0, MOST_ROWS).map(([key, value]) => [key, describe(value)]);

/** @type {(value: unknown) => value is Record<string, any>} */
export const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** As 1:05, or 2:01:05. @param {number} seconds */
export function duration(seconds) {
  const parts = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map((part) =>
    String(Math.floor(part)).padStart(2, "0"),
  );
  return parts.join(":").replace(/^(00:)?0?/, "");
}

/**
 * Whether a key belongs to the browser, or to the control that has the focus.
 * @param {KeyboardEvent} event
 */
export function isTaken({ target, key, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey) return true;
  if (!(target instanceof Element)) return false;
  if (target.closest("dialog, select, input[type=password]")) return true;
  if (key.startsWith("Arrow")) return target.matches("input[type=range], #facts, #marks button");
  return (key === " " || key === "Enter") && target.matches("button, input, summary");
}

/**
 * Makes keys press buttons, while those apply.
 * @param {Record<string, string>} ids of a button, for each key
 */
export function addShortcuts(ids) {
  addEventListener("keydown", (event) => {
    const id = ids[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!id || isTaken(event)) return;
    event.preventDefault();
    if (!find(id).closest("#left [hidden], footer [hidden]")) find(id).click();
  });
}

/**
 * Calls `ask` again and again, each time after the last has finished, while there is a match and someone to see it.
 * @type {(client: import("orrery-client").Client, everyMs: number, ask: () => Promise<void>) => Promise<never>}
 */
export async function poll(client, everyMs, ask) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, everyMs));
    if (client.state !== "open" || client.status?.match === null || document.hidden) continue;
    // A refusal or a lost connection is only a gap: the next round asks again.
    await ask().catch((error) => error.name === "OrreryError" || reportError(error));
  }
}
