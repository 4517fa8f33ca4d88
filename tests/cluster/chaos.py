"""A seeded run of faults against a cluster under load, and then the audit of every match."""

import argparse
import contextlib
import random
import signal
import statistics
import sys
import threading
import time

import audit
from fleet import PATIENCE_S, Fleet, until
from orrery import Client
from orrery.link import Link
from streams import JetStream

PLAYERS = ["ada", "bob"]
LOYAL = "eve"  # who stays with a node that is frozen


def arena(seed):
    """Walkers among falling crates, so that any wrong bit spreads."""
    dice = random.Random(seed)
    walkers = [
        {"name": name, "owner": name, "sphere": 0.5, "position": [2 * index, 0.5, 0], "agent": {"max_speed": 4}}
        for index, name in enumerate([*PLAYERS, LOYAL])
    ]
    crates = [{"box": [0.3] * 3, "position": [dice.uniform(-3, 3), 2 + y, dice.uniform(-3, 3)]} for y in range(12)]
    return {"bodies": [{"plane": [0, 1, 0, 0]}, *walkers, *crates]}


def steering(player, dice):
    target = [dice.uniform(-3, 3), 0.5, dice.uniform(-3, 3)]
    return {"do": "steer", "body": player, "steer": [{"do": "seek", "target": target}]}


class Player(threading.Thread):
    """Sends commands, a few at a time, through the ordinary client, and keeps every ack."""

    def __init__(self, address, match, name, acks, seed):
        super().__init__(daemon=True)
        self.client = Client(address, timeout=PATIENCE_S, role="player", match=match, player=name, rate=5)
        self.match, self.player, self.acks, self.dice = match, name, acks, random.Random(seed)
        self.acked_at, self.fault, self.stopping = [], None, False

    def run(self):
        try:
            with self.client:
                while not self.stopping:
                    self.send_some()
        except Exception as error:
            self.fault = error

    def send_some(self):
        count = self.dice.choice([1, 1, 1, 3])
        sent_at = time.monotonic()
        for seq in [self.client.queue("command", **steering(self.player, self.dice)) for _ in range(count)]:
            self.acks[self.player, seq] = self.client.wait(seq)
        self.acked_at.append((sent_at, time.monotonic()))
        time.sleep(0.01)

    def __str__(self):
        return f"{self.player} of {self.match}, whose last welcome was {self.client.welcome}"

    def is_served_since(self, moment):
        assert not self.fault, f"{self}: {self.fault!r}"
        return bool(self.acked_at) and self.acked_at[-1][0] > moment

    def longest_wait_since(self, moment):
        return max(acked - sent for sent, acked in self.acked_at if acked > moment)


class Run:
    def __init__(self, fleet, seed, match_count):
        self.fleet, self.dice = fleet, random.Random(seed)
        fleet.start_nats(3)
        # One node can be reached only through the others' relays, or by chance.
        fleet.start_nodes(2)
        fleet.start_nodes(1, advertise=False)
        self.scene = fleet.scenes / fleet.add_scene("arena.json", arena(seed))
        self.acks = {f"match-{index}": {} for index in range(match_count)}
        with fleet.nodes[0].admin() as admin:
            for match in self.acks:
                admin.request("create", scene="arena.json", match=match)
        self.players = [
            Player(self.dice.choice(fleet.nodes).address, match, name, acks, self.dice.random())
            for match, acks in self.acks.items()
            for name in PLAYERS
        ]
        self.waits = {}
        for player in self.players:
            player.start()
        self.await_service()

    def await_service(self):
        moment = time.monotonic()
        for player in self.players:
            until(lambda player=player: player.is_served_since(moment), player)

    def places(self):
        def listed():
            matches = self.fleet.nodes[0].matches()
            return all("node" in matches[match] for match in self.acks) and matches

        return {match: each["node"] for match, each in until(listed, "every match to have a node").items()}

    def choose_victim(self):
        """Gives a match, its node, and all the players there."""
        places = self.places()
        match = self.dice.choice(sorted(places))
        return (
            match,
            self.fleet.node_named(places[match]),
            [p for p in self.players if places[p.match] == places[match]],
        )

    @contextlib.contextmanager
    def timing(self, fault, players):
        began = time.monotonic()
        yield
        self.await_service()
        self.waits.setdefault(fault, []).append(max(player.longest_wait_since(began) for player in players))
        print(f"{fault}: the longest wait for an ack was {self.waits[fault][-1]:.2f} s", flush=True)

    def kill_node(self):
        _, node, players = self.choose_victim()
        with self.timing("kill a node", players):
            node.kill()
        node.start().ready()

    def drain_node(self):
        _, node, players = self.choose_victim()
        with self.timing("drain a node", players):
            assert node.stop() == 0, node.log()
        node.start().ready()

    def freeze_node(self):
        """A client stays with it, and has commands waiting for when it wakes."""
        match, node, players = self.choose_victim()
        with contextlib.closing(Link(node.address, PATIENCE_S, None)) as loyal:
            loyal.queue({"type": "hello", "protocol": 1, "role": "player", "match": match, "player": LOYAL, "rate": 1})
            last_seq = loyal.receive(PATIENCE_S)["seq"]
            seqs = range(last_seq + 1, last_seq + 6)
            with node.frozen(), self.timing("freeze a node", players):
                for seq in seqs:
                    loyal.queue({"type": "command", "seq": seq, **steering(LOYAL, self.dice)})
                loyal.flush(PATIENCE_S)
            with contextlib.suppress(ConnectionError):
                while (LOYAL, seqs[-1]) not in self.acks[match]:
                    if (message := loyal.receive(PATIENCE_S))["type"] == "ack":
                        self.acks[match][LOYAL, message["seq"]] = message

    def kill_nats(self):
        """The leader of a stream or of the bucket."""
        with JetStream(self.fleet.nats[0]) as jet:
            streams = ["KV_orrery", *sorted(jet.streams())]
            chosen = self.dice.choice(streams)
            leader = until(lambda: jet.cluster_of(chosen).get("leader"), "a leader")
        server = next(each for each in self.fleet.nats if each.name == leader)
        with self.timing("kill a NATS server", self.players):
            server.kill()
        with JetStream(server.start().ready()) as jet:
            until(lambda: all(map(jet.is_whole, streams)), "NATS to be whole again")

    def inflict(self, count):
        faults = []
        for _ in range(count):
            faults = faults or self.dice.sample([self.kill_node, self.freeze_node, self.drain_node, self.kill_nats], 4)
            time.sleep(self.dice.uniform(0.2, 1.5))
            faults.pop()()

    def finish(self):
        self.await_service()
        for player in self.players:
            player.stopping = True
        for player in self.players:
            player.join()
        with self.fleet.nodes[0].admin() as admin:
            for match in self.acks:
                admin.request("end", match=match)

    def findings(self):
        _, copies = self.fleet.start_replay()
        with JetStream(self.fleet.nats[0]) as jet:
            for match, acks in self.acks.items():
                (stream,) = [name for name in jet.streams() if name.startswith(f"orrery-{match}-")]
                path = copies / f"{stream.removeprefix('orrery-')}.orr"
                found = list(audit.second_writers(jet.slices(stream)))
                found += audit.flaws(path, self.scene)
                found += audit.lost_or_doubled(acks, audit.recorded_commands(path))
                yield from (f"{match}: {finding}" for finding in found)


def run(seed, faults, matches=4):
    """Gives what the audit found. If there is anything, or the run fails, the servers' files are kept."""
    fleet, found = Fleet(), ["the run failed"]
    try:
        cluster = Run(fleet, seed, matches)
        cluster.inflict(faults)
        cluster.finish()
        found = list(cluster.findings())
    finally:
        fleet.close(keep=bool(found))
        if found:
            print(f"seed {seed}: the logs are in {fleet.folder}", file=sys.stderr)
    for fault, waits in sorted(cluster.waits.items()):
        print(f"{fault}, {len(waits)} times: median {statistics.median(waits):.2f} s, longest {max(waits):.2f} s")
    print(f"seed {seed}: {sum(map(len, cluster.acks.values()))} commands acknowledged, {len(found)} findings")
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=20, help="how many; each four has one of each kind")
    parser.add_argument("--matches", type=int, default=4)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    found = run(**vars(parser.parse_args()))
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
