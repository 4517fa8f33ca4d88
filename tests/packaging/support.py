"""Running make, tools and a daemon, for the tests of what is shipped."""

import contextlib
import os
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path

BUILD = Path(os.environ.get("BUILD", "build")).resolve()
ORRERY = BUILD / "orrery"


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def environment(**more):
    return {**os.environ, **{name: str(value) for name, value in more.items()}}


def fetch(address, path):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"http://{address}{path}", timeout=60) as response:
        return response.read().decode()


@contextlib.contextmanager
def daemon(*command, **options):
    """Gives its address, on a free loopback port. It must then stop cleanly."""
    listening = [*command, "--listen", "127.0.0.1:0"]
    with subprocess.Popen(listening, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            line = process.stdout.readline()
            assert line.startswith("listening on "), process.stderr.read()
            yield line.split()[-1]
        finally:
            process.terminate()
        assert process.wait() == 0, process.stderr.read()


class ScratchTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
