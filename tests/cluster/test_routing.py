"""One healthy cluster, as its clients see it from any node."""

import contextlib
import json
import subprocess
import sys
import unittest
from collections import Counter

import audit
import chaos
from fleet import PATIENCE_S, Fleet, until
from orrery import Client, RefusedError
from orrery.link import Link
from streams import JetStream


class Routing(unittest.TestCase):
    """Nobody advertises, as behind a load balancer, so all that crosses nodes is relayed."""

    @classmethod
    def setUpClass(cls):
        cls.fleet = Fleet()
        cls.addClassCleanup(cls.fleet.close)
        cls.fleet.start_nats(1)
        cls.key = cls.fleet.folder / "key"
        cls.key.write_text("0123456789abcdef" * 4)
        flags = ["--token-key", cls.key, "--remote", "admin", "--failover", "20"]
        cls.nodes = cls.fleet.start_nodes(3, *flags, advertise=False)
        scene = chaos.arena(0)
        scene["bodies"].append({"name": "secret", "sphere": 1, "position": [9, 1, 9], "visible_to": ["ada"]})
        cls.fleet.add_scene("arena.json", scene)

    def setUp(self):
        self.admin = self.nodes[0].admin()
        self.addCleanup(self.admin.close)

    def tearDown(self):
        for match in self.nodes[1].matches():
            self.admin.request("end", match=match)

    def create(self, **keys):
        """Gives the node that has it, and another."""
        self.admin.request("create", **{"scene": "arena.json", "match": "m", **keys})
        home = self.fleet.node_named(self.nodes[2].matches()["m"]["node"])
        return home, next(node for node in self.nodes if node is not home)

    def token(self, *flags):
        return audit.orrery("token", "--token-key", self.key, *flags).stdout.strip()

    def test_a_burst_of_matches_is_spread_evenly_and_named_apart(self):
        for seq in [self.admin.queue("create", scene="arena.json", lockstep=True) for _ in range(12)]:
            self.admin.wait(seq)
        for node in self.nodes:
            self.assertEqual(list(Counter(each["node"] for each in node.matches().values()).values()), [4, 4, 4])

    def count_by_leases(self):
        """A node that is asked for an unknown match renews its lease and reads the others'."""
        for node in [*self.nodes, self.nodes[0]]:
            self.assertRaises(RefusedError, Client, node.address, match="none")
        with JetStream(self.fleet.nats[0]) as jet:
            return sum(lease.get("matches", 0) for lease in jet.leases())

    def test_a_heavy_match_keeps_new_ones_away(self):
        self.fleet.add_scene("heavy.json", {"bodies": [{"sphere": 0.1, "position": [x, 0, 0]} for x in range(900)]})
        home, _ = self.create(scene="heavy.json", lockstep=True)
        for count in range(1, 5):
            until(lambda count=count: self.count_by_leases() == count, "the leases to count every match")
            self.admin.request("create", scene="arena.json", lockstep=True)
        self.assertEqual([name for name, each in home.matches().items() if each["node"] == home.name], ["m"])

    def test_a_name_goes_to_one_of_many_who_ask_at_once_and_is_free_when_its_match_ends(self):
        with contextlib.ExitStack() as stack:
            admins = [stack.enter_context(node.admin()) for node in self.nodes * 2]
            for _ in range(3):
                codes = []
                for admin, seq in [(each, each.send("create", scene="arena.json", match="m")) for each in admins]:
                    try:
                        codes.append(admin.wait(seq)["type"])
                    except RefusedError as error:
                        codes.append(error.code)
                self.assertEqual(sorted(codes), ["ack"] + ["conflict"] * 5)
                admins[1].request("end", match="m")

    def test_requests_may_follow_their_create_without_waiting(self):
        names = ["a", "b", "c"]
        for name in names:
            self.admin.queue("create", scene="arena.json", match=name, lockstep=True)
        steps = [self.admin.queue("step", match=name, ticks=30) for name in names]
        self.assertEqual(len({self.admin.wait(seq)["snapshot"]["hash"] for seq in steps}), 1)

    def test_what_one_daemon_refuses_is_refused_and_leaves_nothing(self):
        for code, keys in ("not_found", {"scene": "none.json", "match": "m"}), ("invalid", {"match": "a.>"}):
            self.assertRaisesRegex(RefusedError, code, self.admin.request, "create", **{"scene": "demo", **keys})
        self.assertRaisesRegex(RefusedError, "not_found", Client, self.nodes[1].address, match="m")
        self.assertEqual(self.nodes[2].matches(), {})
        self.create()

    def test_the_plain_example_is_relayed_to_the_only_match(self):
        _, other = self.create()
        command = [sys.executable, "examples/watch.py", other.address]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
            lines = [watch.stdout.readline() for _ in range(2)]
            self.assertEqual(other.metric("orrery_cluster_relayed_clients"), 1)
            watch.kill()
        self.assertIn("'match': 'm'", lines[0])
        self.assertIn("bodies", lines[1])
        until(lambda: other.matches()["m"]["clients"] == 0, "the relay to end")

    def test_a_node_relays_before_the_others_have_read_its_lease(self):
        self.create()
        (late,) = self.fleet.start_nodes(1, "--remote", "admin", advertise=False)
        with contextlib.closing(Link(late.address, PATIENCE_S, None)) as link:
            link.queue({"type": "hello", "protocol": 1})
            self.assertEqual([link.receive(PATIENCE_S)["type"] for _ in range(11)], ["welcome"] + ["snapshot"] * 10)
        self.assertEqual(late.stop(), 0)

    def test_a_relayed_client_has_just_what_its_token_grants(self):
        _, other = self.create()
        self.admin.request("create", scene="arena.json", match="private")
        for player in "ada", "bob":
            with Client(other.address, token=self.token("--player", player, "--match", "m")) as client:
                names = [body.get("name") for body in client.snapshot()["bodies"]]
                self.assertEqual("secret" in names, player == "ada")
                self.assertEqual([each["match"] for each in client.request("list")["matches"]], ["m"])
                self.assertRaisesRegex(RefusedError, "forbidden", client.request, "pause")
                self.assertRaisesRegex(RefusedError, "forbidden", client.request, "stats", match="private")
        for node in self.nodes:
            with node.admin(token=self.token("--role", "admin", "--match", "m")) as limited:
                self.assertRaisesRegex(RefusedError, "forbidden", limited.request, "end", match="private")
            self.assertEqual(node.matches()["m"]["bodies"] - node.matches(role="viewer")["m"]["bodies"], 1)

    def test_a_revoked_token_is_refused_by_every_node_and_by_a_later_one(self):
        home, _ = self.create()
        token = self.token("--player", "ada", "--id", "a b.>*")
        with Client(home.address, token=token) as ada, self.nodes[2].admin() as admin:
            admin.request("revoke", id="a b.>*")
            self.assertRaisesRegex(RefusedError, "revoked", lambda: list(ada.snapshots()))
        (late,) = self.fleet.start_nodes(1, "--token-key", self.key)
        for node in [*self.nodes, late]:
            self.assertRaisesRegex(RefusedError, "revoked", Client, node.address, token=token)
        self.assertEqual(late.stop(), 0)

    def test_megabytes_cross_a_relay_each_way_while_its_reader_dawdles(self):
        _, other = self.create(lockstep=True)
        rays = [{"ray": [0, -9, 0], "origin": [50 + index / 99, 5, 0]} for index in range(15000)]
        with contextlib.closing(Link(other.address, PATIENCE_S, None)) as link:
            link.queue({"type": "hello", "protocol": 1, "role": "admin", "match": "m"})
            for seq in range(4):
                link.queue({"type": "query", "seq": seq, "queries": rays})
            link.flush(PATIENCE_S)
            _, *acks = (link.receive(PATIENCE_S) for _ in range(5))
        self.assertEqual([(ack["seq"], len(ack["results"])) for ack in acks], [(seq, 15000) for seq in range(4)])

    def test_replay_follows_a_live_match_and_its_copy_is_the_stream(self):
        self.create(match="m", lockstep=True, seed=5)
        replay, copies = self.fleet.start_replay()
        self.admin.step(77, match="m")

        def live():
            return [each for each in replay.matches().values() if each["last_tick"] == 77 and each["live"]]

        (listed,) = until(live, "replay to catch up")
        self.assertEqual(replay.stop(), 0)
        self.admin.request("end", match="m")
        replay.start().ready()
        with JetStream(self.fleet.nats[0]) as jet:
            slices = jet.slices("orrery-" + listed["match"].removesuffix(".orr"))
            self.assertEqual((copies / listed["match"]).read_bytes(), b"".join(each.data for each in slices))
        self.assertTrue(json.loads(audit.orrery("info", copies / listed["match"], "--json").stdout)["finished"])
        replay.kill()
