// Reads the keyboard, any gamepad and the touch controls as one stick and four buttons.
import { find, make } from "../ui/dom.js";
import { isHeld, keyAxis } from "../view/keys.js";

/** @typedef {{stick: number[], buttons: Record<string, boolean>}} Controls the stick is right and up, each -1 to 1 */

/** Each button's key, in the order of a standard gamepad's A, B, X and Y. */
export const BUTTON_KEYS = { a: "Space", b: "KeyJ", c: "KeyK", d: "KeyL" };
const DEAD_ZONE = 0.15;
/** A stick is sent when it changes, so its jitter is rounded away. */
const STICK_STEPS = 20;
const [TRIGGER_LEFT, TRIGGER_RIGHT, PAD_UP, PAD_DOWN, PAD_LEFT, PAD_RIGHT] = [6, 7, 12, 13, 14, 15];

let touchStick = [0, 0];
/** @type {Set<string>} */
const touched = new Set();

/** @param {Gamepad} pad */
function stickOf({ axes: [x = 0, y = 0], buttons }) {
  const value = (/** @type {number} */ index) => buttons[index]?.value ?? 0;
  const length = Math.hypot(x, y);
  const scale = length > DEAD_ZONE ? (length - DEAD_ZONE) / (1 - DEAD_ZONE) / length : 0;
  const pedals = value(TRIGGER_RIGHT) - value(TRIGGER_LEFT);
  return [x * scale + value(PAD_RIGHT) - value(PAD_LEFT), pedals || -y * scale + value(PAD_UP) - value(PAD_DOWN)];
}

/** @returns {Controls} */
export function readControls() {
  // A page that is not served securely may not be given gamepads.
  const pads = [...(navigator.getGamepads?.() ?? [])].filter((pad) => pad !== null);
  const keys = [
    keyAxis(["KeyA", "ArrowLeft"], ["KeyD", "ArrowRight"]),
    keyAxis(["KeyS", "ArrowDown"], ["KeyW", "ArrowUp"]),
  ];
  const sticks = [keys, touchStick, ...pads.map(stickOf)];
  const stick = [0, 1].map((axis) => {
    const sum = sticks.reduce((total, each) => total + each[axis], 0);
    return Math.round(Math.max(-1, Math.min(1, sum)) * STICK_STEPS) / STICK_STEPS + 0;
  });
  const buttons = Object.entries(BUTTON_KEYS).map(([name, code], index) => [
    name,
    isHeld(code) || touched.has(name) || pads.some((pad) => pad.buttons[index]?.pressed),
  ]);
  return { stick, buttons: Object.fromEntries(buttons) };
}

/**
 * Lays out a stick and buttons, which a device with a touch screen shows.
 * @param {[name: string, label: string][]} buttons
 * @param {() => void} onChange
 */
export function showTouchControls(buttons, onChange) {
  const stick = find("stick");
  /** @param {PointerEvent} event */
  function tilt({ type, pointerId, clientX, clientY }) {
    if (type === "pointerdown") stick.setPointerCapture(pointerId);
    if (!stick.hasPointerCapture(pointerId)) return;
    const { x, y, width } = stick.getBoundingClientRect();
    const reach = width / 3;
    const offset =
      type === "pointerdown" || type === "pointermove" ? [clientX - x - width / 2, y + width / 2 - clientY] : [0, 0];
    touchStick = offset.map((n) => n / Math.max(reach, Math.hypot(...offset)));
    find("knob").style.translate = `${touchStick[0] * reach}px ${-touchStick[1] * reach}px`;
  }
  stick.onpointerdown = stick.onpointermove = stick.onpointerup = stick.onpointercancel = tilt;

  touched.clear();
  const elements = buttons.map(([name, label]) => {
    const press = (/** @type {PointerEvent} */ { type }) => {
      if (type === "pointerdown") touched.add(name);
      else touched.delete(name);
      onChange();
    };
    return make("button", { tabIndex: -1, onpointerdown: press, onpointerup: press, onpointerleave: press }, label);
  });
  find("touch-buttons").replaceChildren(...elements);
}
