"""The worlds whose hashes are pinned, and the file of pins. Run as a program, it rewrites that file.

usage: worlds.py BUILD
"""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

PINS = Path("tests/pins.txt")
HEADER = "# World, ticks, and the hash of every tick's state and events. `make pin` writes this file.\n"


def output_of(*command: object) -> bytes:
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE).stdout


@dataclass(frozen=True)
class World:
    name: str
    ticks: int
    scene: Path | None = None
    benchmark: str = ""  # or else a scene of bench/make_scene.py, or else the driver's own
    scale: float = 1

    def prepare(self, build: Path) -> str:
        """What to give the driver for it."""
        if not self.scene and not self.benchmark:
            return self.name
        saved = build / "determinism/worlds" / f"{self.name}.saved"
        saved.parent.mkdir(parents=True, exist_ok=True)
        scene = self.scene or saved.with_suffix(".json")
        if self.benchmark:
            output_of(sys.executable, "bench/make_scene.py", self.benchmark, "--scale", self.scale, "--out", scene)
        saved.write_bytes(output_of(build / "determinism/freeze", scene))
        return str(saved)


SCENES = Path("examples/scenes")
BUILT_IN = sorted(
    [*SCENES.glob("[!.]*.json"), *(path for path in SCENES.glob("*/*.json") if path.stem == path.parent.name)]
)

# `make determinism` runs these in every build. Pyramid, gas and plaza are large enough to be shared among threads.
PORTABLE = [
    World("chaos", 150),
    World("small-pyramid", 4, benchmark="pyramid", scale=0.3),
    World("small-gas", 15, benchmark="gas", scale=0.1),
    World("small-game", 120, benchmark="game", scale=0.1),
    World("small-spot", 4, benchmark="spot", scale=0.1),
    World("small-plaza", 20, benchmark="plaza", scale=0.03),
    *(World(scene.stem, 240, scene) for scene in BUILT_IN),
]
# tests/program/reference_scenes.c runs these.
FULL_SIZE = [World(name, ticks, benchmark=name) for name, ticks in (("pyramid", 8), ("pile", 50), ("gas", 20))]


def read_pins() -> dict[str, str]:
    rows = (line.split() for line in PINS.read_text().splitlines() if not line.startswith("#"))
    return {name: pinned for name, _, pinned in rows}


def write_pins(build: Path) -> None:
    lines = [HEADER]
    for world in PORTABLE + FULL_SIZE:
        found = output_of(build / "determinism/driver", world.prepare(build), world.ticks, "best", 1).decode()
        lines.append(f"{world.name:16} {world.ticks:4} {found}")
    PINS.write_text("".join(lines))


if __name__ == "__main__":
    write_pins(Path(sys.argv[1]))
