"""The soak's judge must tell a leak from noise, and a broken promise from a gap."""

import unittest

from soak.verdict import Promise, Rest, growth_faults, recording_fault


def faults_of(mib=lambda _: 30, descriptors=lambda _: 14, threads=lambda _: 12):
    return " ".join(growth_faults([Rest(mib(i), descriptors(i), threads(i)) for i in range(30)]))


class Growth(unittest.TestCase):
    def test_a_warm_up_and_one_busy_moment_are_no_leak(self):
        self.assertEqual(
            faults_of(mib=lambda i: 60 if i == 27 else min(10 + 3 * i, 30), threads=lambda i: 12 + 4 * (i > 3)), ""
        )

    def test_a_quarter_of_a_mib_a_round_is_a_leak(self):
        self.assertIn("memory grew", faults_of(mib=lambda i: 30 + i / 4))

    def test_one_descriptor_is_a_leak(self):
        self.assertIn("descriptors", faults_of(descriptors=lambda i: 14 + (i > 20)))

    def test_threads_that_keep_starting_are_a_leak(self):
        self.assertIn("threads", faults_of(threads=lambda i: 12 + i // 5))


class Recordings(unittest.TestCase):
    def test_only_a_full_disk_excuses_a_gap_or_a_missing_end(self):
        whole = {"ticks": 100, "truncated": False, "unrecorded_ticks": 0}
        self.assertIsNone(recording_fault(whole, Promise(90, 100)))
        for flaw in ({"truncated": True}, {"unrecorded_ticks": 5}, {"ticks": 95}):
            self.assertIsNotNone(recording_fault(whole | flaw, Promise(90, 100)))
            self.assertIsNone(recording_fault(whole | flaw, Promise(90, 100, met_full_disk=True)))

    def test_nothing_excuses_the_loss_of_an_acknowledged_tick(self):
        cut = {"ticks": 80, "truncated": True, "unrecorded_ticks": 0}
        self.assertIn("acknowledged", recording_fault(cut, Promise(90, met_full_disk=True)))
