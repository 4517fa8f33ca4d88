"""`make bench-cluster`: what a busy match costs NATS, and how long many matches take to move at once."""

import argparse
import os
import random
import re
import statistics
import time
from pathlib import Path

from fleet import Fleet, until
from streams import JetStream

PLAYERS, COMMANDS_A_SECOND = 10, 5


def scene():
    """Fifty walkers, of which the first ten are steered."""
    walker = {"sphere": 0.5, "agent": {"max_speed": 3, "steer": [{"do": "seek", "target": [0, 0.5, 9000]}]}}
    return {"bodies": [{**walker, "position": [3 * x, 0.5, 0]} for x in range(50)] + [{"plane": [0, 1, 0, 0]}]}


def cpu_seconds(servers):
    ticks = (Path(f"/proc/{each.process.pid}/stat").read_text().split()[13:15] for each in servers)
    return sum(int(user) + int(system) for user, system in ticks) / os.sysconf("SC_CLK_TCK")


def resident_mib(servers):
    pages = (int(Path(f"/proc/{each.process.pid}/statm").read_text().split()[1]) for each in servers)
    return sum(pages) * os.sysconf("SC_PAGESIZE") / 2**20


def totals(fleet, jet):
    states = [jet.ask(f"STREAM.INFO.{name}")["state"] for name in jet.streams()]
    counts = (sum(state[key] for state in states) for key in ("messages", "bytes"))
    return time.monotonic(), cpu_seconds(fleet.nats), cpu_seconds(fleet.nodes), *counts


def play(fleet, seconds):
    """Each match's commands go straight to its node."""
    dice, admins = random.Random(1), {node.name: node.admin() for node in fleet.nodes}
    homes = {match: admins[listed["node"]] for match, listed in fleet.nodes[0].matches().items()}
    began, sent = time.monotonic(), []
    for turn in range(seconds * PLAYERS * COMMANDS_A_SECOND // 2):
        for match, admin in homes.items():
            for body in dice.sample(range(1, PLAYERS + 1), 2):
                steer = [{"do": "seek", "target": [dice.uniform(-99, 99), 0.5, dice.uniform(0, 999)]}]
                sent.append((admin, admin.queue("command", match=match, do="steer", body=body, steer=steer)))
        for admin in admins.values():
            admin.flush()
        time.sleep(max(0, began + 2 * (turn + 1) / PLAYERS / COMMANDS_A_SECOND - time.monotonic()))
    for admin, seq in sent:
        admin.wait(seq)
    for admin in admins.values():
        admin.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=60)
    parser.add_argument("--seconds", type=int, default=20)
    given = parser.parse_args()
    count = given.matches
    with Fleet() as fleet, JetStream(fleet.start_nats(3)[0]) as jet:
        first, second, last = fleet.start_nodes(3)
        idle_mib = resident_mib(fleet.nats)
        name = fleet.add_scene("walk.json", scene())
        with first.admin() as admin:
            for seq in [admin.queue("create", scene=name) for _ in range(count)]:
                admin.wait(seq)
        before = totals(fleet, jet)
        play(fleet, given.seconds)
        seconds, *used = (after - then for after, then in zip(totals(fleet, jet), before, strict=True))
        nats, nodes, messages, size = (each / seconds / count for each in used)
        print(f"a match: {messages:.1f} messages and {size / 1000:.1f} kB a second, {nodes:.4f} cores of its node")
        print(
            f"and of the three NATS servers: {nats:.4f} cores, {(resident_mib(fleet.nats) - idle_mib) / count:.1f} MiB"
        )
        first.stop()
        pauses = [int(ms) for ms in re.findall(r"pause_ms=(\d+)", first.log())]
        print(f"handing {len(pauses)} over: each paused for {statistics.median(pauses)} ms, and {max(pauses)} at most")
        orphans, began = second.metric("orrery_matches"), time.monotonic()
        second.kill()
        until(lambda: last.metric("orrery_matches") == count, "the failover")
        print(f"after kill -9, all {orphans:.0f} ran again within {time.monotonic() - began:.1f} s")


if __name__ == "__main__":
    main()
