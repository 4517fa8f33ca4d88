// The top bar: what is being watched, the role, the link to this view, and the way to the panel and the help.
import { counted, find, setText } from "./dom.js";

/** @import {Address} from "./address.js" */
/** @import {Viewer} from "../viewer.js" */

const SUMMARY_EVERY_MS = 100;

/** @param {Viewer} viewer */
function summary({ client: { state, status }, world }) {
  if (state !== "open" || !status) return state === "closed" ? "not connected" : "connecting…";
  if (status.match === null) return "";
  const mode = world.ended ? "ended" : status.lockstep ? "lock-step" : status.paused && "paused";
  const seat = status.player !== undefined && `you are ${status.player}`;
  const tick = `tick ${Math.round(world.tick).toLocaleString("en")}`;
  return [counted(world.bodies.size, "body", "bodies"), seat, mode, tick].filter(Boolean).join("  ·  ");
}

/** @type {(viewer: Viewer, address: Address) => Promise<void>} */
async function copyLink(viewer, address) {
  const { status } = viewer.client;
  const view = {
    match: status?.match,
    tick: status?.replay ? String(Math.round(viewer.world.tick)) : null,
    camera: String(viewer.camera),
    body: viewer.selected && String(viewer.selected.id),
    show: [...viewer.overlays].join() || null,
  };
  address.note(view);
  try {
    await navigator.clipboard.writeText(address.link(view));
    viewer.say(`Copied a link to this ${status?.replay ? "tick and " : ""}view.`);
  } catch {
    viewer.say("The address bar now has a link to this view.");
  }
}

/** @type {(viewer: Viewer, address: Address) => void} */
export function addHeader(viewer, address) {
  const { client, canvas } = viewer;
  const roles = [...find("roles").querySelectorAll("button")];
  for (const button of roles) button.onclick = () => address.go({ role: button.value, tick: null });
  client.on("state", () => {
    const { status } = client;
    for (const button of roles) button.ariaPressed = String(button.value === status?.role);
    find("roles").hidden = status?.replay === true;
    setText(find("open-matches"), status?.match ?? "Matches");
    document.title = status?.match ? `${status.match} · Orrery` : "Orrery";
  });

  let shownMs = 0;
  viewer.on("frame", (_, nowMs) => {
    if (nowMs - shownMs < SUMMARY_EVERY_MS) return;
    shownMs = nowMs;
    setText(find("summary"), summary(viewer));
  });

  const showPanel = (/** @type {boolean} */ shown) => {
    find("panel").hidden = !shown;
    find("toggle-panel").ariaExpanded = String(shown);
  };
  showPanel(matchMedia("(min-width: 1100px)").matches);
  find("toggle-panel").onclick = () => showPanel(find("panel").hidden);
  find("open-help").onclick = () => find("help", HTMLDialogElement).showModal();
  find("copy-link").onclick = () => copyLink(viewer, address);

  // After a click, Space and the arrows should go to the world, and not press that control again.
  find("interface").addEventListener("click", ({ target, detail }) => {
    const isControl = target instanceof Element && target.closest("button, summary, input[type=checkbox]");
    if (detail > 0 && isControl && !document.querySelector("dialog[open]")) canvas.focus({ preventScroll: true });
  });
}
