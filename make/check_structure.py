"""Checks the rules that keep the engine deterministic and its layers apart.

usage: check_structure.py SHARED_LIBRARY ENGINE_OBJECT...
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# What each layer uses directly. It may also include whatever those may.
USES: dict[str, list[str]] = {
    "include": [],
    "base": ["include"],
    "schema": ["base"],
    "physics": ["base"],
    "ai": ["physics"],
    "match": ["ai", "schema"],
    "proto": ["schema"],
    "formats": ["match", "proto"],
    "rules": ["match"],
    "server": ["rules", "formats"],
    "viewers": ["proto"],
}

# All that the engine may take from the C library: no file, socket, clock, thread or inexact mathematics.
ENGINE_IMPORTS = re.compile(
    r"(__)?(mem(cpy|move|set|cmp|chr)|bcmp|str(n?len|n?cmp|c?spn|r?chr|toull)|v?snprintf)(_chk)?|__isoc23_strtoull"
    r"|sqrtf?|aligned_alloc|[cm]alloc|realloc|free|abort|__assert_fail|__stack_chk_(fail|guard)"
    r"|_GLOBAL_OFFSET_TABLE_|__cpu_(model|features2|indicator_init)|__popcount[sd]i2|__aarch64_\w+"
)
FUSED = re.compile(r"\t(vfn?m(add|sub)|fn?m(add|sub|la|ls)\s|v?r(cp|sqrt)(14)?[ps]s|fr(ecp|sqrt)e)")


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def reach(layer: str) -> set[str]:
    return {layer}.union(*(reach(used) for used in USES[layer]))


def wrong_includes() -> Iterator[str]:
    for layer in USES:
        folder = Path(layer) if Path(layer).is_dir() else Path("lib", layer)
        for path in sorted(folder.rglob("*.[ch]")):
            for number, line in enumerate(path.read_text().splitlines(), 1):
                if found := re.match(r'\s*#\s*include\s*["<](?:lib/)?([^/">]+)/', line):
                    used = found[1]
                    if used == ".." or (used in USES and used not in reach(layer)):
                        yield f"{path}:{number}: {layer} may not include from {used}"


def symbols(*arguments: str) -> set[str]:
    return set(output_of("nm", "--format=just-symbols", *arguments).split())


def wrong_objects(objects: list[str]) -> Iterator[str]:
    own = symbols("--defined-only", *objects)
    for path in objects:
        for name in sorted(symbols("--undefined-only", path) - own):
            if not ENGINE_IMPORTS.fullmatch(name):
                yield f"{path}: the engine may not call {name}"
        if found := FUSED.search(output_of("objdump", "--disassemble", "--no-show-raw-insn", path)):
            yield f"{path}: {found[1].strip()} is fused or approximate, so its result depends on the CPU"


def wrong_exports(library: str) -> Iterator[str]:
    headers = "".join(path.read_text() for path in Path("lib/include").rglob("*.h"))
    declared = set(re.findall(r"^ORR_API [^(;]*?(\w+)\(", headers, re.MULTILINE))
    exported = symbols("--dynamic", "--defined-only", library)
    yield from (f"{library}: exports {name}, which no public header declares" for name in exported - declared)
    yield from (f"{library}: lacks {name}, which a public header declares" for name in declared - exported)


def main() -> int:
    faults = [*wrong_includes(), *wrong_objects(sys.argv[2:]), *wrong_exports(sys.argv[1])]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
