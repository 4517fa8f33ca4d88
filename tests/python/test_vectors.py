"""The decoder against proto/vectors."""

import json
import math
import random
import subprocess
import sys
import unittest

import msgpack
from orrery import Decoder, MalformedError
from support import ROOT

FILE = ROOT / "proto/vectors/packed.json"
VECTORS = json.loads(FILE.read_text("utf-8"))


def message(text):
    return msgpack.unpackb(bytes.fromhex(text))


class Vectors(unittest.TestCase):
    def test_each_message_gives_the_stated_rows_as_bodies_and_bones(self):
        for case in VECTORS["decoded"]:
            decoder = Decoder()
            for step in case["steps"]:
                bodies = decoder.decode(message(step["message"]))["bodies"]
                poses = [pose for body in bodies for pose in [body, *body.get("bones", [])]]
                for pose, row in zip(poses, step["rows"], strict=True):
                    self.assertEqual([metres * 16384 for metres in pose["position"]], row["position"], case["name"])
                    length = math.hypot(*row["rotation"])
                    self.assertEqual([round(each * length) for each in pose["rotation"]], row["rotation"], case["name"])
                    if row["part"] == 0:
                        wanted = {"id": row["id"], "def": row["def"], **row["details"]}
                        wanted.update((key, row[key]) for key in ("asleep", "teleported_at") if row[key])
                        self.assertEqual(
                            {key: pose[key] for key in pose.keys() - {"position", "rotation", "bones"}}, wanted
                        )

    def test_a_malformed_message_is_refused_and_so_is_all_until_a_whole_one(self):
        for case in VECTORS["refused"]:
            with self.subTest(case["name"]):
                decoder = Decoder()
                *good, bad = map(message, case["messages"])
                for each in good:
                    decoder.decode(each)
                self.assertRaises(MalformedError, decoder.decode, bad)
                self.assertRaises(MalformedError, decoder.decode, {"blocks": []})
                self.assertEqual(decoder.decode({"blocks": [], "whole": True})["bodies"], [])

    def test_damage_raises_nothing_but_a_refusal(self):
        rng, refused = random.Random(1), 0
        for case in [case for case in VECTORS["decoded"] if "long" not in case["name"]] * 30:
            decoder = Decoder()
            try:
                for step in case["steps"]:
                    snapshot = message(step["message"])
                    snapshot["blocks"] = [bytearray(update) for update in snapshot["blocks"]]
                    for update in snapshot["blocks"]:
                        update[rng.randrange(len(update))] ^= rng.choice([0, 0, 1]) << rng.randrange(8)
                    decoder.decode(snapshot)
            except MalformedError:
                refused += 1
        self.assertGreater(refused, 50)

    def test_the_file_is_what_its_script_assembles(self):
        printed = subprocess.check_output([sys.executable, ROOT / "proto/vectors/assemble.py"])
        self.assertEqual(json.loads(printed), VECTORS)
