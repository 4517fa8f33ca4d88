"""What must hold of a match after any faults. Each check gives the ways in which it does not."""

import json
import subprocess
from collections import Counter

from fleet import ORRERY


def second_writers(slices):
    """The writer changes only at a claim, and each slice goes on from the last whole append."""
    writer, whole, reached = None, {}, {}
    for each in slices:
        if each.episode == 0:
            writer, reached = each.writer, dict(whole)
            continue
        if writer not in (None, each.writer):
            yield f"message {each.seq} is from {each.writer}, while {writer} had the stream"
        if each.offset != reached.get(each.episode, 0):
            yield f"message {each.seq} starts at byte {each.offset}, and not at {reached.get(each.episode, 0)}"
        writer = writer or each.writer
        reached[each.episode] = each.offset + len(each.data)
        if each.ends_append:
            whole = dict(reached)


def lost_or_doubled(acks, recorded):
    """`acks` has the ack for each (player, seq), and `recorded` has (player, seq, tick) for each command."""
    counts = Counter((player, seq) for player, seq, _ in recorded)
    ticks = {(player, seq): tick for player, seq, tick in recorded}
    yield from (f"{key} was applied {count} times" for key, count in counts.items() if count > 1)
    for key, ack in acks.items():
        if key not in ticks:
            yield f"{key} was acknowledged, and is not in the recording"
        elif ack.get("durable") is False or (ack["tick"] != ticks[key] and not ack.get("duplicate")):
            yield f"{key} is recorded at tick {ticks[key]}, and its ack was {ack}"


def orrery(*words):
    return subprocess.run([ORRERY, *map(str, words)], capture_output=True, text=True, timeout=600)


def exported_commands(path):
    lines = map(json.loads, orrery("export", path, "--what", "commands").stdout.splitlines())
    return [line for line in lines if line["type"] == "command" and "code" not in line]


def recorded_commands(path):
    return [(line["author"], line["seq"], line["tick"]) for line in exported_commands(path) if "author" in line]


def flaws(path, scene):
    """It verifies; and one unbroken run of its commands, with no saved state, ends on the same hash."""
    done = orrery("verify", path, "--json")
    if done.returncode != 0 or (verified := json.loads(done.stdout))["truncated"]:
        yield f"verify exits {done.returncode}: {done.stdout}{done.stderr}"
        return
    script = path.with_suffix(".jsonl")
    script.write_text("".join(json.dumps({"tick": c["tick"], **c["command"]}) + "\n" for c in exported_commands(path)))
    done = orrery("run", scene, "--commands", script, "--ticks", verified["ticks"], "--json")
    if done.returncode != 0 or json.loads(done.stdout)["hash"] != verified["hash"]:
        yield f"it ends on {verified['hash']}, and an unbroken run gives {done.stdout}{done.stderr}"
