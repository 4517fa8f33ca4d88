"""The daemon under test, and the disk that it records to."""

import contextlib
import errno
import os
import re
import resource
import ssl
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from soak.verdict import Rest

IN_NAMESPACE = "ORRERY_SOAK_NAMESPACE"
HELLO_TIMEOUT_S = 20  # enough for a slow path on a busy machine
MOUNT = ["mount", "-t", "tmpfs", "-o", "size=96m", "soak"]


def enter_mount_namespace(scratch: Path) -> None:
    """Starts this program again with mounts that nothing else sees, if the system allows that."""
    unshare = ["unshare", "--mount"] + (["--map-root-user"] if os.geteuid() else [])
    with contextlib.suppress(FileNotFoundError):
        if subprocess.run([*unshare, *MOUNT, scratch], capture_output=True, check=False).returncode == 0:
            scratch.rmdir()
            os.execvpe("unshare", [*unshare, *sys.orig_argv], {**os.environ, IN_NAMESPACE: "1"})


class Daemon:
    """With no tmpfs of its own, its disk is made "full" by a limit of 0 on the size of its files."""

    def __init__(self, orrery: Path, folder: Path) -> None:
        self.recordings, self.log, identity = folder / "recordings", folder / "log.jsonl", folder / "tls.pem"
        self.recordings.mkdir()
        self.has_tmpfs = IN_NAMESPACE in os.environ
        if self.has_tmpfs:
            subprocess.run([*MOUNT, self.recordings], check=True)
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
        subprocess.run([*request.split(), "-keyout", identity, "-out", identity], check=True, capture_output=True)
        self.tls = ssl.create_default_context(cafile=identity)
        flags = "--listen 127.0.0.1:0 --threads 2 --log-format json --max-players 16 --step-timeout 0.5"
        flags += f" --hello-timeout {HELLO_TIMEOUT_S}"
        paths: list[str | Path] = [
            "--record",
            self.recordings,
            "--tls-cert",
            identity,
            "--scenes",
            Path(__file__).parent,
        ]
        with self.log.open("wb") as log:  # by way of `cat`, which the limit on size does not stop
            self.scribe = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=log)
        self.process = subprocess.Popen(
            [orrery, "serve", *flags.split(), *paths], stdout=subprocess.PIPE, stderr=self.scribe.stdin, text=True
        )
        assert self.process.stdout
        if not (line := self.process.stdout.readline()):
            raise SystemExit(f"the daemon did not start; see {self.log}")
        self.port = int(line.rsplit(":", 1)[1])

    def stop(self) -> int:
        self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()
            self.scribe.communicate()

    def unmount(self) -> None:
        if self.has_tmpfs:
            subprocess.run(["umount", self.recordings], check=True)

    @contextlib.contextmanager
    def full_disk(self) -> Iterator[None]:
        ballast = self.recordings / "ballast"
        limits = resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE)
        try:
            if self.has_tmpfs:
                fill(ballast)
            else:
                resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
            yield
        finally:
            ballast.unlink(missing_ok=True)
            resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, limits)

    def get(self, path: str) -> bytes:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{self.port}{path}", timeout=60) as response:
            body: bytes = response.read()
        return body

    def metrics(self) -> dict[str, float]:
        """Each name's series, added up."""
        totals: dict[str, float] = {}
        for name, value in re.findall(r"^orrery_(\w+)\S* (\S+)$", self.get("/metrics").decode(), re.MULTILINE):
            totals[name] = totals.get(name, 0) + float(value)
        return totals

    def holdings(self) -> Rest:
        own = Path(f"/proc/{self.process.pid}")
        anonymous_kib = int((own / "smaps_rollup").read_text().split("Anonymous:")[1].split()[0])
        return Rest(anonymous_kib / 1024, len(os.listdir(own / "fd")), len(os.listdir(own / "task")))


def fill(path: Path) -> None:
    with path.open("wb", buffering=0) as ballast:
        try:
            while True:
                ballast.write(bytes(1 << 20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
