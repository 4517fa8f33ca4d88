// The panel that changes the light and switches maps off, for this viewer only.
import { MAP_NAMES } from "../render/renderer.js";
import { find } from "./dom.js";

/** @import {Viewer} from "../viewer.js" */

const DEGREE = Math.PI / 180;

/**
 * A colour at another brightness, keeping its tint.
 * @type {(color: number[], level: number) => number[]}
 */
function atLevel(color, level) {
  const brightest = Math.max(...color);
  return color.map((channel) => (brightest > 0 ? channel / brightest : 1) * level);
}

/** @param {Viewer} viewer */
export function addLightPanel(viewer) {
  const inputs = Object.fromEntries([...find("light").querySelectorAll("input")].map((input) => [input.name, input]));

  function show() {
    const { light, maps } = viewer;
    if (!light) return;
    // The angles say where the light comes from.
    const [x, y, z] = light.direction.map((n) => -n);
    inputs.ambient.valueAsNumber = Math.max(...light.ambient);
    inputs.diffuse.valueAsNumber = Math.max(...light.diffuse);
    inputs.bearing.valueAsNumber = Math.atan2(x, z) / DEGREE;
    inputs.elevation.valueAsNumber = Math.atan2(y, Math.hypot(x, z)) / DEGREE;
    inputs.shadows.checked = light.shadows;
    for (const name of MAP_NAMES) inputs[name].checked = maps[name];
  }

  find("light").oninput = ({ target }) => {
    const { name, valueAsNumber } = /** @type {HTMLInputElement} */ (target);
    const { lightChanges, maps, assets } = viewer;
    if (!assets.look) return;
    if (name === "ambient" || name === "diffuse") lightChanges[name] = atLevel(assets.look.light[name], valueAsNumber);
    if (name === "shadows") lightChanges.shadows = inputs.shadows.checked;
    if (name === "bearing" || name === "elevation") {
      const [bearing, elevation] = [inputs.bearing, inputs.elevation].map((input) => input.valueAsNumber * DEGREE);
      const level = Math.cos(elevation);
      lightChanges.direction = [-level * Math.sin(bearing), -Math.sin(elevation), -level * Math.cos(bearing)];
    }
    for (const map of MAP_NAMES) maps[map] = inputs[map].checked;
    viewer.redraw();
  };
  find("reset-light").onclick = () => {
    viewer.lightChanges = {};
    for (const name of MAP_NAMES) viewer.maps[name] = true;
    viewer.redraw();
    show();
  };
  viewer.on("look", show);
}
