// A player's prediction against closed forms.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Prediction, headingOf } from "../../viewers/web/play/prediction.js";

const near = (actual, expected, within) =>
  assert.ok(Math.abs(actual - expected) <= within, `${actual} is not ${expected}`);
const state = (keys) => ({ position: [0, 1, 0], rotation: [0, 0, 0, 1], velocity: [0, 0, 0], grounded: true, ...keys });

function predicting(agent, body) {
  const prediction = new Prediction(agent);
  prediction.correct({ body: state(body), seconds: 10, seq: 0 }, 10.1);
  return prediction;
}

test("a walker answers input at once, within its acceleration", () => {
  for (const [max_accel, expected] of [
    [undefined, 4 * 0.2],
    [10, (10 * 0.2 ** 2) / 2],
  ]) {
    const prediction = predicting({ max_speed: 4, max_accel });
    prediction.send({ seq: 1, seconds: 10.1, wish: [0, 0, 4] });
    near(prediction.pose(10.3).position[2], expected, 0.04);
    near(headingOf(prediction.pose(10.3).rotation), Math.PI / 2, 1e-6);
  }
});

test("a car keeps to its turning circle", () => {
  const prediction = predicting({ move: "car", max_speed: 10, turn_radius: 4 }, { velocity: [10, 0, 0] });
  prediction.send({ seq: 1, seconds: 10, wish: [1, 1, 0] });
  const { position, rotation } = prediction.pose(10.4);
  near(Math.hypot(position[0], position[2] - 4), 4, 0.05);
  near(headingOf(rotation), (10 * 0.4) / 4, 1e-6);
});

test("a wrong guess is eased back to the server's word, with no jump", () => {
  const prediction = predicting({ max_speed: 4 });
  prediction.send({ seq: 1, seconds: 10.1, wish: [4, 0, 0] });
  const guessed = prediction.pose(10.3).position[0];
  // The input was applied, and a wall was in the way.
  prediction.correct({ body: state(), seconds: 10.2, seq: 1 }, 10.3);
  near(prediction.pose(10.3).position[0], guessed, 1e-9);
  near(prediction.pose(10.4).position[0], guessed / Math.E, 1e-9);
  near(prediction.pose(11.3).position[0], 0, 1e-3);
});

test("a teleport is not eased", () => {
  const prediction = predicting({ max_speed: 4 });
  prediction.correct({ body: state({ position: [30, 1, 0], teleported_at: 610 }), seconds: 10.2, seq: 0 }, 10.3);
  assert.equal(prediction.pose(10.3).position[0], 30);
});

test("a body stops when snapshots do", () => {
  const prediction = predicting({ max_speed: 4 }, { velocity: [4, 0, 0] });
  near(prediction.pose(60).position[0], 2, 1e-6);
});
