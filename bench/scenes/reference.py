"""The five scenes that the published figures are about. Changing one makes those figures incomparable."""

import math
from random import Random

from scenes.parts import CUBE, Json, Scene, centred, cube_or_sphere, rounded, slab, walls


def pyramid(scale: float, rng: Random) -> Scene:
    """2,870 cubes resting in a square pyramid of 20 layers."""
    layers = round(20 * scale ** (1 / 3))
    bodies = [slab([100, 1, 100], [0, -1, 0])]
    for layer in range(layers):
        offsets = centred(layers - layer, 1.1)
        bodies += [{"box": CUBE, "position": rounded([x, layer + 0.5, z])} for x in offsets for z in offsets]
    return Scene(bodies)


def pile(scale: float, rng: Random) -> Scene:
    """10,000 tumbled cubes and spheres dropped into a bin."""
    side, pitch = round(20 * math.sqrt(scale)), 1.9
    bodies = walls(side * pitch / 2, 60)
    offsets = centred(side, pitch)
    for layer in range(25):
        for i, x in enumerate(offsets):
            for k, z in enumerate(offsets):
                at = [x + rng.uniform(-0.05, 0.05), 1 + layer * pitch, z + rng.uniform(-0.05, 0.05)]
                bodies.append(cube_or_sphere(i + k + layer, at, rng))
    return Scene(bodies)


def gas(scale: float, rng: Random) -> Scene:
    """46,656 spinning cubes and spheres bouncing in a closed room without gravity."""
    side, pitch = round(36 * scale ** (1 / 3)), 2.8
    half, material = side * pitch / 2, {"friction": 0, "restitution": 0.9}
    bodies = [*walls(half, 2 * half, **material), slab([half + 2, 1, half + 2], [0, 2 * half + 1, 0], **material)]
    cells = [(i, j, k) for i in range(side) for j in range(side) for k in range(side)]
    rng.shuffle(cells)
    for index, cell in enumerate(cells):
        x, y, z = ((c + 0.5) * pitch + rng.uniform(-0.5, 0.5) for c in cell)
        body = cube_or_sphere(index, [x - half, y, z - half], rng)
        body["velocity"] = rounded(rng.uniform(-3, 3) for _ in range(3))
        body["angular_velocity"] = rounded(rng.uniform(-1, 1) for _ in range(3))
        bodies.append({**body, **material})
    return Scene(bodies, gravity=(0, 0, 0))


def walker(x: float, z: float, goal_x: float, goal_z: float) -> Json:
    steer = [{"do": "arrive", "target": rounded([goal_x, 0.5, goal_z])}, {"do": "avoid"}]
    return {"sphere": 0.5, "position": rounded([x, 0.5, z]), "agent": {"max_speed": 2, "steer": steer}}


def circle(scale: float, rng: Random) -> Scene:
    """1,000 walkers on a circle, each bound for the opposite point."""
    count = round(1000 * scale)
    radius = count * 1.5 / math.tau
    bodies = []
    for i in range(count):
        x, z = radius * math.cos(math.tau * i / count), radius * math.sin(math.tau * i / count)
        bodies.append(walker(x + rng.uniform(-0.1, 0.1), z + rng.uniform(-0.1, 0.1), -x, -z))
    return Scene(bodies, gravity=(0, 0, 0))


def plaza(scale: float, rng: Random) -> Scene:
    """99,856 walkers, one to 6.25 square metres; each block of 16 x 16 swaps places at random."""
    side, pitch = round(316 * math.sqrt(scale)), 2.5
    pairs: list[tuple[tuple[float, float], tuple[float, float]]] = []
    for bi in range(0, side, 16):
        for bk in range(0, side, 16):
            spots = [
                ((i - side / 2) * pitch + rng.uniform(-0.5, 0.5), (k - side / 2) * pitch + rng.uniform(-0.5, 0.5))
                for i in range(bi, min(bi + 16, side))
                for k in range(bk, min(bk + 16, side))
            ]
            pairs += zip(spots, rng.sample(spots, len(spots)), strict=True)
    rng.shuffle(pairs)
    return Scene([walker(*start, *goal) for start, goal in pairs], gravity=(0, 0, 0))


MAKERS = (pyramid, pile, gas, circle, plaza)
