"""Worlds that defeat a broad phase or a solver which expects bodies of one size, spread evenly."""

import math
from random import Random

from scenes.parts import CUBE, Scene, centred, cube_or_sphere, rounded, slab, square_grid
from scenes.reference import pile


def sizes(scale: float, rng: Random) -> Scene:
    """10,000 bodies from 100 m to 1 cm, the nth 100/n m across; the small ones fall in a heap on the largest."""
    count = round(10000 * scale)
    bodies = [slab([1000, 1, 1000], [0, -1, 0]), {"box": [50, 50, 50], "position": [0, 50, 0]}]
    free_x, free_y = 50.0, 100.0
    for octave in range(1, count.bit_length()):
        ranks = range(2**octave, min(2 ** (octave + 1), count + 1))
        pitch = 1.8 * 100 / ranks[0]
        width = math.ceil(math.sqrt(len(ranks))) * pitch
        if width > 30:
            centre_x, y, free_x = free_x + width / 2, pitch / 2, free_x + width
        else:
            centre_x, y, free_y = 0, free_y + pitch / 2, free_y + pitch
        for rank, (x, z) in zip(ranks, square_grid(len(ranks), pitch), strict=True):
            bodies.append(cube_or_sphere(rank, [centre_x + x, y, z], rng, size=100 / rank))
    return Scene(bodies)


def clusters(scale: float, rng: Random) -> Scene:
    """Two piles of 4,900 bodies, 50 km apart."""
    near, far = pile(scale / 2, rng).bodies, pile(scale / 2, rng).bodies
    for body in far:
        x, y, z = body["position"]
        body["position"] = rounded([x + 40000, y, z + 30000])
    return Scene(near + far)


def line(scale: float, rng: Random) -> Scene:
    """10,000 cubes and spheres that touch in a row 10 km long."""
    count = round(10000 * scale)
    bodies = [slab([count / 2 + 10, 1, 10], [0, -1, 0])]
    for index, x in enumerate(centred(count, 1)):
        at = [x, 0.5, 0]
        bodies.append({"sphere": 0.5, "position": at} if index % 2 else {"box": CUBE, "position": at})
    return Scene(bodies)


def platform(scale: float, rng: Random) -> Scene:
    """One dynamic platform that carries 2,000 cubes."""
    spots = square_grid(round(2000 * scale), 1.2)
    half = 1 - spots[0][0]
    bodies = [slab([100, 1, 100], [0, -1, 0]), {"box": rounded([half, 0.5, half]), "position": [0, 0.5, 0]}]
    return Scene(bodies + [{"box": CUBE, "position": rounded([x, 1.5, z])} for x, z in spots])


def spot(scale: float, rng: Random) -> Scene:
    """2,000 cubes and spheres that all start at one point."""
    bodies = [cube_or_sphere(index, [0, 1, 0], rng) for index in range(round(2000 * scale))]
    return Scene([slab([1000, 1, 1000], [0, -1, 0]), *bodies])


MAKERS = (sizes, clusters, line, platform, spot)
