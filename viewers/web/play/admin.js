// An admin's hands: spawning, dragging and throwing bodies, and sending an agent somewhere.
import { vec3 } from "gl-matrix";
import { find, make } from "../ui/dom.js";
import { titleOf } from "../ui/inspector.js";

/** @import {Body} from "orrery-client" */
/** @import {Grabber, Grip} from "../view/gestures.js" */
/** @import {Viewer} from "../viewer.js" */

/** Each takes a size in metres. @type {Record<string, (size: number) => object>} */
const SPAWNS = {
  Box: (size) => ({ box: [size / 2, size / 2, size / 2], density: 300, angular_velocity: [0.8, 0.5, 1.1] }),
  Ball: (size) => ({ sphere: size / 2, density: 300, restitution: 0.6 }),
  Capsule: (size) => ({ capsule: [size / 3, size / 2], density: 300, angular_velocity: [1, 0, 0.6] }),
  Walker: (size) => ({
    capsule: [0.35 * size, 0.55 * size],
    agent: { max_speed: 3 * size, steer: [{ do: "wander" }, { do: "avoid" }] },
  }),
};

/** The hand trails the pointer by this much, which gives it a steady velocity to throw with. */
const HAND_SECONDS = 0.07;
/** In 1/s. A stiffer pull would swing, since the body is seen late. */
const PULL = 5;
const FASTEST_THROW = 900;

/** @param {Body} body */
const isLoose = ({ def }) => !def.plane && !def.mesh && (def.motion ?? "dynamic") === "dynamic";

/** @param {Viewer} viewer */
const isStopped = ({ client: { status } }) => Boolean(status?.paused || status?.lockstep);

/**
 * A command waits for the next tick, so in a stopped match one is stepped for it.
 * @type {(viewer: Viewer, command: Record<string, unknown>) => ReturnType<Viewer["ask"]>}
 */
function command(viewer, keys) {
  const answer = viewer.ask("command", keys);
  if (viewer.client.status?.paused && !viewer.client.status.lockstep) viewer.ask("step", { ticks: 1 });
  return answer;
}

/** @param {number[]} velocity */
function limited(velocity) {
  const scale = Math.min(1, FASTEST_THROW / (Math.hypot(...velocity) || 1));
  return velocity.map((n) => n * scale);
}

/** A body in the hand. It is moved by its velocity, so that it pushes others and stops at walls. */
class Carry {
  #viewer;
  #body;
  #depth;
  #offset;
  #pointer;
  #hand;
  #velocity = [0, 0, 0];
  #waiting = false;
  isOver = false;

  /**
   * @param {Viewer} viewer
   * @param {{body: Body, point: number[]}} hit
   */
  constructor(viewer, { body, point }) {
    this.#viewer = viewer;
    this.#body = body;
    this.#depth = viewer.camera.projector()(point).depth;
    this.#offset = body.position.map((n, axis) => n - point[axis]);
    this.#pointer = this.#hand = body.position;
  }

  /** @type {Grip["move"]} */
  move(x, y) {
    const { camera } = this.#viewer;
    const ray = camera.rayAt(x, y);
    const distance = -this.#depth / vec3.dot(ray, camera.axes.back);
    this.#pointer = camera.eye.map((n, axis) => n + ray[axis] * distance + this.#offset[axis]);
  }

  /** @param {number} seconds */
  advance(seconds) {
    const { client, world } = this.#viewer;
    this.isOver ||= !world.bodies.has(this.#body.id) || !this.#viewer.isAdmin;
    const share = 1 - Math.exp(-seconds / HAND_SECONDS);
    this.#velocity = this.#hand.map((n, axis) => ((this.#pointer[axis] - n) * share) / Math.max(seconds, 1e-3));
    this.#hand = this.#hand.map((n, axis) => n + (this.#pointer[axis] - n) * share);
    if (this.isOver || this.#waiting || isStopped(this.#viewer)) return;

    const late = Math.max(0, client.clock.tick() - world.tick) / world.tickRate + client.clock.roundTripMs / 2000;
    const pull = Math.min(PULL, 0.6 / late);
    const { position } = this.#body;
    const velocity = this.#velocity.map((n, axis) => n + (this.#hand[axis] - position[axis] - n * late) * pull);
    this.#waiting = true;
    this.#set({ velocity: limited(velocity), angular_velocity: [0, 0, 0] }).then(() => (this.#waiting = false));
  }

  release() {
    if (this.isOver) return;
    this.isOver = true;
    this.#set(isStopped(this.#viewer) ? { position: this.#pointer } : { velocity: limited(this.#velocity) });
  }

  /** @param {import("../render/sketch.js").Sketch} sketch */
  draw(sketch) {
    sketch.line(this.#body.position, this.#pointer, [1, 0.78, 0.2, 2]);
    sketch.dot(this.#pointer, [1, 0.78, 0.2, 3]);
  }

  /** @param {Record<string, unknown>} keys */
  #set(keys) {
    return command(this.#viewer, { do: "set", body: this.#body.id, ...keys });
  }
}

/** @type {(viewer: Viewer, define: (size: number) => object) => Promise<void>} */
async function spawn(viewer, define) {
  const { camera } = viewer;
  // A metre, unless that would be lost in the view or fill it.
  const size = Math.min(Math.max(1, camera.distance / 60), camera.distance / 6);
  const [x, y, z] = viewer.pick(camera.width / 2, camera.height / 2)?.point ?? camera.target;
  const scatter = () => (Math.random() - 0.5) * size;
  await command(viewer, {
    do: "spawn",
    def: { ...define(size), position: [x + scatter(), y + 3 * size, z + scatter()] },
  });
}

/** @param {Viewer} viewer */
function addBodyActions(viewer) {
  const { client, camera, canvas } = viewer;
  function offer() {
    const { selected, isAdmin } = viewer;
    find("send").hidden = !isAdmin || !selected?.def.agent;
    find("toss").hidden = !isAdmin || !selected || !isLoose(selected);
    find("remove").hidden = !isAdmin;
  }
  viewer.on("select", offer);
  client.on("state", offer);

  find("remove").onclick = () => command(viewer, { do: "remove", body: viewer.selected?.id });
  find("toss").onclick = () => {
    const velocity = [-4 * Math.sin(camera.yaw), 8, -4 * Math.cos(camera.yaw)];
    command(viewer, { do: "set", body: viewer.selected?.id, velocity });
  };
  find("send").onclick = () => {
    const body = viewer.selected;
    if (!body) return;
    viewer.say(`Click where ${titleOf(body)} should go.`);
    canvas.focus();
    viewer.aim = ([x, y, z]) => {
      const target = body.def.agent?.move === "fly" ? [x, Math.max(y + 1, body.position[1]), z] : [x, y, z];
      const way = body.def.agent?.move === "fly" ? "arrive" : "go_to";
      command(viewer, { do: "steer", body: body.id, steer: [{ do: way, target }, { do: "avoid" }] });
    };
  };
}

/**
 * @param {Viewer} viewer
 * @returns {Grabber}
 */
export function addAdminTools(viewer) {
  const button = (/** @type {string} */ name) =>
    make(
      "button",
      { title: "Drop one in the middle of the view", onclick: () => spawn(viewer, SPAWNS[name]) },
      `+ ${name}`,
    );
  find("spawn").append(...Object.keys(SPAWNS).map(button));
  addBodyActions(viewer);

  /** @type {Carry | null} */
  let carry = null;
  viewer.on("frame", (seconds) => {
    if (!carry) return;
    carry.advance(seconds);
    if (carry.isOver) carry = null;
    viewer.redraw();
  });
  viewer.on("sketch", (sketch) => carry?.draw(sketch));
  return (x, y) => {
    const hit = viewer.isAdmin && !viewer.aim ? viewer.pick(x, y) : null;
    if (!hit || !isLoose(hit.body)) return null;
    return () => {
      if (viewer.followed === hit.body.id) viewer.followed = 0;
      return (carry = new Carry(viewer, hit));
    };
  };
}
