"""What the scenes are built from."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from random import Random
from typing import Any

Json = dict[str, Any]

CUBE = [0.5, 0.5, 0.5]


@dataclass
class Scene:
    bodies: list[Json]
    gravity: tuple[float, float, float] = (0, -9.81, 0)
    sleep: bool = False
    mesh: str = ""  # OBJ text, which becomes a static body before the others
    commands: list[Json] = field(default_factory=list)


def rounded(values: Iterable[float]) -> list[float]:
    return [round(v, 6) for v in values]


def centred(count: int, pitch: float) -> list[float]:
    return [(i - (count - 1) / 2) * pitch for i in range(count)]


def square_grid(count: int, pitch: float) -> list[tuple[float, float]]:
    offsets = centred(math.ceil(math.sqrt(count)), pitch)
    return [(x, z) for x in offsets for z in offsets][:count]


def random_rotation(rng: Random) -> list[float]:
    q = [rng.gauss(0, 1) for _ in range(4)]
    norm = math.sqrt(sum(c * c for c in q))
    return rounded(c / norm for c in q)


def slab(half: Iterable[float], position: Iterable[float], **material: float) -> Json:
    return {"box": rounded(half), "motion": "static", "position": rounded(position), **material}


def cube_or_sphere(index: int, position: Iterable[float], rng: Random, size: float = 1) -> Json:
    if index % 2:
        return {"sphere": round(size / 2, 6), "position": rounded(position)}
    return {"box": rounded([size / 2] * 3), "position": rounded(position), "rotation": random_rotation(rng)}


def walls(half: float, height: float, **material: float) -> list[Json]:
    """A floor whose top is y = 0 and four walls around the square of half-width `half`."""
    out, up = half + 1, height / 2
    return [slab([out + 1, 1, out + 1], [0, -1, 0], **material)] + [
        slab(size, position, **material)
        for side in (-out, out)
        for size, position in (([1, up, out + 1], [side, up, 0]), ([out + 1, up, 1], [0, up, side]))
    ]
