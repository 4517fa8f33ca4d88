// Says in words what is wrong with the connection, and shows passing messages.
import { describe, find, isMap, make, setText } from "./dom.js";

/** @import {Client} from "orrery-client" */
/** @import {Address} from "./address.js" */
/** @import {Viewer} from "../viewer.js" */

const TOAST_MS = 4000;
const MOST_TOASTS = 4;

/** @param {Client} client */
function explain({ error, state, status, hello }) {
  if (!error) return "";
  const cause = `${error.message}.`;
  if (state !== "closed") {
    const what =
      error.code !== "lost" ? `The server says: ${cause}` : status ? "Lost the server." : "Cannot reach the server.";
    return `${what} Trying to reconnect…`;
  }
  /** @type {Record<string, string>} */
  const words = {
    closed: "",
    unauthorized: hello.token ? `The server refused the token: ${cause}` : `This server needs a token: ${cause}`,
    forbidden: `That is not allowed: ${cause}`,
    kicked: `An admin removed you from the match: ${cause}`,
    replaced: "Your seat was taken over from another window or device.",
    not_found: `That match is not there: ${cause}`,
    malformed: `The stream is broken: ${cause}`,
  };
  return words[error.code] ?? `The server refused: ${cause}`;
}

/** @param {string} text */
function toast(text) {
  const toasts = find("toasts");
  const element = make("p", { className: "card" }, text);
  if (toasts.lastChild?.textContent === text) toasts.lastChild.remove();
  toasts.append(element);
  if (toasts.children.length > MOST_TOASTS) toasts.firstChild?.remove();
  setTimeout(() => element.remove(), TOAST_MS);
}

/** @type {(viewer: Viewer, address: Address) => void} */
export function addNotices(viewer, address) {
  const { client, world } = viewer;
  viewer.on("say", toast);
  world.on("event", ({ event, name, data }) => {
    if (event === "emit" && name === "message") toast(describe(isMap(data) ? (data.text ?? data) : data));
  });

  client.on("state", (state) => {
    const code = state === "closed" ? client.error?.code : undefined;
    // A server that was started again on another scene has another match, which is the one that was meant.
    if (code === "not_found" && client.status && address.get("match") === null)
      return queueMicrotask(() => address.join());
    const text = explain(client);
    setText(find("notice-text"), text);
    find("notice").hidden = text === "";
    find("token-form").hidden = code !== "unauthorized" && code !== "forbidden";
    const asksLeast = !client.hello.token && (client.hello.role ?? "viewer") === "viewer";
    find("rejoin").hidden = state !== "closed" || (code === "unauthorized" && asksLeast);
    setText(find("rejoin"), code === "replaced" || code === "kicked" ? "Join again" : "Just watch");
  });
  find("rejoin").onclick = () => {
    const code = client.error?.code;
    if (code !== "replaced" && code !== "kicked")
      address.note({ role: "viewer", player: null, tick: null, rate: null });
    if (code === "not_found") address.note({ match: null, camera: null, body: null });
    address.join(code === "unauthorized" && client.hello.role !== "admin" ? "" : undefined);
  };
  find("token-form").onsubmit = (event) => {
    event.preventDefault();
    const input = find("token", HTMLInputElement);
    address.join(input.value.trim());
    input.value = "";
  };
}
