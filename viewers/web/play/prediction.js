// Guesses where a player's own body is by now, from its last exact state and the input not yet applied.
// It knows nothing of other bodies: each snapshot corrects it, and the correction is eased in.
import { quat } from "gl-matrix";
import { clamp, wrapAngle } from "../view/camera.js";

/** @import {Agent, ExactBody} from "orrery-client" */

/**
 * A wish is a walker's or a flier's velocity, or a car's steer, throttle and brake.
 * @typedef {{seq: number, seconds: number, wish: number[]}} Input `seconds` is when the server should have it
 * @typedef {{position: number[], velocity: number[], heading: number}} Motion
 */

const STEP_SECONDS = 1 / 120;
/** A guess goes no further than this beyond a snapshot, so that a body stops when the server does. */
const HORIZON_SECONDS = 0.5;
const EASING_SECONDS = 0.1;
/** The engine's defaults. */
const [CAR_ACCEL, CAR_BRAKE, TURN_RADIUS, TURN_RATE] = [5, 12, 5, 12];

/** The angle of a body's front, +X, about Y: from +X towards +Z. @param {number[]} rotation */
export const headingOf = ([x, y, z, w]) => Math.atan2(2 * (x * z - w * y), 1 - 2 * (y * y + z * z));

/** @type {(motion: Motion, wish: number[], agent: Agent, seconds: number) => void} */
function walk(motion, wish, { move, max_accel }, seconds) {
  const change = wish.map((n, axis) => (axis === 1 && move !== "fly" ? 0 : n - motion.velocity[axis]));
  const share = Math.min(1, ((max_accel || Infinity) * seconds) / (Math.hypot(...change) || 1));
  motion.velocity = motion.velocity.map((n, axis) => n + change[axis] * share);
  if (wish[0] === 0 && wish[2] === 0) return;
  const turn = wrapAngle(Math.atan2(wish[2], wish[0]) - motion.heading);
  motion.heading += clamp(turn, -TURN_RATE * seconds, TURN_RATE * seconds);
}

/** @type {(motion: Motion, wish: number[], agent: Agent, seconds: number) => void} */
function drive(motion, [steer, throttle, brake], agent, seconds) {
  const { max_speed = 0, max_accel = CAR_ACCEL, max_brake = CAR_BRAKE, turn_radius = TURN_RADIUS } = agent;
  const [x, y, z] = motion.velocity;
  const before = x * Math.cos(motion.heading) + z * Math.sin(motion.heading);
  const gain = (throttle * max_accel - brake * (before > 0 ? max_brake : max_accel)) * seconds;
  const speed = clamp(before + gain, Math.min(before, -max_speed / 2), Math.max(before, max_speed));
  motion.heading += ((steer * speed) / turn_radius) * seconds;
  motion.velocity = [speed * Math.cos(motion.heading), y, speed * Math.sin(motion.heading)];
}

export class Prediction {
  /** @type {Input[]} */
  #inputs = [];
  /** @type {{body: ExactBody, seconds: number, seq: number} | null} */
  #known = null;
  /** The height at which it last stood, below which a fall is not guessed. */
  #floor = -Infinity;
  /** How much of the stick's steering reached the car: a game's rules may soften it. */
  #steering = 1;
  #error = { position: [0, 0, 0], heading: 0, seconds: 0 };
  #agent;

  /** @param {Agent} agent */
  constructor(agent) {
    this.#agent = agent;
  }

  /** @param {Input} input */
  send(input) {
    this.#inputs.push(input);
  }

  /**
   * Takes the server's word, without a jump in what `pose` gives, unless the body was teleported.
   * @param {{body: ExactBody, seconds: number, seq: number}} known at the match's time, with the last `seq` applied
   * @param {number} nowSeconds
   */
  correct(known, nowSeconds) {
    const isSmooth = this.#known !== null && this.#known.body.teleported_at === known.body.teleported_at;
    const before = isSmooth ? this.#eased(nowSeconds) : null;
    this.#known = known;
    this.#inputs = this.#inputs.filter((_, index, all) => !(all[index + 1]?.seq <= known.seq));
    const [applied] = this.#inputs;
    if (known.body.controls?.[0] && applied?.seq <= known.seq && applied.wish[0]) {
      this.#steering = clamp(known.body.controls[0] / applied.wish[0], 0, 1);
    }
    if (known.body.grounded || known.body.position[1] < this.#floor) {
      this.#floor = known.body.grounded && known.body.velocity[1] > -0.01 ? known.body.position[1] : -Infinity;
    }
    const after = this.#guess(nowSeconds);
    const position = after.position.map((n, axis) => (before ? before.position[axis] - n : 0));
    this.#error = { position, heading: before ? wrapAngle(before.heading - after.heading) : 0, seconds: nowSeconds };
  }

  /** @param {number} nowSeconds the match's time at which an input that was sent now would be applied */
  pose(nowSeconds) {
    if (!this.#known) return null;
    const { position, heading } = this.#eased(nowSeconds);
    const { rotation } = this.#known.body;
    const turn = quat.setAxisAngle([0, 0, 0, 1], [0, 1, 0], headingOf(rotation) - heading);
    return { position, rotation: quat.multiply(turn, turn, rotation) };
  }

  /** @param {number} nowSeconds */
  #eased(nowSeconds) {
    const { position, heading } = this.#guess(nowSeconds);
    const left = Math.exp(-Math.max(0, nowSeconds - this.#error.seconds) / EASING_SECONDS);
    return {
      position: position.map((n, axis) => n + this.#error.position[axis] * left),
      heading: heading + this.#error.heading * left,
    };
  }

  /** @param {number} nowSeconds */
  #guess(nowSeconds) {
    const { body, seconds: start, seq } = /** @type {{body: ExactBody, seconds: number, seq: number}} */ (this.#known);
    const isCar = this.#agent.move === "car";
    const motion = { position: body.position, velocity: body.velocity, heading: headingOf(body.rotation) };
    const end = Math.min(nowSeconds, start + HORIZON_SECONDS);
    for (let time = start; time < end; time += STEP_SECONDS) {
      const seconds = Math.min(STEP_SECONDS, end - time);
      const input = this.#inputs.findLast((each) => each.seq <= seq || each.seconds <= time + seconds);
      // What the server has applied already shows in the velocities, along with any wall in the way.
      const wish = input && input.seq > seq ? input.wish : null;
      if (isCar && body.grounded !== false) {
        const [steer, ...pedals] = wish ?? [0, 0, 0];
        drive(motion, [wish ? steer * this.#steering : (body.controls?.[0] ?? 0), ...pedals], this.#agent, seconds);
      } else if (!isCar && wish) walk(motion, wish, this.#agent, seconds);
      motion.position = motion.position.map((n, axis) => n + motion.velocity[axis] * seconds);
    }
    return { ...motion, position: motion.position.map((n, axis) => (axis === 1 ? Math.max(n, this.#floor) : n)) };
  }
}
