"""A daemon for one test."""

import contextlib
import json
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("ORRERY", ROOT / "build/orrery")


@contextlib.contextmanager
def daemon(scene, *flags):
    """Gives its address."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "stage.json")
        path.write_text(json.dumps(scene))
        command = [PROGRAM, "serve", path, "--listen", "127.0.0.1:0", *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
            try:
                yield next(line for line in process.stdout if line.startswith("listening on")).split()[-1]
            finally:
                process.terminate()
