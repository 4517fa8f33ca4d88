"""Scenes as a game would have them: a match on a mesh, a large level, and a pile that may sleep."""

import math
from operator import itemgetter
from random import Random

from scenes.parts import Json, Scene, centred, random_rotation, rounded, square_grid
from scenes.reference import pile

DENSITY = 1000
GAME_TICKS = 1800
KICK_EVERY_TICKS = 60
RIM_WIDTH, RIM_HEIGHT = 4, 8
DAMPING = [0.1, 1]  # without it, round things roll and spin for ever, and keep their islands awake


def height_at(x: float, z: float, half: float) -> float:
    """Low hills, inside a steep rim that keeps everything in."""
    up_the_rim = max(0, max(abs(x), abs(z)) - (half - RIM_WIDTH)) / RIM_WIDTH
    return 0.6 * math.sin(x / 4) * math.cos(z / 5) + RIM_HEIGHT * up_the_rim


def terrain(cells: int) -> str:
    """An OBJ file of `cells` by `cells` square metres, each two triangles that face up."""
    side = cells + 1
    offsets = centred(side, 1)
    lines = [f"v {x} {height_at(x, z, cells / 2):.4f} {z}\n" for z in offsets for x in offsets]
    for corner in (row * side + column + 1 for row in range(cells) for column in range(cells)):
        lines.append(f"f {corner} {corner + side} {corner + 1}\nf {corner + 1} {corner + side} {corner + side + 1}\n")
    return "".join(lines)


def random_shape(rng: Random) -> tuple[Json, float]:
    """A sphere, box or capsule from 0.3 to 2 m across, and its volume."""
    x, y, z = rounded(rng.uniform(0.15, 0.75) for _ in range(3))
    radius = min(x, 0.25)
    shapes: list[tuple[Json, float]] = [
        ({"sphere": x}, 4 / 3 * math.pi * x**3),
        ({"box": [x, y, z]}, 8 * x * y * z),
        ({"capsule": [radius, y]}, math.pi * radius**2 * (2 * y + 4 / 3 * radius)),
    ]
    return rng.choice(shapes)


def kicks(body_id: int, mass: float, rng: Random) -> list[Json]:
    """Once a second, 3 m/s sideways and 2 m/s up."""
    commands = []
    for tick in range(rng.randint(1, KICK_EVERY_TICKS), GAME_TICKS + 1, KICK_EVERY_TICKS):
        heading = rng.uniform(0, math.tau)
        impulse = rounded(mass * speed for speed in (3 * math.cos(heading), 2, 3 * math.sin(heading)))
        commands.append({"tick": tick, "do": "impulse", "body": body_id, "impulse": impulse})
    return commands


def game(scale: float, rng: Random) -> Scene:
    """300 spheres, boxes and capsules of mixed sizes on a mesh; a third are kicked each second, the rest may sleep."""
    cells = round(56 * math.sqrt(scale)) + 2 * RIM_WIDTH
    scene = Scene([], sleep=True, mesh=terrain(cells))
    for index, (x, z) in enumerate(square_grid(round(300 * scale), 2.8)):
        shape, volume = random_shape(rng)
        pose = {"position": rounded([x, height_at(x, z, cells / 2) + 1.5, z]), "rotation": random_rotation(rng)}
        scene.bodies.append({**shape, **pose, "damping": DAMPING})
        if index % 3 == 0:
            scene.commands += kicks(index + 2, DENSITY * volume, rng)  # ids start at 1, with the mesh
    scene.commands.sort(key=itemgetter("tick"))
    return scene


def level(scale: float, rng: Random) -> Scene:
    """1,002,528 triangles, and nothing on them."""
    return Scene([], mesh=terrain(round(708 * math.sqrt(scale))))


def drowsy(scale: float, rng: Random) -> Scene:
    """The pile with sleep on."""
    return Scene(pile(scale, rng).bodies, sleep=True)


MAKERS = (game, level, drowsy)
