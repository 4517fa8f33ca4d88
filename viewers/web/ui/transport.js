// The bar that controls time: a replay's timeline, or an admin's pause and step.
import { duration, find, isTaken, make, setText } from "./dom.js";

/** @import {Address} from "./address.js" */
/** @import {Viewer} from "../viewer.js" */

const SPEEDS = [-16, -4, -1, -0.25, 0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
const MOST_MARKS = 200;
/** How often the marks of a recording that is still being written are fetched again. */
const MARKS_MS = 5000;

/**
 * Puts a button for each event above the timeline. Tab reaches one of them, and the arrows the rest.
 * @param {Viewer} viewer
 */
async function showMarks(viewer) {
  const marks = (await viewer.ask("marks", { limit: MOST_MARKS }))?.marks ?? [];
  const { first_tick = 0, last_tick = 0 } = viewer.client.status ?? {};
  /** @type {HTMLButtonElement[]} */
  const buttons = marks.map(
    (/** @type {Record<string, any>} */ { tick, event, name, count }, /** @type {number} */ index) => {
      const title = `${[event, name].filter(Boolean).join(" ")}${count > 1 ? ` (${count})` : ""} at tick ${tick}`;
      const button = make("button", { title, ariaLabel: title, tabIndex: index === 0 ? 0 : -1 });
      button.dataset.event = event;
      button.style.left = `${(100 * (tick - first_tick)) / Math.max(1, last_tick - first_tick)}%`;
      button.onclick = () => viewer.ask("seek", { tick });
      button.onkeydown = ({ key }) =>
        buttons[index + Number(key === "ArrowRight") - Number(key === "ArrowLeft")]?.focus();
      return button;
    },
  );
  find("marks").replaceChildren(...buttons);
}

/** @param {Viewer} viewer */
function addTimeline(viewer) {
  const { client, world } = viewer;
  const timeline = find("timeline", HTMLInputElement);
  const speed = find("speed", HTMLSelectElement);
  let [seeks, held, marksMs] = [0, false, -Infinity];

  speed.append(...SPEEDS.map((each) => make("option", { value: String(each) }, `${each}×`)));
  speed.onchange = () => viewer.ask("play", { speed: Number(speed.value) });
  find("follow-live").onclick = () => viewer.ask("follow");
  timeline.onpointerdown = () => (held = true);
  timeline.onpointerup = timeline.onpointercancel = () => (held = false);
  timeline.oninput = async () => {
    seeks++;
    await viewer.ask("seek", { tick: timeline.valueAsNumber });
    seeks--;
  };

  client.on("welcome", () => (marksMs = -Infinity));
  client.on("status", (status) => {
    if (!status.replay || status.match === null) return;
    Object.assign(timeline, { min: status.first_tick, max: status.last_tick });
    speed.value = String(status.speed);
    find("follow-live").hidden = !status.live;
  });
  viewer.on("frame", (_, nowMs) => {
    const { replay, match, live, tick_rate = 1, last_tick = 0 } = client.status ?? {};
    if (!replay || match === null || client.state !== "open") return;
    const tick = Math.round(world.tick);
    if (!held && seeks === 0 && timeline.valueAsNumber !== tick) timeline.valueAsNumber = tick;
    setText(find("time"), `${duration(tick / tick_rate)} / ${duration(last_tick / tick_rate)}`);
    if (nowMs - marksMs < MARKS_MS) return;
    marksMs = live ? nowMs : Infinity;
    showMarks(viewer);
  });
}

/** @param {Viewer} viewer */
async function togglePause(viewer) {
  const { replay, paused, speed = 1, first_tick, last_tick, live } = viewer.client.status ?? {};
  const tick = Math.round(viewer.world.tick);
  if (!paused) return viewer.ask("pause", replay ? { tick } : {});
  const [start, end] = speed > 0 ? [first_tick, last_tick] : [last_tick, first_tick];
  if (replay && !live && tick === end) await viewer.ask("seek", { tick: start });
  return viewer.ask("resume");
}

/** @type {(viewer: Viewer, ticks: number) => Promise<void>} */
async function step(viewer, ticks) {
  const { replay, paused, lockstep } = viewer.client.status ?? {};
  if (!replay && ticks < 0) return;
  if (!paused && !lockstep) await togglePause(viewer);
  await viewer.ask("step", { ticks });
}

/** @type {(viewer: Viewer, address: Address) => void} */
export function addTransport(viewer, address) {
  const { client } = viewer;
  const bar = find("transport");
  function show() {
    const { replay, match, paused, lockstep } = client.status ?? {};
    bar.hidden = !viewer.isAdmin && !(replay && match !== null);
    bar.dataset.mode = replay ? "replay" : "admin";
    find("pause").ariaLabel = paused ? "Play" : "Pause";
    find("pause").hidden = lockstep === true;
    // Once the head has left the tick of a link, a reload should not go back to it.
    if (!paused && client.state === "open" && address.get("tick") !== null) address.note({ tick: null });
  }
  client.on("status", show);
  client.on("state", show);
  find("pause").onclick = () => togglePause(viewer);
  find("step").onclick = () => step(viewer, 1);
  find("step-back").onclick = () => step(viewer, -1);
  find("restart").onclick = () => viewer.ask("reset");
  addEventListener("keydown", (event) => {
    if (event.key === " " && !event.repeat && !bar.hidden && !viewer.driving && !isTaken(event)) togglePause(viewer);
  });
  addTimeline(viewer);
}
