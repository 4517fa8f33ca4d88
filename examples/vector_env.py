#!/usr/bin/python3
"""Many lock-step matches as one Gymnasium-shaped vector environment. Usage: vector_env.py [HOST:PORT].

In each, a walker must cross a field of boulders to a goal. It has lists where Gymnasium has arrays, so that it needs
only the client in proto/python: subclass gymnasium.vector.VectorEnv, and add the spaces, to train on it.
"""

import math
import random
import sys
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass

from orrery import Client, Map, RefusedError

MAX_SPEED, RAYS, RANGE = 3.0, 16, 4.0
TICKS_PER_STEP, MAX_STEPS, GOAL_RADIUS = 6, 200, 0.5
SENSES: Map = {
    "bodies": ["learner"],
    "queries": [{"from": "learner", "fan": {"rays": RAYS, "range": RANGE, "direction": [1, 0, 0]}}],
}


@dataclass
class Episode:
    goal: tuple[float, float]
    distance: float = math.inf
    steps: int = 0
    over: bool = False


class BoulderField:
    """An observation is the way to the goal, the walker's velocity and its heading, each as (x, z), and then the
    distance along each ray. An action is a velocity (x, z), as a share of the top speed. The reward is the
    ground gained.

    As is Gymnasium's default, a match that is over is reset by the next step, which ignores its action.
    """

    def __init__(self, num_envs: int = 64, address: str = "127.0.0.1:7700") -> None:
        self.num_envs = num_envs
        self._client = Client(address, role="admin", lobby=True)
        self._random = random.Random()
        self._episodes: dict[str, Episode] = {}
        prefix = uuid.uuid4().hex[:8]
        self._matches = [f"{prefix}-{index}" for index in range(num_envs)]
        self._wait(
            [self._client.queue("create", match=name, scene="potential", lockstep=True) for name in self._matches]
        )

    def reset(self, *, seed: int | None = None, options: Map | None = None) -> tuple[list[list[float]], Map]:
        if seed is not None:
            self._random.seed(seed)
        answers = self._wait([seq for match in self._matches for seq in self._begin(match)])[1::2]
        return [self._observe(*each)[0] for each in zip(self._matches, answers, strict=True)], {}

    def step(
        self, actions: Sequence[Sequence[float]]
    ) -> tuple[list[list[float]], list[float], list[bool], list[bool], Map]:
        # Every request is queued before any is waited for, so the whole batch takes one round trip.
        requests = [
            self._begin(match) if self._episodes[match].over else [self._act(match, action)]
            for match, action in zip(self._matches, actions, strict=True)
        ]
        results = [
            self._observe(match, self._wait(seqs)[-1]) for match, seqs in zip(self._matches, requests, strict=True)
        ]
        observations, rewards, terminations, truncations = (list(column) for column in zip(*results, strict=True))
        return observations, rewards, terminations, truncations, {}

    def close(self) -> None:
        with self._client:
            self._wait([self._client.queue("end", match=match) for match in self._matches])

    def _wait(self, seqs: list[int]) -> list[Map]:
        return [self._client.wait(seq) for seq in seqs]

    def _begin(self, match: str) -> list[int]:
        self._episodes[match] = Episode(goal=(self._random.uniform(17, 23), self._random.uniform(-20, -18)))
        position = [1.5, 0.25, self._random.uniform(-18, -10)]
        learner = {"name": "learner", "sphere": 0.25, "position": position, "agent": {"max_speed": MAX_SPEED}}
        commands = [{"do": "remove", "body": "crosser"}, {"do": "spawn", "def": learner}]
        return [
            self._client.queue("reset", match=match, seed=self._random.getrandbits(32), bodies=[]),
            self._client.queue("step", match=match, ticks=1, commands=commands, **SENSES),
        ]

    def _act(self, match: str, action: Sequence[float]) -> int:
        x, z = (float(share) * MAX_SPEED / max(1, math.hypot(*action)) for share in action)
        steer = {"do": "steer", "body": "learner", "steer": [{"do": "velocity", "velocity": [x, 0, z]}]}
        self._episodes[match].steps += 1
        return self._client.queue("step", match=match, ticks=TICKS_PER_STEP, commands=[steer], **SENSES)

    def _observe(self, match: str, answer: Map) -> tuple[list[float], float, bool, bool]:
        episode, (body,) = self._episodes[match], answer["snapshot"]["bodies"]
        way = [goal - at for goal, at in zip(episode.goal, body["position"][::2], strict=True)]
        before, episode.distance = episode.distance, math.hypot(*way)
        arrived, late = episode.distance < GOAL_RADIUS, episode.steps >= MAX_STEPS
        episode.over = arrived or late
        _, y, _, w = body["rotation"]
        observation = [*way, *body["velocity"][::2], 1 - 2 * y * y, -2 * y * w, *answer["results"][0]["distances"]]
        return observation, before - episode.distance if episode.steps else 0, arrived, late and not arrived


def head_for_goal(observation: Sequence[float]) -> tuple[float, float]:
    """A policy to start from, which ignores the rays."""
    return observation[0], observation[1]


def main() -> None:
    env = BoulderField(address=sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:7700")
    try:
        observations, _ = env.reset(seed=1)
        arrivals, start = 0, time.perf_counter()
        for _ in range(MAX_STEPS):
            observations, _, terminations, _, _ = env.step([head_for_goal(each) for each in observations])
            arrivals += sum(terminations)
        rate = MAX_STEPS * env.num_envs / (time.perf_counter() - start)
        print(f"{arrivals} walkers arrived in {env.num_envs} matches, at {rate:,.0f} steps a second")
    finally:
        env.close()


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, RefusedError) as error:
        sys.exit(f"{error}; is `orrery serve` running there?")
