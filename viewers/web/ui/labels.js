// Text and health bars that float above bodies: a game's own, and an agent's state while that overlay is on.
import { boundsOf } from "../view/measure.js";
import { describe, find, make, setText } from "./dom.js";

/** @import {Body} from "orrery-client" */
/** @import {Viewer} from "../viewer.js" */

const MOST_LABELS = 48;
const CHOOSE_EVERY_MS = 250;

/** @type {(body: Body, viewer: Viewer) => {text: string, health: number} | null} */
function labelOf(body, viewer) {
  const { props, state } = body.details;
  const isOwn = body.def.owner !== undefined && body.def.owner === viewer.client.status?.player;
  if (!props && !state && !isOwn) return null;
  const showsState = viewer.overlays.has("agents") || body === viewer.selected;
  const words = [props?.label ?? (isOwn && body.def.agent ? "you" : undefined), showsState ? state : undefined];
  const text = words
    .filter((word) => word !== undefined)
    .map(describe)
    .join(" · ");
  const health = typeof props?.health === "number" ? props.health / (Number(props.max_health) || 1) : NaN;
  return text === "" && !Number.isFinite(health) ? null : { text, health };
}

/** @param {Viewer} viewer */
export function addLabels(viewer) {
  const { camera, scenery, world } = viewer;
  const layer = find("labels");
  /** @type {Body[]} */
  let chosen = [];
  let chosenMs = 0;
  let wording = "";

  // Going through every body is too dear for each frame.
  viewer.on("frame", (_, nowMs) => {
    if (nowMs - chosenMs < CHOOSE_EVERY_MS * Math.max(1, world.bodies.size / 20000)) return;
    chosenMs = nowMs;
    const project = camera.projector();
    const seen = [];
    for (const body of world.bodies.values()) {
      if (!labelOf(body, viewer)) continue;
      const { x, depth } = project(body.position);
      if (depth > 0 && Math.abs(x - camera.width / 2) < camera.width) seen.push({ body, depth });
    }
    chosen = seen
      .sort((a, b) => a.depth - b.depth)
      .slice(0, MOST_LABELS)
      .map(({ body }) => body);
    const before = wording;
    wording = JSON.stringify(chosen.map((body) => [body.id, labelOf(body, viewer)]));
    if (wording !== before) viewer.redraw();
  });

  viewer.on("sketch", () => {
    const project = camera.projector();
    let used = 0;
    for (const body of chosen) {
      const label = world.bodies.get(body.id) === body && labelOf(body, viewer);
      const bounds = label && boundsOf(scenery.piecesOf(body), scenery.origin);
      if (!label || !bounds) continue;
      const { x, y, depth } = project([body.position[0], bounds.high[1], body.position[2]]);
      if (depth <= 0) continue;
      if (used === layer.children.length) {
        layer.append(
          make("div", { className: "label" }, make("span", {}), make("meter", { low: 0.3, high: 0.6, optimum: 1 })),
        );
      }
      const element = /** @type {HTMLElement} */ (layer.children[used++]);
      const [words, meter] = /** @type {HTMLMeterElement[]} */ ([...element.children]);
      element.style.transform = `translate(${x.toFixed(1)}px, ${(y - 6).toFixed(1)}px)`;
      setText(words, label.text);
      words.hidden = label.text === "";
      meter.hidden = !Number.isFinite(label.health);
      if (!meter.hidden) meter.value = label.health;
    }
    while (layer.children.length > used) layer.lastChild?.remove();
  });
}
