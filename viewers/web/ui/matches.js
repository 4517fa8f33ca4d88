// The list of a daemon's matches or recordings, and of the scenes that can be started.
import { Client } from "orrery-client";
import { counted, duration, find, make, setText } from "./dom.js";

/** @import {Address} from "./address.js" */
/** @import {Viewer} from "../viewer.js" */

/** @param {Record<string, any>} entry */
function particulars(entry) {
  const { scene, tick_rate, players = [], started } = entry;
  if (entry.error) return `Cannot be read: ${entry.error}`;
  const facts = started
    ? [
        new Date(started).toLocaleString(),
        duration((entry.last_tick - entry.first_tick) / tick_rate),
        entry.live && "live",
      ]
    : [counted(entry.bodies, "body", "bodies"), counted(entry.clients, "client"), duration(entry.tick / tick_rate)];
  const modes = [entry.ended && "ended", entry.paused && "paused", entry.lockstep && "lock-step"];
  return [scene, ...facts, ...modes, players.slice(0, 8).join(", ")].filter(Boolean).join(" · ");
}

/**
 * Makes one request over a connection of its own, in the lobby, and so whatever has become of the viewer's.
 * @param {Client} like the client whose server and token to use
 * @param {"admin" | undefined} role
 * @param {Parameters<Client["request"]>} request
 */
export async function askInLobby(like, role, ...request) {
  const client = new Client(like.address, { reconnect: false });
  try {
    await client.join({ lobby: true, role, token: like.hello.token });
    return await client.request(...request);
  } finally {
    client.close();
  }
}

/** @type {(viewer: Viewer, address: Address) => void} */
export function addMatchList({ client }, address) {
  const dialog = find("matches", HTMLDialogElement);
  const complain = (/** @type {Error} */ error) => setText(find("match-note"), `That failed: ${error.message}.`);

  /** @param {string} match */
  function watch(match) {
    dialog.close();
    address.go({ match, tick: null, camera: null, body: null, player: null });
  }

  /** @param {Record<string, any>} entry */
  function row(entry) {
    const { match, error } = entry;
    const properties = {
      ariaCurrent: String(match === client.status?.match),
      disabled: Boolean(error),
      onclick: () => watch(match),
    };
    return make("li", {}, make("button", properties, make("b", {}, match), make("span", {}, particulars(entry))));
  }

  /** @param {string} scene */
  function starter(scene) {
    const onclick = () => askInLobby(client, "admin", "create", { scene }).then(({ match }) => watch(match), complain);
    return make("button", { onclick }, scene);
  }

  /** @param {number} offset */
  async function fill(offset) {
    const keys = offset > 0 ? { offset } : {};
    // Only an admin is told of scenes. Whoever may be one gets to start them without changing role first.
    const asked = askInLobby(client, "admin", "list", keys).catch(() => askInLobby(client, undefined, "list", keys));
    const { matches, scenes = [], total } = await asked;
    const list = find("match-list");
    list.replaceChildren(...[...list.children].slice(0, offset), ...matches.map(row));
    setText(find("matches-title"), total === undefined ? "Matches" : "Recordings");
    setText(find("match-note"), list.children.length === 0 ? "There are none yet." : "");
    find("more-matches").hidden = !(total > list.children.length);
    find("scene-list").replaceChildren(...scenes.map(starter));
    find("scenes").hidden = scenes.length === 0;
  }

  function open() {
    if (!dialog.open) dialog.showModal();
    fill(0).catch(complain);
  }

  find("open-matches").onclick = open;
  find("more-matches").onclick = () => fill(find("match-list").children.length).catch(complain);
  client.on("welcome", ({ match }) => match === null && open());
}
