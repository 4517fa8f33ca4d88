// Shows what any game says of itself: the world's props as a scoreboard, and the result as a banner.
import { MOST_ROWS, describe, find, isMap, make, setPairs, setText, worded } from "./dom.js";
import { askInLobby } from "./matches.js";

/** @import {Viewer} from "../viewer.js" */

/** @type {(entries: [string, unknown][], player?: string) => HTMLElement} */
function table(entries, player) {
  const list = make("dl", {});
  setPairs(list, worded(entries));
  for (const name of list.querySelectorAll("dt")) if (name.textContent === player) name.className = "own";
  return list;
}

/** @param {Viewer} viewer */
function showProps({ world, client }) {
  const { hud, ...props } = world.props;
  const entries = Object.entries(props).slice(0, MOST_ROWS);
  const plain = entries.filter(([, value]) => !isMap(value));
  const parts = [];
  if (hud?.title !== undefined) parts.push(make("h2", {}, describe(hud.title)));
  if (plain.length > 0) parts.push(table(plain));
  for (const [name, value] of entries) {
    const rows = isMap(value) ? Object.entries(value) : [];
    // The highest number first; anything else stays in the order of its keys.
    rows.sort(([, a], [, b]) => (typeof a === "number" && typeof b === "number" ? b - a : 0));
    if (rows.length > 0) parts.push(make("h3", {}, name), table(rows, client.status?.player));
  }
  find("scoreboard").replaceChildren(...parts);
  find("scoreboard").hidden = parts.length === 0;
}

/** @param {Viewer} viewer */
function showResult({ world, client: { status } }) {
  find("result").hidden = !world.ended;
  const { winner, text, error, ...rest } = isMap(world.result) ? world.result : { text: world.result };
  const isNamed = winner !== undefined && winner !== null;
  const victory = winner === status?.player ? "You win" : `${describe(winner)} wins`;
  setText(find("result-headline"), error ? "The game's script failed" : isNamed ? victory : "The match is over");
  setText(
    find("result-text"),
    [error, text]
      .filter((each) => each !== undefined && each !== null)
      .map(describe)
      .join(" "),
  );
  setPairs(find("result-facts"), worded(Object.entries(rest)));
  find("play-again").hidden = status?.replay === true;
}

/** @param {Viewer} viewer */
export function addScoreboard(viewer) {
  const { client, world } = viewer;
  let [propsChanged, ended] = [false, false];
  world.on("props", () => (propsChanged = true));
  world.on("jump", () => showResult(viewer));
  viewer.on("frame", () => {
    if (propsChanged) showProps(viewer);
    if (ended !== world.ended) showResult(viewer);
    [propsChanged, ended] = [false, world.ended];
  });
  find("play-again").onclick = () => {
    const restarted = askInLobby(client, "admin", "reset", { match: client.status?.match, bodies: [] });
    restarted.catch((error) => viewer.say(`Cannot start the match again: ${error.message}.`));
  };
}
