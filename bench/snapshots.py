#!/usr/bin/env python3
"""Print the size, error and cost of packed snapshots of the reference scenes, and fail if one misses its target."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import make_scene

MAX_MM, MAX_DEGREES = 2, 0.25
# The scene, its scale, the ticks, and the most bytes that a moving body may take.
CASES: list[tuple[str, float, int, float | None]] = [
    ("gas", 1000 / 46656, 300, 2.5),
    ("gas", 1, 300, 2.5),
    ("pile", 1, 300, 4),
    ("plaza", 0.1, 300, None),
]
COLUMNS = {
    "bytes": "bytes",
    "with_contacts": "with contact events",
    "track": "in a track",
    "join": "to join",
    "worst_mm": "worst mm",
    "worst_degrees": "worst degrees",
    "capture_ns": "ns to capture",
    "encode_ns": "to encode",
    "decode_ns": "to decode",
}


def measure(program: str, name: str, scale: float, ticks: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        scene = Path(folder, "scene.json")
        make_scene.write(make_scene.make(name, scale, 1), scene)
        return dict(json.loads(subprocess.check_output([program, scene, str(ticks)])))


def main() -> int:
    print("| scene | target |", " | ".join(COLUMNS.values()), "|")
    print("|---" * (2 + len(COLUMNS)) + "|")
    missed = False
    for name, scale, ticks, target in CASES:
        found = measure(sys.argv[1], name, scale, ticks)
        cells = " | ".join(
            f"{found[key]:.{0 if key.endswith('_ns') else 3 if 'degrees' in key else 2}f}" for key in COLUMNS
        )
        print(f"| {name}, {found['bodies']:,} bodies | {target or ''} | {cells} |", flush=True)
        missed |= found["worst_mm"] > MAX_MM or found["worst_degrees"] > MAX_DEGREES
        missed |= target is not None and found["bytes"] > target
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
