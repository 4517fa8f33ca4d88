// Draws what the picture does not show: contacts, triggers, sleepers, velocities, agents' plans and the grid.
import { find, poll } from "./dom.js";

/** @import {Body} from "orrery-client" */
/** @import {Grid, Pen, Sketch} from "../render/sketch.js" */
/** @import {Address} from "./address.js" */
/** @import {Viewer} from "../viewer.js" */

/**
 * @typedef {{id: number, target?: number[], path?: number[][]}} Plan
 * @typedef {{contacts?: number[], agents?: Plan[], grid?: Grid | null}} Fetched
 */

/** @satisfies {Record<string, Pen>} */
const PENS = {
  contact: [0.95, 0.15, 0.2, 2],
  trigger: [0.95, 0.55, 0, 1.5],
  sleeper: [0.2, 0.3, 0.95, 1.5],
  velocity: [0, 0.55, 0.3, 2],
  path: [0.85, 0.15, 0.65, 2],
  bearing: [0.85, 0.15, 0.65, 1],
};
/** These come from the server; the rest are in the snapshots. */
const FETCHED = ["contacts", "agents", "grid"];
const FETCH_MS = 80;
/** The grid is large and seldom changes. */
const GRID_MS = 2000;
const MOST_BODIES = 4096;
const VELOCITY_SECONDS = 0.5;

/** @type {(point: number[], direction: number[], length: number) => number[]} */
const along = (point, direction, length) => point.map((n, axis) => n + direction[axis] * length);

/** @type {(viewer: Viewer, sketch: Sketch) => void} */
function sketchBodies({ world, scenery, overlays }, sketch) {
  const [triggers, sleepers, velocities] = ["triggers", "sleepers", "velocities"].map((name) => overlays.has(name));
  if (!triggers && !sleepers && !velocities) return;
  let drawn = 0;
  for (const body of world.bodies.values()) {
    const pen = triggers && body.def.trigger ? PENS.trigger : sleepers && body.asleep ? PENS.sleeper : null;
    if (pen) for (const piece of scenery.piecesOf(body)) sketch.outline(piece, scenery.origin, pen);
    const velocity = velocities ? body.velocity : [];
    const isMoving = Math.hypot(...velocity) > 0.05;
    if (isMoving) {
      const tip = along(body.position, velocity, VELOCITY_SECONDS);
      sketch.line(body.position, tip, PENS.velocity);
      sketch.dot(tip, PENS.velocity);
    }
    if ((pen || isMoving) && ++drawn === MOST_BODIES) return;
  }
}

/** @type {(body: Body, plan: Plan, sketch: Sketch, size: number) => void} */
function sketchPlan({ position }, { target, path = [] }, sketch, size) {
  sketch.path([position, ...path], PENS.path);
  for (const corner of path) sketch.dot(corner, PENS.path);
  if (!target) return;
  if (path.length === 0) sketch.line(position, target, PENS.bearing);
  sketch.ring(target, size, PENS.path);
}

/** @type {(viewer: Viewer, sketch: Sketch, fetched: Fetched) => void} */
function sketchFetched({ world, overlays, selected, camera }, sketch, { contacts = [], agents = [], grid = null }) {
  const size = camera.distance / 90;
  for (let at = 0; overlays.has("contacts") && at < contacts.length; at += 6) {
    const point = contacts.slice(at, at + 3);
    sketch.dot(point, PENS.contact);
    sketch.line(point, along(point, contacts.slice(at + 3, at + 6), size), PENS.contact);
  }
  for (const plan of agents) {
    const body = world.bodies.get(plan.id);
    if (body && (overlays.has("agents") || body === selected)) sketchPlan(body, plan, sketch, size);
  }
  if (overlays.has("grid")) sketch.grid = grid;
}

/** @type {(viewer: Viewer, address: Address) => void} */
export function addOverlays(viewer, address) {
  const { client, world, overlays } = viewer;
  const boxes = [...find("overlays").querySelectorAll("input")];
  /** @type {Fetched} */
  let fetched = {};
  let [lastAsked, gridMs, isServed] = ["", -Infinity, true];

  function read() {
    overlays.clear();
    for (const { name, checked } of boxes) if (checked) overlays.add(name);
    viewer.scenery.showsTriggers = overlays.has("triggers");
    gridMs = -Infinity;
    viewer.redraw();
  }

  /** @param {boolean} served a replay may have none of the engine's state */
  function offer(served) {
    isServed = served;
    for (const box of boxes) box.disabled = !served && (box.name === "contacts" || box.name === "grid");
  }

  async function fetchOverlays() {
    const wanted = FETCHED.filter((name) => overlays.has(name) || (name === "agents" && viewer.selected?.def.agent));
    const asking = `${wanted} ${world.tick}`;
    const show = wanted.filter((name) => name !== "grid" || performance.now() - gridMs > GRID_MS);
    if (!isServed || show.length === 0 || asking === lastAsked) return;
    try {
      const answer = await client.request("overlay", { show });
      if (answer.grid === null && gridMs === -Infinity)
        viewer.say("There is no navigation grid: no agent has needed a plan yet.");
      if (show.includes("grid")) gridMs = performance.now();
      fetched = { ...fetched, ...answer };
      lastAsked = asking;
      viewer.redraw();
    } catch (error) {
      if (/** @type {{code?: string}} */ (error).code !== "unsupported") throw error;
      offer(false);
    }
  }

  find("overlays").onchange = read;
  address.onChange(() => {
    const names = address.get("show")?.split(",");
    if (names) for (const box of boxes) box.checked = names.includes(box.name);
    read();
  });
  client.on("welcome", () => offer(true));
  world.on("jump", () => ([fetched, lastAsked, gridMs] = [{}, "", -Infinity]));
  // Falling asleep moves nothing, and so would not be drawn.
  client.on("snapshot", ({ blocks }) => overlays.size > 0 && blocks?.length && setTimeout(() => viewer.redraw(), 200));
  poll(client, FETCH_MS, fetchOverlays);
  viewer.on("sketch", (sketch) => {
    sketchFetched(viewer, sketch, fetched);
    sketchBodies(viewer, sketch);
  });
}
