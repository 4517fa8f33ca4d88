"""Nodes and NATS servers that die, freeze and drain."""

import contextlib
import os
import signal
import subprocess
import unittest

import audit
import chaos
from fleet import PATIENCE_S, Fleet, until
from orrery import Client, RefusedError
from orrery.link import Link
from streams import JetStream, Slice

KICK = {"type": "command", "do": "impulse", "body": 5, "impulse": [0, 90, 0]}


class Chaos(unittest.TestCase):
    def test_one_fault_of_each_kind_loses_and_doubles_nothing(self):
        self.assertEqual(chaos.run(seed=1, faults=4, matches=3), [])

    def test_the_audit_finds_a_second_writer(self):
        first, claim = Slice(1, "a", 1, 0, True, b"xx"), Slice(2, "b", 0, 0, False, b"")
        heir, ghost = Slice(3, "b", 1, 2, True, b"y"), Slice(4, "a", 1, 2, True, b"z")
        self.assertEqual(list(audit.second_writers([first, claim, heir])), [])
        self.assertEqual(len(list(audit.second_writers([first, heir]))), 1)
        self.assertEqual(len(list(audit.second_writers([first, claim, heir, ghost]))), 2)

    def test_the_audit_finds_a_command_that_is_lost_doubled_or_moved(self):
        acks = {("ada", 1): {"tick": 5}}
        for recorded, count in ([5], 0), ([], 1), ([5, 5], 1), ([6], 1):
            self.assertEqual(len(list(audit.lost_or_doubled(acks, [("ada", 1, tick) for tick in recorded]))), count)


class Faults(unittest.TestCase):
    """On a lone NATS server, which needs no election."""

    def start(self, count, *flags):
        self.fleet = Fleet()
        self.addCleanup(self.fleet.close)
        (self.nats,) = self.fleet.start_nats(1)
        self.fleet.add_scene("arena.json", chaos.arena(0))
        return self.fleet.start_nodes(count, *flags)

    def create(self, node, **keys):
        """Gives the node that has it."""
        with node.admin() as admin:
            admin.request("create", **{"scene": "arena.json", "match": "m", **keys})
        return self.fleet.node_named(node.matches()["m"]["node"])

    def join(self, node, **hello):
        """With no client but the socket."""
        link = Link(node.address, PATIENCE_S, None)
        self.addCleanup(link.close)
        link.queue({"type": "hello", "protocol": 1, "role": "admin", "match": "m", "rate": 0.01, **hello})
        self.assertEqual(link.receive(PATIENCE_S)["type"], "welcome")
        return link

    def next_of(self, link, *types):
        return until(lambda: (message := link.receive(PATIENCE_S))["type"] in types and message, types)

    def test_a_paused_match_in_its_third_episode_outlives_every_node(self):
        (node,) = self.start(1, "--failover", "1")
        self.create(node)
        with node.admin() as admin:
            admin.request("pause", match="m")
            for _ in range(2):
                admin.reset(match="m")
            before = admin.step(2000, match="m")["snapshot"]
        for epoch, end in (4, node.kill), (5, node.stop):
            end()
            with node.start().ready().admin(lobby=False, match="m") as admin:
                self.assertEqual((admin.status["paused"], admin.status["epoch"]), (True, epoch))
                self.assertEqual(admin.step(0)["snapshot"]["hash"], before["hash"])
        _, copies = self.fleet.start_replay()
        self.assertEqual([audit.orrery("verify", path).returncode for path in copies.iterdir()], [0, 0, 0])

    def test_a_match_that_has_ended_is_still_there_to_see_and_to_reset(self):
        (node,) = self.start(1)
        self.create(node, lockstep=True)
        with node.admin() as admin:
            admin.step(commands=[{"do": "end", "result": "won"}], match="m")
        self.assertEqual(node.stop(), 0)
        with node.start().ready().admin(lobby=False, match="m") as admin:
            self.assertTrue(admin.step(0)["snapshot"]["ended"])
            self.assertEqual(admin.reset()["epoch"], 3)
            admin.request("end")
        _, copies = self.fleet.start_replay()
        self.assertEqual([audit.orrery("verify", path).returncode for path in copies.iterdir()], [0, 0])

    def test_a_match_with_rules_and_a_state_of_many_messages_is_handed_over(self):
        nodes = self.start(2)
        crates = [
            {"box": [0.4] * 3, "position": [x * 1.1, 9 + x * z % 7 / 9, z * 1.1]} for x in range(70) for z in range(70)
        ]
        self.fleet.add_scene("large.json", {"bodies": [{**c, "angular_velocity": c["position"][::-1]} for c in crates]})
        with nodes[0].admin() as admin:
            admin.request("create", scene="large.json", match="m", lockstep=True)
            admin.request("create", scene="race", match="ruled", lockstep=True)
            admin.request("create", scene="race", match="twin", lockstep=True)
            before = admin.step(9, match="m", bodies=[])["snapshot"]["hash"]
            admin.step(300, match="ruled")
            unmoved = admin.step(600, match="twin")["snapshot"]["hash"]
        for leaving, staying in nodes, nodes[::-1]:
            self.assertEqual(leaving.stop(), 0)
            with staying.admin() as admin:
                self.assertEqual(admin.step(0, match="m", bodies=[])["snapshot"]["hash"], before)
                moved = admin.step(150, match="ruled")["snapshot"]["hash"]
            leaving.start().ready()
            until(lambda node=staying: node.metric("orrery_cluster_nodes") == 2, "the node to be seen")
        self.assertEqual(moved, unmoved)
        with JetStream(self.nats) as jet:
            (stream,) = [name for name in jet.streams() if name.startswith("orrery-m-")]
            self.assertTrue(any(each.episode and not each.ends_append for each in jet.slices(stream)))

    def test_a_frozen_node_acknowledges_nothing_and_its_stale_hello_takes_no_seat(self):
        nodes = self.start(2, "--failover", "1")
        home = self.create(nodes[0])
        (other,) = set(nodes) - {home}
        loyal = self.join(home)
        with home.frozen():
            with contextlib.closing(Link(home.address, PATIENCE_S, None)) as impatient:
                impatient.queue({"type": "hello", "protocol": 1, "role": "player", "match": "m", "player": "ada"})
                impatient.flush(PATIENCE_S)
            until(lambda: other.matches()["m"].get("node") == other.name, "the takeover")
            ada = self.join(other, role="player", player="ada")
            loyal.queue({**KICK, "seq": 1})
            loyal.flush(PATIENCE_S)
        self.assertTrue(self.next_of(loyal, "ack", "error").get("moved"))
        self.assertEqual(home.matches()["m"]["node"], other.name)
        ada.queue({"type": "stats", "seq": 1})
        self.assertEqual(self.next_of(ada, "ack", "error")["type"], "ack")

    def expect_a_pause_without_nats(self, node):
        link = self.join(self.create(node))
        with self.nats.frozen():
            link.queue({**KICK, "seq": 1})
            link.flush(PATIENCE_S)
            began = self.join(node)
            began.queue({"type": "ping", "seq": 1})
            first_tick = self.next_of(began, "ack")["tick"]
            stalled = self.next_of(link, "status", "ack")
            self.assertEqual((stalled["type"], stalled["paused"]), ("status", True))
            self.assertGreater(stalled["tick"], first_tick)
            self.assertEqual(node.metric("orrery_cluster_stalled_matches"), 1)
            yield
        answers = {each["type"]: each for each in (self.next_of(link, "status", "ack") for _ in range(2))}
        self.assertEqual((answers["status"]["paused"], answers["status"]["tick"]), (False, stalled["tick"]))
        self.assertNotIn("durable", answers["ack"])

    def test_a_match_ticks_on_without_nats_until_the_lease_lapses(self):
        (node,) = self.start(1, "--failover", "2", "--lease", "3")
        for _ in self.expect_a_pause_without_nats(node):
            until(lambda: "the lease has lapsed" in node.get("/readyz")[1], "/readyz to fail")
            self.assertEqual(node.get("/healthz")[0], 200)
        until(lambda: node.get("/readyz")[0] == 200, "/readyz to pass")

    def test_a_match_ticks_on_without_nats_until_the_buffer_fills(self):
        (node,) = self.start(1, "--lease", "3600", "--record-buffer", "0.01")
        for _ in self.expect_a_pause_without_nats(node):
            self.assertGreater(node.metric("orrery_cluster_buffer_bytes"), 0.01 * 2**20)

    def test_a_draining_node_is_not_ready_and_gives_up_in_time(self):
        (node,) = self.start(1, "--drain-timeout", "3")
        link = self.join(self.create(node))
        with self.nats.frozen():
            link.queue({**KICK, "seq": 1})
            link.flush(PATIENCE_S)
            node.send(signal.SIGTERM)
            until(lambda: node.get("/readyz")[0] == 503, "/readyz to fail")
            node.send(signal.SIGHUP)
            self.assertRaisesRegex(RefusedError, "ended", node.admin)
            self.assertTrue(self.next_of(link, "ack", "error").get("moved"))
            link.close()
            self.assertEqual(node.process.wait(PATIENCE_S), 2)
        self.assertIn("time ran out", node.log())

    def test_the_viewer_and_the_other_clients_outlive_the_node_that_they_dialled(self):
        nodes = self.start(2, "--failover", "1")
        home = self.create(nodes[0])
        (other,) = set(nodes) - {home}
        command = ["node", "tests/cluster/clients.js", home.address, other.address]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as script:
            self.addCleanup(script.kill)
            self.assertEqual(script.stdout.readline(), "joined\n")
            home = self.fleet.node_named(other.matches()["m"]["node"])
            home.kill()
            self.assertEqual(script.wait(2 * PATIENCE_S), 0)
        both = f"{home.address},{next(node for node in nodes if node is not home).address}"
        self.assertIn("arena.json", audit.orrery("ctl", "list", "--connect", both).stdout)
        self.assertIn("tick", subprocess.check_output([os.environ["WATCH"], both], text=True))
        with Client(both) as viewer:
            self.assertGreater(viewer.status["epoch"], 1)
