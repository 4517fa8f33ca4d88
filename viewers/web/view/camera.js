// The camera of viewers/README.md: a target, two angles and a distance. It can glide to another pose.
import { mat4, vec3 } from "gl-matrix";

/** @typedef {{target: number[], yaw: number, pitch: number, distance: number}} Pose */

const FIELD_OF_VIEW = Math.PI / 4;
const SLOPE = Math.tan(FIELD_OF_VIEW / 2);
const OPENING = { yaw: 0.6, pitch: 0.55 };
const MOST_PITCH = 1.55;
const [LEAST_DISTANCE, MOST_DISTANCE] = [0.001, 1e6];
const GLIDE_SECONDS = 0.09;

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(most, Math.max(least, value));
/** Into -pi to pi. @param {number} angle */
export const wrapAngle = (angle) => angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));

/** @param {{pitch: number, distance: number}} pose */
const withinRange = ({ pitch, distance }) => ({
  pitch: clamp(pitch, -MOST_PITCH, MOST_PITCH),
  distance: clamp(distance, LEAST_DISTANCE, MOST_DISTANCE),
});

/**
 * A pose from a scene's props or a link, or null if the value is not one.
 * @param {any} value
 * @returns {Pose | null}
 */
export function checkedPose(value) {
  const { target, yaw = OPENING.yaw, pitch = OPENING.pitch, distance } = value ?? {};
  const isPose =
    Array.isArray(target) && target.length === 3 && [...target, yaw, pitch, distance].every(Number.isFinite);
  return isPose ? { target: [...target], yaw, ...withinRange({ pitch, distance }) } : null;
}

/** @param {{yaw: number, pitch: number}} angles */
function axesOf({ yaw, pitch }) {
  const back = [Math.cos(pitch) * Math.sin(yaw), Math.sin(pitch), Math.cos(pitch) * Math.cos(yaw)];
  const right = [Math.cos(yaw), 0, -Math.sin(yaw)];
  return { back, right, up: [...vec3.cross([0, 0, 0], back, right)] };
}

export class Camera {
  target = [0, 0, 0];
  yaw = OPENING.yaw;
  pitch = OPENING.pitch;
  distance = 20;
  /** Of the picture, in CSS pixels. */
  width = 1;
  height = 1;
  /** @type {Partial<Pose>} */
  #goal = {};

  get eye() {
    const { back } = axesOf(this);
    return this.target.map((n, axis) => n + back[axis] * this.distance);
  }

  get near() {
    return this.distance / 100;
  }

  get axes() {
    return axesOf(this);
  }

  /** @param {Partial<Pose>} pose */
  set(pose) {
    for (const key of /** @type {(keyof Pose)[]} */ (Object.keys(pose))) delete this.#goal[key];
    Object.assign(this, pose);
    Object.assign(this, withinRange(this));
  }

  /** @param {Partial<Pose>} pose */
  glideTo(pose) {
    Object.assign(this.#goal, pose);
  }

  /** @param {number} seconds */
  advance(seconds) {
    const { target = this.target, yaw = this.yaw, pitch = this.pitch, distance = this.distance } = this.#goal;
    const turn = wrapAngle(yaw - this.yaw);
    const apart = (vec3.distance(target, this.target) + Math.abs(distance - this.distance)) / distance;
    const isThere = apart + Math.abs(turn) + Math.abs(pitch - this.pitch) < 1e-4;
    const share = isThere ? 1 : 1 - Math.exp(-seconds / GLIDE_SECONDS);
    const goal = isThere ? {} : { ...this.#goal };
    this.set({
      target: this.target.map((n, axis) => n + (target[axis] - n) * share),
      yaw: this.yaw + turn * share,
      pitch: this.pitch + (pitch - this.pitch) * share,
      distance: this.distance * (distance / this.distance) ** share,
    });
    this.#goal = goal;
  }

  /**
   * Turns about the target, or else about the eye, as one who flies looks around.
   * @type {(yaw: number, pitch: number, aboutEye: boolean) => void}
   */
  turn(yaw, pitch, aboutEye) {
    const before = this.eye;
    this.set({ yaw: wrapAngle(this.yaw + yaw), pitch: this.pitch + pitch });
    if (aboutEye) this.move(vec3.subtract([0, 0, 0], before, this.eye));
  }

  /** @param {ArrayLike<number>} offset */
  move(offset) {
    this.set({ target: this.target.map((n, axis) => n + offset[axis]) });
  }

  /** Slides the world by so many pixels, at the target's depth. @type {(x: number, y: number) => void} */
  pan(x, y) {
    const { right, up } = this.axes;
    const metres = (2 * SLOPE * this.distance) / this.height;
    this.move(right.map((n, axis) => (y * up[axis] - x * n) * metres));
  }

  /** @param {number} factor */
  zoom(factor) {
    this.#goal.distance = clamp((this.#goal.distance ?? this.distance) * factor, LEAST_DISTANCE, MOST_DISTANCE);
  }

  /**
   * The pose that frames some points.
   * @param {number[]} centre
   * @param {(visit: (point: number[]) => void) => void} eachPoint
   * @returns {Pose}
   */
  framing(centre, eachPoint) {
    const { back, right, up } = axesOf(OPENING);
    const offset = [0, 0, 0];
    let distance = 4;
    eachPoint((point) => {
      vec3.subtract(offset, point, centre);
      const across = (Math.abs(vec3.dot(offset, right)) * this.height) / this.width;
      const reach = Math.max(across, Math.abs(vec3.dot(offset, up)));
      distance = Math.max(distance, vec3.dot(offset, back) + reach / (0.9 * SLOPE));
    });
    return { target: centre, ...OPENING, distance };
  }

  /** The unit ray through the picture's middle, and the offsets from it to the right and top edges. */
  frustum() {
    const { back, right, up } = this.axes;
    const wide = (SLOPE * this.width) / this.height;
    return { forward: back.map((n) => -n), right: right.map((n) => n * wide), up: up.map((n) => n * SLOPE) };
  }

  /** For positions relative to the eye. */
  viewProjection() {
    const view = mat4.lookAt(mat4.create(), [0, 0, 0], this.frustum().forward, [0, 1, 0]);
    const projection = mat4.perspective(mat4.create(), FIELD_OF_VIEW, this.width / this.height, this.near, Infinity);
    return mat4.multiply(projection, projection, view);
  }

  /** The unit ray from the eye through a point of the picture. @type {(x: number, y: number) => number[]} */
  rayAt(x, y) {
    const { forward, right, up } = this.frustum();
    const [across, above] = [(2 * x) / this.width - 1, 1 - (2 * y) / this.height];
    const ray = forward.map((n, axis) => n + across * right[axis] + above * up[axis]);
    return [...vec3.normalize(ray, ray)];
  }

  /** Gives a function from a point of the world to its place in the picture, and its depth in metres. */
  projector() {
    const { back, right, up } = this.axes;
    const { eye, width, height } = this;
    return (/** @type {number[]} */ point) => {
      const offset = vec3.subtract([0, 0, 0], point, eye);
      const depth = -vec3.dot(offset, back);
      const pixels = height / 2 / SLOPE / depth;
      return { x: width / 2 + vec3.dot(offset, right) * pixels, y: height / 2 - vec3.dot(offset, up) * pixels, depth };
    };
  }

  /** As in a link. */
  toString() {
    const digits = clamp(4 - Math.floor(Math.log10(this.distance)), 0, 7);
    const [yaw, pitch] = [this.yaw.toFixed(4), this.pitch.toFixed(4)];
    return [...this.target.map((n) => n.toFixed(digits)), yaw, pitch, this.distance.toFixed(digits)].map(Number).join();
  }
}
