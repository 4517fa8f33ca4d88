// Starts the viewer, and puts its parts together.
import { Client } from "orrery-client";
import { addAdminTools } from "./play/admin.js";
import { addPlayer } from "./play/player.js";
import { Address } from "./ui/address.js";
import { addShortcuts, find } from "./ui/dom.js";
import { addHeader } from "./ui/header.js";
import { addInspector } from "./ui/inspector.js";
import { addLabels } from "./ui/labels.js";
import { addLightPanel } from "./ui/light.js";
import { addMatchList } from "./ui/matches.js";
import { addNotices } from "./ui/notices.js";
import { addOverlays } from "./ui/overlays.js";
import { addPlots } from "./ui/plots.js";
import { addScoreboard } from "./ui/scoreboard.js";
import { addTransport } from "./ui/transport.js";
import { addDirector } from "./view/director.js";
import { addGestures } from "./view/gestures.js";
import { Viewer } from "./viewer.js";

function start() {
  const socket = new URL("ws", location.href);
  socket.protocol = location.protocol === "https:" ? "wss:" : "ws:";
  const client = new Client(socket.href);
  const address = new Address(client);
  const bare = address.get("bare") !== null;
  const gl = find("view", HTMLCanvasElement).getContext("webgl2", { alpha: false, stencil: true, antialias: !bare });
  if (!gl)
    throw new Error(
      "it needs WebGL2, which this browser lacks or has switched off. Try turning on hardware acceleration",
    );

  const viewer = new Viewer(client, gl);
  addGestures(viewer, addAdminTools(viewer));
  // The player comes before the director, whose camera follows the predicted body.
  addPlayer(viewer, address);
  addDirector(viewer, address);
  addHeader(viewer, address);
  addMatchList(viewer, address);
  addNotices(viewer, address);
  addOverlays(viewer, address);
  addTransport(viewer, address);
  for (const add of [addInspector, addLabels, addLightPanel, addPlots, addScoreboard]) add(viewer);
  addShortcuts({ "?": "open-help", m: "open-matches", o: "toggle-panel", v: "fly", h: "frame" });
  addShortcuts({ p: "pause", ",": "step-back", ".": "step", f: "follow", Delete: "remove", Escape: "deselect" });
  find("interface").hidden = bare;
  address.start();
  // For the browser's console, and for tests.
  Object.assign(globalThis, { orrery: viewer });
}

try {
  start();
  find("unstarted").remove();
} catch (error) {
  find("unstarted").textContent = `The viewer cannot start: ${/** @type {Error} */ (error).message}.`;
  find("unstarted").style.animation = "none";
}
