"""Decoding `packed` snapshots, in whole numbers and in the order of proto/packed.md."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import msgpack

Map = dict[str, Any]

UNITS_PER_METRE = 16384
MAX_ID = 2**53
MAX_ROWS = 2**23
MAX_UPDATES_OF_BLOCK = 256
DROP, KEY, DELTA = range(3)
BEND, COAST, AIM, STOP = range(4)  # by the zeros that each starts with
PART, POSITION, ROTATION, DEF, VELOCITY, SPIN, ASLEEP, FALLING, DETAILS, TELEPORT, REMOVE = (1 << n for n in range(11))


class MalformedError(ValueError):
    """The server sent something that the specification does not allow."""


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise MalformedError(f"an update of a packed snapshot {fault}")


def _wrap(value: int, bits: int = 32) -> int:
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


def _signed(code: int) -> int:
    return code >> 1 ^ -(code & 1)


class _Bytes:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def left(self) -> int:
        return len(self.data) - self.at

    def uint(self, least: int = 0, most: int = MAX_ID) -> int:
        value = 0
        for index, byte in enumerate(self.data[self.at : self.at + 8]):
            value |= (byte & 0x7F) << 7 * index
            if byte < 0x80:
                self.at += index + 1
                _require(least <= value <= most, "has a number out of its range")
                return value
        raise MalformedError("an update of a packed snapshot is cut short")

    def ints(self, count: int) -> list[int]:
        return [_signed(self.uint(0, 2**32 - 1)) for _ in range(count)]

    def run(self) -> bytes:
        size = self.uint()
        _require(size <= self.left(), "is cut short")
        self.at += size
        return self.data[self.at - size : self.at]

    def map(self) -> Map:
        data = self.run()
        try:
            value = msgpack.unpackb(data) if data else {}
        except (ValueError, TypeError):
            value = None
        _require(isinstance(value, dict), "has a definition or details that are no map")
        return dict(value)


class _Bits:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, count: int) -> int:
        first, shift = divmod(self.at, 8)
        self.at += count
        _require(self.at <= 8 * len(self.data), "is cut short")
        return int.from_bytes(self.data[first : first + 5], "little") >> shift & (1 << count) - 1

    def zeros(self, most: int) -> int:
        """Reads up to a one, or `most` zeros."""
        return next((count for count in range(most) if self.take(1)), most)

    def skip(self) -> int:
        zeros = self.zeros(25)
        _require(zeros <= 24, "has a number out of its range")
        return (1 << zeros) + self.take(zeros) - 1

    def triple(self) -> list[int]:
        width = self.take(3)
        width += self.take(5) if width == 7 else 0
        _require(width <= 32, "has a number out of its range")
        return [_signed(self.take(width)) for _ in range(3)]


@dataclass
class Row:
    """A body or a bone, in the specification's units."""

    position: list[int] = field(default_factory=lambda: [0, 0, 0])
    rotation: list[int] = field(default_factory=lambda: [0, 0, 0, 32768])
    velocity: list[int] = field(default_factory=lambda: [0, 0, 0])
    spin: list[int] = field(default_factory=lambda: [0, 0, 0])
    falling: bool = False
    asleep: bool = False
    definition: int = 0
    details: Map = field(default_factory=dict)
    teleported_at: int = 0

    def pose(self) -> Map:
        length = math.hypot(*self.rotation)
        return {
            "position": [units / UNITS_PER_METRE for units in self.position],
            "rotation": [units / length for units in self.rotation],
        }


def _correct(mode: int, rate: list[int], step: int, bits: _Bits) -> tuple[list[int], list[int]]:
    """This step's travel, and the rate after it."""
    if mode == COAST:
        return rate, rate
    if mode == STOP:
        rate = [0, 0, 0]
    travel = [_wrap(old + r * step) for old, r in zip(rate, bits.triple(), strict=True)]
    if mode == AIM:
        rate = [_wrap(old + s) for old, s in zip(rate, bits.triple(), strict=True)]
    return travel, travel if mode == BEND else rate


def _turned(rotation: list[int], turn: list[int]) -> list[int]:
    a, b, c = (_wrap(value, 18) for value in turn)
    x, y, z, w = rotation
    m = a * a + b * b + c * c
    if m == 0:
        return rotation
    e, d = 2**32 - m, 2**31 + m + 2 * (x * x + y * y + z * z + w * w)
    products = (
        e * x + 2**17 * (a * w + b * z - c * y),
        e * y + 2**17 * (b * w + c * x - a * z),
        e * z + 2**17 * (c * w + a * y - b * x),
        e * w - 2**17 * (a * x + b * y + c * z),
    )
    return [(2 * t + d) // (2 * d) for t in products]


def _rescaled(rate: list[int], old_span: int, span: int) -> list[int]:
    return [_wrap(abs(value) * span // old_span * (1 if value > 0 else -1)) for value in rate]


@dataclass
class Block:
    move_step: int
    turn_step: int
    span: int
    defs: list[Map] = field(default_factory=list)
    rows: dict[tuple[int, int], Row] = field(default_factory=dict)  # by id and part, in order

    def step(self, update: _Bytes) -> None:
        span, fall, count = update.uint(1, 65535), update.ints(3), update.uint()
        bits = _Bits(update.run())
        corrected = bits.skip() if count else -1
        for index, row in enumerate(self.rows.values()):
            if span != self.span:
                row.velocity, row.spin = _rescaled(row.velocity, self.span, span), _rescaled(row.spin, self.span, span)
            if row.falling:
                row.velocity = [_wrap(old + more) for old, more in zip(row.velocity, fall, strict=True)]
            mode = bits.zeros(3) if index == corrected else COAST
            move, row.velocity = _correct(mode, row.velocity, self.move_step, bits)
            if mode != COAST:
                row.falling = mode == AIM and bits.take(1) == 1
            mode = bits.zeros(3) if index == corrected else COAST
            turn, row.spin = _correct(mode, row.spin, self.turn_step, bits)
            row.position = [_wrap(old + more) for old, more in zip(row.position, move, strict=True)]
            row.rotation = _turned(row.rotation, turn)
            if index == corrected and (count := count - 1):
                corrected += 1 + bits.skip()
        _require(count == 0, "corrects a row past the last")
        self.span = span

    def edit(self, update: _Bytes) -> None:
        for _ in range(update.uint()):
            index = update.uint(0, len(self.defs))
            self.defs[index : index + 1] = [update.map()]
        key = (0, 0)
        while update.left():
            body, flags = key[0] + update.uint(0, MAX_ID - key[0]), update.uint(0, REMOVE | PART)
            last, key = key, (body, update.uint(1, 65535) if flags & PART else 0)
            _require(body > 0 and key > last, "has edits out of order")
            if flags & REMOVE:
                _require(self.rows.pop(key, None) is not None, "removes a row that is not there")
                continue
            row = self.rows.setdefault(key, Row())
            _edit_row(row, flags, update)
            _require(key[1] > 0 or row.definition < len(self.defs), "has a body with no definition")
        self.rows = dict(sorted(self.rows.items()))


def _edit_row(row: Row, flags: int, update: _Bytes) -> None:
    if flags & POSITION:
        row.position = update.ints(3)
    if flags & ROTATION:
        row.rotation = update.ints(4)
        _require(2**29 <= sum(value * value for value in row.rotation) <= 2**31, "has a rotation of the wrong length")
    if flags & DEF:
        row.definition = update.uint(0, 2**32 - 1)
    if flags & VELOCITY:
        row.velocity = update.ints(3)
    if flags & SPIN:
        row.spin = update.ints(3)
    row.asleep, row.falling = bool(flags & ASLEEP), bool(flags & FALLING)
    if flags & DETAILS:
        row.details = update.map()
    if flags & TELEPORT:
        row.teleported_at = update.uint()


def _event(event: Map | list[Any]) -> Map:
    if isinstance(event, dict):
        return event
    tick, a, b, *rest = event
    if not rest:
        return {"tick": tick, "event": "contact_end", "a": a, "b": b}
    point, normal = [mm / 1000 for mm in rest[:3]], [value / 127 for value in rest[3:6]]
    return {
        "tick": tick,
        "event": "contact_begin",
        "a": a,
        "b": b,
        "point": point,
        "normal": normal,
        "impulse": rest[6],
    }


class Decoder:
    """Turns one client's packed snapshots, in order, into the shape of plain ones.

    A body has `id`, `position`, `rotation` and `def`, and, where it has them, `name`, `props`, `state`, `animation`,
    `asleep`, `teleported_at` and `bones`.
    """

    def __init__(self) -> None:
        self.blocks: dict[int, Block] = {}
        self._props: Map = {}
        self._broken = False

    def decode(self, snapshot: Map) -> Map:
        if snapshot.get("whole"):
            self.blocks, self._props, self._broken = {}, {}, False
        _require(not self._broken, "follows one that was refused")
        self._broken = True
        updates = Counter[int]()
        for update in snapshot["blocks"]:
            self._apply(_Bytes(update), updates)
        for held in (
            sum(len(each.rows) for each in self.blocks.values()),
            sum(len(each.defs) for each in self.blocks.values()),
        ):
            _require(held <= MAX_ROWS, "has more rows or definitions than a decoder holds")
        self._broken = False
        self._props = snapshot.get("props", self._props)
        plain = {key: value for key, value in snapshot.items() if key not in ("blocks", "props")}
        plain.update(bodies=self._bodies(), events=[_event(event) for event in snapshot.get("events", [])])
        return {**plain, "props": self._props} if self._props else plain

    def _apply(self, update: _Bytes, updates: Counter[int]) -> None:
        number, kind = update.uint(0, 2**21 - 1), update.uint(0, DELTA)
        _require(kind == KEY or number in self.blocks, "is for a block that was never sent")
        if kind == DROP:
            del self.blocks[number]
            _require(not update.left(), "goes on after a drop")
            return
        updates[number] += 1
        _require(updates[number] <= MAX_UPDATES_OF_BLOCK, "is one too many for its block")
        if kind == KEY:
            self.blocks[number] = Block(update.uint(1, 255), update.uint(1, 255), update.uint(1, 65535))
        else:
            self.blocks[number].step(update)
        if update.left():
            self.blocks[number].edit(update)

    def _bodies(self) -> list[Map]:
        bodies: dict[int, Map] = {}
        for block in self.blocks.values():
            for (body, part), row in block.rows.items():
                if part == 0:
                    marks = {"asleep": row.asleep, "teleported_at": row.teleported_at}
                    bodies[body] = {**row.details, "id": body, **row.pose(), "def": block.defs[row.definition]}
                    bodies[body].update((key, value) for key, value in marks.items() if value)
                elif body in bodies:
                    bodies[body].setdefault("bones", []).append(row.pose())
        return [bodies[body] for body in sorted(bodies)]
