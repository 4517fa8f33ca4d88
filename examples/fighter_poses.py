"""Writes the poses of the built-in game `fighter`, in the form that 3ds Max exports.

It stands in for an artist. A pose says where the hips, hands and feet are; elbows and knees follow from those.
The fighter faces +X with its right side to +Z, and the unit is the centimetre.

usage: fighter_poses.py FOLDER
"""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

Vector = tuple[float, ...]
Axes = tuple[Vector, Vector, Vector]
Box = tuple[str, Vector, Vector, Axes]  # its name, half extents, centre and axes


def add(a: Vector, b: Vector, factor: float = 1) -> Vector:
    return tuple(x + y * factor for x, y in zip(a, b, strict=True))


def dot(a: Vector, b: Vector) -> float:
    return sum(x * y for x, y in zip(a, b, strict=True))


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def unit(a: Vector) -> Vector:
    return tuple(x / math.sqrt(dot(a, a)) for x in a)


def place(origin: Vector, axes: Axes, offset: Vector) -> Vector:
    for axis, distance in zip(axes, offset, strict=True):
        origin = add(origin, axis, distance)
    return origin


def posture(lean: float, twist: float) -> Axes:
    """Forward, up and right, for so many degrees of leaning forward and of turning to the right."""
    lean, twist = math.radians(lean), math.radians(twist)
    up, ahead = (math.sin(lean), math.cos(lean), 0.0), (math.cos(lean), -math.sin(lean), 0.0)
    forward = add((0, 0, math.sin(twist)), ahead, math.cos(twist))
    return forward, up, cross(forward, up)


@dataclass(frozen=True)
class Pose:
    hips: Vector = (0, 88, 0)
    lean: float = 6
    twist: float = 25
    nod: float = 0
    hands: tuple[Vector, Vector] = ((30, 117, -15), (16, 116, 13))  # the left wrist and the right
    feet: tuple[Vector, Vector] = ((22, 8, -13), (-26, 8, 14))  # the ankles
    knees: Vector = (1, 0.3, 0)  # the way that they point


def limb(start: Vector, end: Vector, length: float, bend: Vector) -> Iterator[tuple[Vector, Axes]]:
    """The start and axes of two bones of one length, which reach for `end`. A bone lies along its first axis."""
    line = unit(add(end, start, -1))
    half = min(math.dist(start, end) / 2, length)
    out = unit(add(bend, line, -dot(bend, line)))
    hinge = cross(line, out)
    for side in (1, -1):
        along = unit(add(add((0, 0, 0), line, half), out, side * math.sqrt(length**2 - half**2)))
        yield start, (along, cross(hinge, along), hinge)
        start = add(start, along, length)


def trunk(pose: Pose) -> Iterator[Box]:
    low, middle, high = (posture(pose.lean * share, pose.twist * share) for share in (0.6, 0.8, 1))
    yield "pelvis", (11, 9, 16), place(pose.hips, low, (0, 1, 0)), low
    yield "belt", (11.6, 2.2, 16.6), place(pose.hips, low, (0, 10, 0)), low
    yield "belly", (10, 10, 14.5), place(pose.hips, middle, (0, 19, 0)), middle
    yield "chest", (12, 13, 19), place(pose.hips, high, (0, 39, 0)), high
    nape, face = place(pose.hips, high, (0, 52, 0)), posture(pose.lean + pose.nod, 0)
    yield "neck", (5, 5, 5), place(nape, face, (0, 2, 0)), face
    yield "head", (10.5, 12, 9.5), place(nape, face, (1, 17, 0)), face
    yield "hair", (10.5, 3, 10), place(nape, face, (0, 28, 0)), face
    yield "mask", (11, 2.2, 10), place(nape, face, (1.2, 20, 0)), face


def arm(pose: Pose, side: str, sign: int) -> Iterator[Box]:
    chest = posture(pose.lean, pose.twist)
    shoulder = place(pose.hips, chest, (0, 46, 23 * sign))
    upper, lower = limb(shoulder, pose.hands[sign > 0], 29, (-0.4, -1, 0.45 * sign))
    yield f"{side} upper arm", (17, 6, 6), place(*upper, (12.5, 0, 0)), upper[1]
    yield f"{side} forearm", (15, 5, 5), place(*lower, (13.5, 0, 0)), lower[1]
    yield f"{side} hand", (8, 7, 7), place(*lower, (33, 0, 0)), lower[1]


def leg(pose: Pose, side: str, sign: int) -> Iterator[Box]:
    hip = place(pose.hips, posture(pose.lean * 0.6, pose.twist * 0.6), (0, -3, 9 * sign))
    upper, lower = limb(hip, pose.feet[sign > 0], 43, pose.knees)
    yield f"{side} thigh", (23, 8.5, 8), place(*upper, (21.5, 0, 0)), upper[1]
    yield f"{side} calf", (22, 6.5, 6.5), place(*lower, (20.5, 0, 0)), lower[1]
    ankle, (shin, front, _) = place(*lower, (43, 0, 0)), lower[1]
    # A foot is flat on the ground, and else points along its leg.
    toes = unit(add(shin, front)) if ankle[1] > 22 else (1, 0, 0)
    instep = unit(cross((0, 0, 1), toes))
    axes = toes, instep, cross(toes, instep)
    yield f"{side} foot", (13, 4, 5.5), place(ankle, axes, (6, -4, 0)), axes


def export(pose: Pose) -> str:
    boxes = [*trunk(pose)]
    for side, sign in (("l", -1), ("r", 1)):
        boxes += [*arm(pose, side, sign), *leg(pose, side, sign)]
    lines = []
    for name, half_extents, centre, axes in boxes:
        lines += [name, *(",".join(f"{round(x, 3) + 0:g}" for x in v) for v in (half_extents, centre, *axes))]
    return "".join(f'"{line}"\n' for line in lines)


FRONT_FOOT, BACK_FOOT = Pose().feet
KICKING = Pose((8, 90, 0), -14, -10, 12, ((26, 126, -22), (-4, 112, 30)), (FRONT_FOOT, (26, 52, 10)))
CROUCHING = Pose((10, 68, 0), 4, -5, 0, ((38, 102, -16), (10, 92, 26)), (FRONT_FOOT, (14, 20, 22)))
LYING = Pose((-52, 14, 0), -90, 0, 4, ((-145, 16, -56), (-52, 16, 58)), ((26, 14, -20), (14, 14, 16)), (0, 1, 0))
POSES = {
    "stance": Pose(),
    "bob": Pose((1, 84, 0), 8, hands=((31, 112, -15), (17, 111, 13))),
    "step1": Pose((2, 89, 0), feet=((26, 17, -13), (-22, 8, 14))),
    "step2": Pose((0, 84, 0), feet=((32, 8, -13), (-34, 8, 14))),
    "step3": Pose((0, 90, 0), feet=((18, 8, -13), (-20, 17, 14))),
    "punch1": Pose((5, 87, 0), 9, 0, hands=((28, 117, -17), (34, 148, 13))),
    "punch2": Pose((13, 86, 0), 14, -38, -8, ((26, 120, -18), (92, 153, 0))),
    "kick1": KICKING,
    "kick2": replace(KICKING, hips=(14, 91, 0), lean=-24, nod=20, feet=(FRONT_FOOT, (62, 84, 8))),
    "kick3": replace(KICKING, hips=(20, 92, 0), lean=-36, twist=-30, nod=30, feet=(FRONT_FOOT, (104, 112, 2))),
    "sweep1": CROUCHING,
    "sweep2": replace(CROUCHING, hips=(14, 54, 0), lean=-16, twist=-30, nod=16, feet=(FRONT_FOOT, (96, 26, 0))),
    "block": Pose((-4, 83, 0), 10, 5, 14, ((28, 147, -6), (28, 147, 6))),
    "reel": Pose((-8, 86, 0), -20, 10, -20, ((12, 112, -36), (-4, 104, 38))),
    "fall1": Pose((-24, 72, 0), -42, 0, -16, ((-20, 128, -52), (-26, 116, 54)), ((30, 20, -15), (-6, 8, 14))),
    "fall2": replace(LYING, hips=(-42, 38, 0), lean=-68, hands=((-70, 86, -56), (-54, 76, 56))),
    "down": LYING,
    "cheer1": Pose((0, 88, 0), 0, 40, -8, ((24, 160, -32), (-14, 160, 36))),
    "cheer2": Pose((0, 92, 0), -3, 40, -16, ((20, 192, -26), (-16, 192, 28))),
}

if __name__ == "__main__":
    for pose_name, posed in POSES.items():
        Path(sys.argv[1], f"{pose_name}.txt").write_text(export(posed))
