"""Prints packed.json. Run it as: PYTHONPATH=proto/python python3 proto/vectors/assemble.py"""

import json
import math
import random
from collections.abc import Iterator, Sequence

import msgpack
from orrery import packed
from orrery.packed import AIM, BEND, COAST, STOP, Map

Triple = Sequence[int]
Correction = tuple[int, Triple, Triple, bool]  # the mode, r, s and f
ZERO = (0, 0, 0)
BALL: Map = {"sphere": 0.5}
CRATE: Map = {"box": [0.5, 0.25, 1], "kind": "crate", "material": "wood"}


def uint(*values: int) -> bytes:
    out = bytearray()
    for value in values:
        while value >= 0x80:
            out.append(value & 0x7F | 0x80)
            value >>= 7
        out.append(value)
    return bytes(out)


def zigzag(value: int) -> int:
    return 2 * value if value >= 0 else -2 * value - 1


def run(data: bytes) -> bytes:
    return uint(len(data)) + data


def bits(value: int, count: int) -> str:
    return "".join(str(value >> n & 1) for n in range(count))


def triple(values: Triple) -> str:
    width = max(zigzag(value) for value in values).bit_length()
    head = bits(width, 3) if width < 7 else "111" + bits(width - 7, 5)
    return head + "".join(bits(zigzag(value), width) for value in values)


def how(mode: int, r: Triple = ZERO, s: Triple = ZERO, falls: bool = False) -> Correction:
    return mode, r, s, falls


def correction(skip: int, move: Correction, turn: Correction) -> str:
    zeros = (skip + 1).bit_length() - 1
    text = "0" * zeros + "1" + bits(skip + 1, zeros)
    for (mode, r, s, falls), is_move in ((move, True), (turn, False)):
        text += {BEND: "1", COAST: "01", AIM: "001", STOP: "000"}[mode] + ("" if mode == COAST else triple(r))
        text += triple(s) + bits(falls, is_move) if mode == AIM else ""
    return text


def edit(
    gap: int, part: int = 0, flags: int = 0, details: Map | None = None, teleport: int = 0, **fields: Sequence[int]
) -> bytes:
    """Its fields are lists: `position`, `rotation`, `use` (a definition), `velocity` and `spin`."""
    tail = uint(part) if part else b""
    for flag, name in ((2, "position"), (4, "rotation"), (8, "use"), (16, "velocity"), (32, "spin")):
        flags |= flag if name in fields else 0
        tail += uint(*(value if name == "use" else zigzag(value) for value in fields.get(name, ())))
    if details is not None:
        flags |= packed.DETAILS
        tail += run(msgpack.packb(details) if details else b"")
    flags |= bool(part) * packed.PART | bool(teleport) * packed.TELEPORT
    return uint(gap, flags) + tail + (uint(teleport) if teleport else b"")


def edits(defs: dict[int, Map], *rows: bytes) -> bytes:
    return uint(len(defs)) + b"".join([*(uint(at) + run(msgpack.packb(each)) for at, each in defs.items()), *rows])


def key(number: int, tail: bytes, steps: tuple[int, int] = (36, 80), span: int = 3) -> bytes:
    return uint(number, packed.KEY, *steps, span) + tail


def delta(number: int, *corrections: str, span: int = 3, fall: Triple = (0, -402, 0), tail: bytes = b"") -> bytes:
    text = "".join(corrections)
    data = int(text[::-1] or "0", 2).to_bytes((len(text) + 7) // 8, "little")
    return uint(number, packed.DELTA, span, *map(zigzag, fall), len(corrections)) + run(data) + tail


def messages(snapshots: Sequence[Sequence[bytes] | Map]) -> list[Map]:
    given = [each if isinstance(each, dict) else {"blocks": list(each)} for each in snapshots]
    given[0]["whole"] = True
    return [{"type": "snapshot", "tick": 3 * index, **each} for index, each in enumerate(given)]


def at_random(rng: random.Random, widest: int, steps: tuple[int, int]) -> Iterator[list[bytes]]:
    def vector() -> list[int]:
        half = 1 << rng.randrange(widest)
        return [rng.randrange(-half, half) for _ in range(3)]

    def rotation() -> list[int]:
        raw = [rng.uniform(-1, 1) for _ in range(4)]
        length = rng.uniform(23200, 46300)
        return [int(value * length / math.hypot(*raw)) for value in raw]

    def any_correction() -> Correction:
        return how(rng.randrange(4), vector(), vector(), rng.random() < 0.5)

    rows = [edit(1, position=vector(), rotation=rotation(), velocity=vector(), spin=vector()) for _ in range(5)]
    yield [key(0, edits({0: BALL}, *rows), steps)]
    for _ in range(8):
        updates = []
        for _ in range(4):
            chosen = sorted(rng.sample(range(5), rng.randrange(6)))
            skips = [row - before - 1 for before, row in zip([-1, *chosen], chosen, strict=False)]
            corrections = [correction(skip, any_correction(), any_correction()) for skip in skips]
            span = rng.choice([1, 2, 3, 3, 7, 65535 if widest > 20 else 4])
            updates.append(delta(0, *corrections, span=span, fall=vector()))
        yield updates


ONE = key(0, edits({0: BALL}, edit(1, position=[16384, -8192, 1], velocity=[100, -7, 0], spin=[0, 900, -11])))
STILL = how(COAST)
RIG: Map = {"shapes": [{"box": [0.1, 0.3, 0.1], "name": "arm"}, {"box": [0.1, 0.1, 0.1], "name": "fist"}]}

DECODED: dict[str, Sequence[Sequence[bytes] | Map]] = {
    "an empty world": [[], []],
    "a block with no update stands still": [[ONE], [], [delta(0)], []],
    "each mode": [
        [ONE],
        [delta(0, correction(0, how(BEND, (1, -2, 3)), how(BEND, (0, 0, -1))))],
        [delta(0, correction(0, how(AIM, (0, 0, 0), (-200, 5, 64), True), how(AIM, (1, 1, 1), (7, -7, 0))))],
        [delta(0)],
        [delta(0, correction(0, STILL, how(STOP, (-3, 0, 0))))],
        [delta(0, correction(0, how(STOP, (0, 2, 0)), STILL))],
        [delta(0)],
    ],
    "rates are rescaled towards zero": [[ONE], [delta(0, span=2)], [delta(0, span=7)], [delta(0, span=1)]],
    "a long spin keeps its length": [[ONE], *[[delta(0)] * 256] * 2],
    "bodies come, change and go": [
        [key(0, edits({0: BALL, 1: CRATE}, edit(2), edit(3, use=[1], details={"name": "caisse à outils"})))],
        [delta(0, tail=edits({}, edit(1, position=[1, 2, 3]), edit(1, flags=packed.ASLEEP), edit(1), edit(9)))],
        [delta(0, tail=edits({2: {"capsule": [0.3, 0.5]}}, edit(2, use=[2]), edit(1, flags=packed.REMOVE)))],
        [delta(0, tail=edits({}, edit(5, details={"props": {"hp": 3}, "state": "chase"}, teleport=8, position=ZERO)))],
        [delta(0, tail=edits({0: {**BALL, "owner": "ada"}}, edit(5, details={})))],
    ],
    "a removed row is stepped first": [
        [key(0, edits({0: BALL}, edit(1), edit(1), edit(1)))],
        [delta(0, correction(2, how(BEND, (1, 0, 0)), STILL), tail=edits({}, edit(1, flags=packed.REMOVE)))],
        [delta(0, correction(0, how(BEND, (0, 1, 0)), STILL))],
    ],
    "bones move within a body": [
        [key(0, edits({0: RIG}, edit(7, velocity=[50, 0, 0]), edit(0, 1, position=[0, 9000, 0]), edit(0, 2), edit(1)))],
        [delta(0, correction(1, STILL, how(BEND, (20, 0, 0))), correction(0, how(BEND, (0, 0, 9)), STILL))],
        [delta(0, tail=edits({}, *(edit(gap, part, packed.REMOVE) for gap, part in ((7, 0), (0, 1), (0, 2)))))],
    ],
    "blocks are replaced and dropped, and bodies go between them": [
        [ONE, key(2**21 - 1, edits({0: CRATE}, edit(4), edit(2**53 - 4)))],
        [key(3, edits({0: BALL}, edit(1, position=[5, 5, 5]))), delta(0, tail=edits({}, edit(1, flags=packed.REMOVE)))],
        [uint(2**21 - 1, packed.DROP), key(3, edits({0: CRATE}, edit(2))), key(0, b"")],
        {"whole": True, "blocks": [key(1, edits({0: BALL}, edit(9)))]},
    ],
    "a long skip": [
        [key(0, edits({0: {"sphere": 1}}, *[edit(1)] * 40))],
        [delta(0, correction(38, how(BEND, (1, 1, 1)), STILL), correction(0, how(STOP, (-1, 0, 0)), STILL))],
    ],
    "small corrections at random": list(at_random(random.Random(1), 8, (36, 80))),
    "fine steps at random": list(at_random(random.Random(2), 14, (1, 1))),
    "huge corrections wrap": list(at_random(random.Random(3), 32, (255, 255))),
}

REFUSED: dict[str, Sequence[Sequence[bytes] | Map]] = {
    "an empty update": [[b""]],
    "an unknown kind": [[ONE], [uint(0, 3)]],
    "a block number of 2^21": [[key(2**21, b"")]],
    "a uint of nine bytes": [[b"\x80" * 8 + b"\x00" + ONE[1:]]],
    "a delta for a block that was never sent": [[delta(0)]],
    "a drop of a block that was never sent": [[ONE], [uint(1, packed.DROP)]],
    "a delta after a whole snapshot": [[ONE], {"whole": True, "blocks": [delta(0)]}],
    "bytes after a drop": [[ONE], [uint(0, packed.DROP, 0)]],
    "a step of 0": [[key(0, b"", (0, 80))]],
    "a step of 256": [[key(0, b"", (36, 256))]],
    "a span of 0": [[ONE], [delta(0, span=0)]],
    "a span of 65,536": [[key(0, b"", span=65536)]],
    "an int of 2^32": [[key(0, edits({0: BALL}, edit(1, position=[2**31, 0, 0])))]],
    "a key frame cut short": [[ONE[:-1]]],
    "a definition longer than its update": [[key(0, uint(1, 0, 2**31))]],
    "a definition past the end of the list": [[key(0, edits({1: BALL}))]],
    "a body with no definition": [[key(0, edits({0: BALL}, edit(1, use=[1])))]],
    "an id of 0": [[key(0, edits({0: BALL}, edit(0)))]],
    "an id above 2^53": [[key(0, edits({0: BALL}, edit(2**53), edit(1)))]],
    "a row edited twice": [[key(0, edits({0: BALL}, edit(1), edit(0)))]],
    "parts out of order": [[key(0, edits({0: RIG}, edit(1), edit(0, 2), edit(0, 1)))]],
    "a part of 0": [[key(0, edits({0: RIG}, uint(1, packed.PART, 0)))]],
    "an unknown flag": [[key(0, edits({0: BALL}, edit(1, flags=2048)))]],
    "a removal with a field": [[ONE], [delta(0, tail=edits({}, edit(1, flags=packed.REMOVE, position=ZERO)))]],
    "a removal of a row that is not there": [[ONE], [delta(0, tail=edits({}, edit(2, flags=packed.REMOVE)))]],
    "a rotation of no length": [[key(0, edits({0: BALL}, edit(1, rotation=[0, 0, 0, 0])))]],
    "a rotation that is too long": [[key(0, edits({0: BALL}, edit(1, rotation=[32768, 32768, 1, 0])))]],
    "a correction past the last row": [[ONE], [delta(0, correction(1, STILL, STILL))]],
    "more corrections than rows": [[ONE], [delta(0, *[correction(0, STILL, STILL)] * 2)]],
    "corrections cut short": [[ONE], [delta(0, correction(0, how(BEND, (60, 60, 60)), STILL)[:16])]],
    "a skip of 25 zeros": [[ONE], [delta(0, "0" * 25 + "1" * 40)]],
    "a width of 33": [[ONE], [delta(0, "11" + "111" + bits(26, 5) + "0" * 99 + "01")]],
    "257 updates of one block": [[ONE], [delta(0)] * 257],
}


def rows_of(decoder: packed.Decoder) -> list[Map]:
    rows = []
    for block in decoder.blocks.values():
        for (body, part), row in block.rows.items():
            rows.append({"id": body, "part": part, "position": row.position, "rotation": row.rotation})
            if part == 0:
                rows[-1].update(asleep=row.asleep, teleported_at=row.teleported_at)
                rows[-1].update({"def": block.defs[row.definition], "details": row.details})
    return sorted(rows, key=lambda row: (row["id"], row["part"]))


def decoded_case(name: str, snapshots: list[Map]) -> Map:
    decoder, steps = packed.Decoder(), []
    for snapshot in snapshots:
        decoder.decode(snapshot)
        steps.append({"message": msgpack.packb(snapshot).hex(), "rows": rows_of(decoder)})
    return {"name": name, "steps": steps}


def lines(cases: list[Map]) -> str:
    return ",\n".join(json.dumps(case, separators=(",", ":"), ensure_ascii=False) for case in cases)


def main() -> None:
    decoded = [decoded_case(name, messages(case)) for name, case in DECODED.items()]
    refused: list[Map] = [
        {"name": name, "messages": [msgpack.packb(each).hex() for each in messages(case)]}
        for name, case in REFUSED.items()
    ]
    print(f'{{"decoded":[\n{lines(decoded)}\n],"refused":[\n{lines(refused)}\n]}}')


if __name__ == "__main__":
    main()
