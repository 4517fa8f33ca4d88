"""The client and the examples, against the real daemon."""

import array
import contextlib
import math
import socket
import subprocess
import sys
import threading
import unittest

from orrery import Client, MalformedError, RefusedError
from support import daemon
from vector_env import MAX_STEPS, RANGE, RAYS, BoulderField, head_for_goal

GROUND = {"plane": [0, 1, 0, 0]}
WALKER = {"name": "walker", "sphere": 0.5, "position": [0, 0.5, 0], "owner": "ada", "agent": {"max_speed": 2}}
CRATE = {"name": "crate", "box": [0.5, 0.3, 0.2], "position": [4, 2, 0], "angular_velocity": [3, 7, 1]}
SCENE = {"bodies": [GROUND, WALKER, CRATE]}


def run_script(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=100)


class Requests(unittest.TestCase):
    def test_a_step_gives_its_snapshot_and_a_reset_repeats_it(self):
        with daemon(SCENE, "--lockstep") as address, Client(address, role="admin") as admin:
            first = admin.step(6, bodies=["crate"])["snapshot"]
            self.assertAlmostEqual(first["bodies"][0]["velocity"][1], -0.981, places=4)
            self.assertEqual(admin.reset()["snapshot"]["tick"], 0)
            self.assertEqual(admin.step(6)["snapshot"]["hash"], first["hash"])
            self.assertEqual(admin.status["epoch"], admin.welcome["epoch"] + 1)

    def test_answers_can_be_taken_in_any_order(self):
        with daemon(SCENE, "--lockstep") as address, Client(address, role="admin") as admin:
            seqs = [admin.queue("step", ticks=2) for _ in range(5)]
            self.assertEqual([admin.wait(seq)["snapshot"]["tick"] for seq in reversed(seqs)], [10, 8, 6, 4, 2])
            self.assertRaises(KeyError, admin.wait, seqs[0])

    def test_a_refusal_raises_with_its_code_and_leaves_the_connection_usable(self):
        with daemon(SCENE) as address, Client(address) as viewer:
            with self.assertRaises(RefusedError) as raised:
                viewer.command("remove", body="crate")
            self.assertEqual(raised.exception.code, "forbidden")
            self.assertRaises(TypeError, viewer.request, "ping", extra=object())
            self.assertIn("clock", viewer.request("ping"))
            self.assertRaisesRegex(RefusedError, "not_found", Client, address, match="nowhere")

    def test_arrays_are_sent_as_lists(self):
        with daemon(SCENE, "--lockstep") as address, Client(address, role="admin") as admin:
            move = {"do": "set", "body": "crate", "position": array.array("f", [9, 50, 7])}
            self.assertEqual(admin.step(commands=[move], bodies=[3])["snapshot"]["bodies"][0]["position"][::2], [9, 7])

    def test_a_timeout_loses_nothing_and_a_resent_command_is_applied_once(self):
        with daemon(SCENE, "--lockstep") as address, Client(address, role="admin", player="ada") as ada:
            seq = ada.send("command", do="spawn", **{"def": {"sphere": 1, "position": [0, 9, 0]}})
            ada.timeout = 0.1
            self.assertRaises(TimeoutError, ada.wait, seq)
            lost = ada.queue("ping")
            ada.timeout = 60
            ada.reconnect()
            self.assertEqual([body["id"] for body in ada.step(2)["snapshot"]["bodies"]], [1, 2, 3, 4])
            self.assertEqual(ada.wait(seq)["id"], 4)
            self.assertRaises(ConnectionError, ada.wait, lost)

    def test_what_is_no_daemon_is_named(self):
        self.assertRaisesRegex(ValueError, "HOST:PORT", Client, "7700")
        for reply, error in (
            (b"HTTP/1.1 400 Bad", MalformedError),
            (b"\0\0\0\1\xc1", MalformedError),
            (b"", ConnectionError),
        ):
            with socket.create_server(("127.0.0.1", 0)) as server:

                def answer(server=server, reply=reply):
                    with server.accept()[0] as peer:
                        peer.recv(4096)
                        peer.sendall(reply)

                threading.Thread(target=answer).start()
                self.assertRaises(error, Client, f"127.0.0.1:{server.getsockname()[1]}")


class Snapshots(unittest.TestCase):
    def test_packed_snapshots_agree_with_plain_ones(self):
        interest = {"events": ["contact_begin", "contact_end"]}
        with (
            daemon(SCENE, "--lockstep") as address,
            Client(address, role="admin", encoding="packed", interest=interest) as packed,
            Client(address) as plain,
        ):
            plain.snapshot()
            contacts = 0
            for _ in range(40):
                decoded, exact = packed.step(3)["snapshot"], plain.snapshot()
                self.assertEqual((decoded["tick"], decoded["hash"]), (exact["tick"], exact["hash"]))
                for near, body in zip(decoded["bodies"], exact["bodies"], strict=True):
                    self.assertEqual(near.get("name"), body.get("name"))
                    self.assertLessEqual(math.dist(near["position"], body["position"]), 0.002)
                    dot = sum(a * b for a, b in zip(near["rotation"], body["rotation"], strict=True))
                    self.assertGreaterEqual(abs(dot) / math.hypot(*body["rotation"]), math.cos(math.radians(0.125)))
                for near, event in zip(decoded["events"], exact["events"], strict=True):
                    self.assertEqual(near.keys(), event.keys())
                    self.assertLess(math.dist(near.get("point", []), event.get("point", [])), 0.001)
                    contacts += 1
            self.assertGreater(contacts, 2)

    def test_snapshots_run_until_the_match_ends(self):
        with daemon(SCENE) as address, Client(address, role="admin") as admin:
            admin.command("end", result={"winner": "ada"})
            self.assertEqual(list(admin.snapshots())[-1]["result"], {"winner": "ada"})

    def test_snapshots_that_are_never_taken_are_bounded_and_their_events_counted(self):
        with (
            daemon({"bodies": [GROUND]}, "--lockstep") as address,
            Client(address, role="admin") as admin,
            Client(address) as fan,
        ):
            for _ in range(300):
                admin.step(commands=[{"do": "emit", "name": "tick", "data": 0}])
                fan.request("ping")
            fan.timeout, kept = 0.2, []
            with contextlib.suppress(TimeoutError):
                kept.extend(fan.snapshots())
            self.assertLess(len(kept), 260)
            self.assertEqual(kept[0]["events_lost"] + sum(len(each["events"]) for each in kept), kept[-1]["tick"])


class Examples(unittest.TestCase):
    def test_the_vector_environment_repeats_for_a_seed_and_resets_what_is_over(self):
        with daemon(SCENE) as address:
            with contextlib.closing(BoulderField(4, address)) as env:
                observations, _ = env.reset(seed=3)
                self.assertEqual(env.reset(seed=3)[0], observations)
                self.assertEqual([len(each) for each in observations], [6 + RAYS] * 4)
                start, gained, nearest = math.hypot(*observations[0][:2]), 0, RANGE
                for _ in range(MAX_STEPS):
                    observations, rewards, arrived, _, _ = env.step([head_for_goal(each) for each in observations])
                    gained += rewards[0]
                    nearest = min(nearest, *observations[0][6:])
                    if arrived[0]:
                        break
                self.assertTrue(arrived[0])
                self.assertAlmostEqual(gained, start, delta=0.5)
                self.assertLess(nearest, RANGE)
                observations, rewards, arrived, _, _ = env.step([(0, 0)] * 4)
                self.assertTrue(rewards[0] == 0 and not arrived[0] and observations[0][0] > 15)
            with Client(address, role="admin", lobby=True) as admin:
                self.assertEqual(len(admin.request("list")["matches"]), 1)
