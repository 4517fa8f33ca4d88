// Turns the mouse, touches and keys into moves of the camera, and clicks into selections.
import { find, isTaken } from "../ui/dom.js";
import { isHeld, keyAxis } from "./keys.js";

/** @import {Viewer} from "../viewer.js" */

/**
 * A drag that something other than the camera has taken.
 * @typedef {{move(x: number, y: number): void, release(): void}} Grip
 * @typedef {(x: number, y: number) => (() => Grip) | null} Grabber looks under a press, for what a drag would hold
 */

const RADIANS_A_PIXEL = 0.006;
const CLICK_PIXELS = 5;
const TURN_RATE = 1.6;

/** @type {(viewer: Viewer, x: number, y: number) => void} */
function click(viewer, x, y) {
  const hit = viewer.pick(x, y);
  const { aim } = viewer;
  viewer.aim = null;
  if (aim && hit) aim(hit.point);
  else if (!aim) viewer.select(hit && !hit.body.def.plane ? hit.body : null);
}

/** @type {(viewer: Viewer, factor: number) => void} */
function zoom({ camera, flying }, factor) {
  if (flying) camera.move(camera.axes.back.map((n) => n * Math.log(factor) * camera.distance));
  else camera.zoom(factor);
}

/** @type {(viewer: Viewer, grab: Grabber) => void} */
function addPointers(viewer, grab) {
  const { camera, canvas } = viewer;
  /** @type {Map<number, {x: number, y: number}>} */
  const pointers = new Map();
  /** @type {{x: number, y: number, pans: boolean, dragged: boolean, take: ReturnType<Grabber>, grip?: Grip}} */
  let press = { x: 0, y: 0, pans: false, dragged: false, take: null };

  canvas.onpointerdown = ({ pointerId, clientX: x, clientY: y, button, shiftKey }) => {
    canvas.setPointerCapture(pointerId);
    pointers.set(pointerId, { x, y });
    press.grip?.release();
    const pans = button !== 0 || shiftKey;
    const isAlone = pointers.size === 1;
    press = { x, y, pans, dragged: !isAlone, take: isAlone && !pans ? grab(x, y) : null };
  };
  canvas.onpointermove = ({ pointerId, clientX: x, clientY: y }) => {
    const last = pointers.get(pointerId);
    if (!last || (!press.dragged && Math.hypot(x - press.x, y - press.y) < CLICK_PIXELS)) return;
    press.dragged = true;
    press.grip ??= press.take?.();
    pointers.set(pointerId, { x, y });
    const [dx, dy] = [x - last.x, y - last.y];
    const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    if (press.grip) press.grip.move(x, y);
    else if (other) {
      camera.pan(dx / 2, dy / 2);
      zoom(viewer, (1 + Math.hypot(last.x - other.x, last.y - other.y)) / (1 + Math.hypot(x - other.x, y - other.y)));
    } else if (press.pans) {
      viewer.followed = 0;
      camera.pan(dx, dy);
    } else {
      const rate = RADIANS_A_PIXEL * (viewer.flying ? 0.5 : 1);
      camera.turn(-dx * rate, dy * rate, viewer.flying);
    }
  };
  canvas.onpointerup = canvas.onpointercancel = ({ pointerId, type }) => {
    if (!pointers.delete(pointerId)) return;
    press.grip?.release();
    if (type === "pointerup" && !press.dragged && !press.pans) click(viewer, press.x, press.y);
    press = { ...press, take: null, grip: undefined };
  };
  canvas.ondblclick = () => (viewer.followed = viewer.selected?.id ?? 0);
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    // A pinch on a touchpad comes as a wheel with Ctrl, in small steps.
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33) * (event.ctrlKey ? 6 : 1);
    zoom(viewer, Math.exp(Math.max(-1, Math.min(1, pixels / 700))));
  };
}

/** @type {(viewer: Viewer, seconds: number) => void} */
function steerByKeys(viewer, seconds) {
  const { camera, flying } = viewer;
  const closer = keyAxis(["Minus", "NumpadSubtract"], ["Equal", "NumpadAdd"]);
  if (closer) zoom(viewer, Math.exp(-2 * closer * seconds));
  if (viewer.driving) return;
  const [across, above] = [keyAxis(["ArrowLeft"], ["ArrowRight"]), keyAxis(["ArrowDown"], ["ArrowUp"])];
  const turn = TURN_RATE * seconds * (flying ? -0.6 : 1);
  if (across || above) camera.turn(across * turn, above * turn, flying);

  const [aside, ahead, rise] = [
    ["KeyA", "KeyD"],
    ["KeyS", "KeyW"],
    ["KeyQ", "KeyE"],
  ].map(([less, more]) => keyAxis([less], [more]));
  if (!aside && !ahead && !rise) return;
  const { right } = camera.axes;
  const back = flying ? camera.axes.back : [Math.sin(camera.yaw), 0, Math.cos(camera.yaw)];
  const metres = camera.distance * seconds * (isHeld("ShiftLeft", "ShiftRight") ? 2 : 0.6);
  viewer.followed = 0;
  camera.move(right.map((n, axis) => (aside * n - ahead * back[axis] + (axis === 1 ? rise : 0)) * metres));
}

/** @type {(viewer: Viewer, grab: Grabber) => void} */
export function addGestures(viewer, grab) {
  const { camera, canvas } = viewer;
  addPointers(viewer, grab);
  viewer.on("frame", (seconds) => {
    steerByKeys(viewer, seconds);
    canvas.toggleAttribute("data-aiming", viewer.aim !== null);
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !isTaken(event)) click(viewer, camera.width / 2, camera.height / 2);
  });
  find("fly").onclick = () => {
    viewer.flying = !viewer.flying;
    if (viewer.flying) viewer.followed = 0;
    find("fly").ariaPressed = String(viewer.flying);
  };
}
