// Shows the selected body: its outline, and what the server knows of it.
import { find, isMap, isTaken, poll, setPairs, setText, worded } from "./dom.js";

/** @import {Body} from "orrery-client" */
/** @import {Pen} from "../render/sketch.js" */
/** @import {Viewer} from "../viewer.js" */

/** @type {Pen} */
const OUTLINE = [1, 0.78, 0.2, 2];
const REFRESH_MS = 200;

/** @param {Body} body */
export const titleOf = ({ id, def, details }) => details.name ?? `${def.kind ?? "body"} ${id}`;

/** Lists that are too long to read, and what to show of each. @type {Record<string, (items: any[]) => unknown>} */
const DIGESTS = {
  shapes: (parts) => parts.length,
  bones: (bones) => bones.length,
  states: (states) => states.map(({ name }) => name),
  steer: (behaviours) => behaviours.map((behaviour) => behaviour.do),
};

/**
 * @param {Record<string, unknown>} facts
 * @returns {[string, string][]}
 */
function rowsOf(facts) {
  return Object.entries(facts).flatMap(([key, value]) => {
    if (key === "name") return [];
    if (key === "agent" && isMap(value)) return rowsOf(value);
    const shown = key in DIGESTS && Array.isArray(value) ? DIGESTS[key](value) : value;
    return worded(key === "props" && isMap(value) ? Object.entries(value) : [[key.replaceAll("_", " "), shown]]);
  });
}

/** @param {Viewer} viewer */
export function addInspector(viewer) {
  const { client, world, scenery } = viewer;

  async function refresh() {
    const { selected } = viewer;
    if (!selected) return;
    const { body, def } = await client.request("inspect", { body: selected.id });
    if (viewer.selected === selected) setPairs(find("facts"), rowsOf({ ...body, ...def, ...body }));
  }

  viewer.on("select", () => {
    const { selected } = viewer;
    find("inspector").hidden = !selected;
    if (!selected) return;
    setText(find("inspector-title"), titleOf(selected));
    setPairs(
      find("facts"),
      rowsOf({ id: selected.id, position: selected.position, ...selected.def, ...selected.details }),
    );
    refresh().catch(() => {});
  });
  poll(client, REFRESH_MS, refresh);
  find("deselect").onclick = () => viewer.select(null);
  viewer.on("sketch", (sketch) => {
    if (viewer.selected)
      for (const piece of scenery.piecesOf(viewer.selected)) sketch.outline(piece, scenery.origin, OUTLINE);
  });

  addEventListener("keydown", (event) => {
    if ((event.key !== "[" && event.key !== "]") || isTaken(event)) return;
    const ids = [...world.bodies.keys()].sort((a, b) => (event.key === "]" ? a - b : b - a));
    viewer.select(world.bodies.get(ids[(ids.indexOf(viewer.selected?.id ?? 0) + 1) % ids.length]) ?? null);
  });
}
