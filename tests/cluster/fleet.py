"""NATS servers and Orrery nodes on loopback, each a process that the fleet starts and ends."""

import contextlib
import json
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from pathlib import Path

from orrery import Client

ORRERY = os.environ.get("ORRERY", "build/orrery")
PATIENCE_S = 90


def until(condition, what, patience=PATIENCE_S):
    """Gives the condition's first true value."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def free_port(taken=set()):  # noqa: B006
    """Below those that the system hands out, so that it stays free while its server is down."""
    while True:
        port = random.SystemRandom().randrange(20000, 32000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            if port not in taken:
                taken.add(port)
                return port


class Server:
    def __init__(self, name, port, command, folder):
        self.name, self.port, self.address = name, port, f"127.0.0.1:{port}"
        self.command, self.log_path = [str(word) for word in command], folder / f"{name}.log"
        self.process = None

    def start(self):
        with self.log_path.open("a") as log:
            self._log_start = log.tell()
            mortal = ["setpriv", "--pdeathsig", "KILL", *self.command]  # however the fleet itself ends
            self.process = subprocess.Popen(mortal, stdout=log, stderr=log, start_new_session=True)
        return self

    def wait_for_log(self, words):
        def has_said():
            said = words in self.log_path.read_bytes()[self._log_start :].decode()
            assert said or self.process.poll() is None, f"{self.name} has stopped:\n{self.log()}"
            return said

        until(has_said, f"{self.name} to say {words!r}")
        return self

    def log(self):
        return self.log_path.read_text()

    def send(self, number):
        self.process.send_signal(number)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Gives its exit status."""
        self.process.terminate()
        return self.process.wait(PATIENCE_S)

    @contextlib.contextmanager
    def frozen(self):
        self.send(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)
        try:
            yield
        finally:
            self.send(signal.SIGCONT)


class Nats(Server):
    def ready(self):
        return self.wait_for_log("Server is ready")


class Node(Server):
    def ready(self):
        return self.wait_for_log("listening on")

    def get(self, path):
        """Gives the status and the text."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(f"http://{self.address}{path}", timeout=PATIENCE_S) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, name):
        return sum(map(float, re.findall(rf"^{name}(?:{{.*}})? (\S+)$", self.get("/metrics")[1], re.MULTILINE)))

    def admin(self, **hello):
        return Client(self.address, timeout=PATIENCE_S, **{"role": "admin", "lobby": True, **hello})

    def matches(self, **hello):
        with self.admin(**hello) as admin:
            return {each["match"]: each for each in admin.request("list")["matches"]}


class Fleet:
    """Its files are in `folder` until it is closed."""

    def __init__(self):
        assert shutil.which("nats-server"), "there is no nats-server; run `make setup-cluster`"
        self.folder = Path(tempfile.mkdtemp(prefix="orrery-cluster-"))
        self.scenes = self.folder / "scenes"
        self.scenes.mkdir()
        self.nats, self.nodes, self._others = [], [], []

    def close(self, keep=False):
        for server in self.nodes + self._others + self.nats:
            if server.process:
                server.kill()
        if not keep:
            shutil.rmtree(self.folder)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def start_nats(self, count, *flags, jetstream=True):
        routes = [f"nats://127.0.0.1:{free_port()}" for _ in range(count)]
        for index, route in enumerate(routes):
            name, port = f"nats-{index + 1}", free_port()
            command = ["nats-server", "--addr", "127.0.0.1", "--port", port, "--name", name, *flags]
            if jetstream:
                command += ["--jetstream", "--store_dir", self.folder / name]
            if count > 1:
                command += ["--cluster_name", "loopback", "--cluster", route, "--routes", ",".join(routes)]
            self.nats.append(Nats(name, port, command, self.folder).start())
        return [server.ready() for server in self.nats]

    def urls(self):
        return ",".join(f"nats://{server.address}" for server in self.nats)

    def start_nodes(self, count, *flags, advertise=True, ports=None):
        added = []
        for port in ports or [free_port() for _ in range(count)]:
            name, address = f"node-{len(self.nodes) + 1}", f"127.0.0.1:{port}"
            command = [ORRERY, "serve", "--listen", address, "--nats", self.urls(), "--node", name]
            command += ["--scenes", self.scenes, *(["--advertise", address] if advertise else []), *flags]
            added.append(Node(name, port, command, self.folder).start())
            self.nodes.append(added[-1])
        for node in added:
            node.ready()
        for node in added:
            until(lambda node=node: node.metric("orrery_cluster_nodes") >= len(added), "the nodes to meet")
        return added

    def node_named(self, name):
        return next(node for node in self.nodes if node.name == name)

    def add_scene(self, name, scene):
        (self.scenes / name).write_text(json.dumps(scene))
        return name

    def start_replay(self):
        """Gives the server, and the folder into which it has copied every recording."""
        port, copies = free_port(), self.folder / "copies"
        command = [ORRERY, "replay", copies, "--listen", f"127.0.0.1:{port}", "--nats", self.urls()]
        self._others.append(Node("replay", port, command, self.folder).start())
        return self._others[-1].ready(), copies
