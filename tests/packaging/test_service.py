"""The systemd unit, the metrics with their dashboard, and the container files."""

import configparser
import json
import os
import re
import shlex
import socket
import subprocess
import unittest
from pathlib import Path

import yaml
from support import ORRERY, ScratchTest, daemon, environment, fetch, run


class Service(ScratchTest):
    def unit(self):
        run("make", "install", f"PREFIX={self.folder}")
        return self.folder / "lib/systemd/system/orrery.service"

    def test_systemd_finds_the_unit_sound_and_well_confined(self):
        unit = self.unit()
        run("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", unit)
        run("systemd-analyze", "security", "--offline=true", "--threshold=15", unit)

    def test_the_units_command_reports_to_systemd_and_resumes_its_match(self):
        unit = configparser.ConfigParser(strict=False, interpolation=None)
        unit.read(self.unit())
        command = shlex.split(unit["Service"]["ExecStart"].replace("%S", str(self.folder)))
        (self.folder / "orrery").mkdir()
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
            systemd.bind(str(self.folder / "notify"))
            systemd.settimeout(60)
            told = environment(NOTIFY_SOCKET=systemd.getsockname(), WATCHDOG_USEC=400000)
            epochs = []
            for _ in range(2):
                with daemon(*command, env=told) as address:
                    self.assertEqual([systemd.recv(99) for _ in range(3)], [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"])
                    (match,) = json.loads(run(ORRERY, "ctl", "list", "--connect", address, "--json"))["matches"]
                    epochs.append(match["epoch"])
                while systemd.recv(99) != b"STOPPING=1":
                    pass
        self.assertEqual(epochs, [1, 2])

    def test_promtool_takes_the_metrics_and_every_query_of_the_dashboard(self):
        with daemon(ORRERY, "serve") as address:
            metrics = fetch(address, "/metrics")
        run("promtool", "check", "metrics", input=metrics)
        panels = json.loads(Path("packaging/grafana/orrery.json").read_text())["panels"]
        queries = [target["expr"].replace("$__rate_interval", "1m") for panel in panels for target in panel["targets"]]
        rules = [{"record": f"query{index}", "expr": query} for index, query in enumerate(queries)]
        (self.folder / "rules").write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
        run("promtool", "check", "rules", self.folder / "rules")
        served = set(re.findall(r"^\w+", metrics, re.MULTILINE))
        self.assertEqual(set(re.findall(r"orrery_\w+", " ".join(queries))) - served, set())

    def test_the_manual_lists_exactly_the_metrics_that_are_served(self):
        with daemon(ORRERY, "serve") as address:
            served = set(re.findall(r"^# TYPE (\w+)", fetch(address, "/metrics"), re.MULTILINE))
        self.assertEqual(set(re.findall(r"`(orrery_[a-z_]+)`", Path("docs/operations.md").read_text())), served)


class Containers(ScratchTest):
    def expect_a_daemon_to_start_with(self, variables, probes):
        settings = set(re.findall(r"ORRERY_\w+", run(ORRERY, "generate", "man"))) | {"ORRERY_SCENE"}
        self.assertEqual(set(variables) - settings, set())
        key = self.folder / "key"
        key.write_text("0123456789abcdef" * 4)
        here = {name: value.replace("/data", str(self.folder)) for name, value in variables.items()}
        with daemon(ORRERY, "serve", env=environment(**{**here, "ORRERY_TOKEN_KEY": key})) as address:
            self.assertEqual({fetch(address, path) for path in probes}, {"ok\n"})

    def test_the_compose_files_settings_start_a_daemon(self):
        compose = yaml.safe_load(Path("docker/compose.yaml").read_text())
        self.expect_a_daemon_to_start_with(compose["services"]["orrery"]["environment"], ["/healthz"])

    def test_the_pods_settings_start_a_daemon_that_passes_its_probes(self):
        _, stateful_set = yaml.safe_load_all(Path("docker/kubernetes/orrery.yaml").read_text())
        (container,) = stateful_set["spec"]["template"]["spec"]["containers"]
        self.assertEqual(container["image"], "orrery:" + run(ORRERY, "--version").split()[1])
        probes = [value["httpGet"]["path"] for key, value in container.items() if key.endswith("Probe")]
        self.expect_a_daemon_to_start_with({each["name"]: each["value"] for each in container["env"]}, probes)

    @unittest.skipUnless(os.geteuid() == 0, "chroot needs root")
    def test_the_images_files_are_enough_to_serve_and_to_check_health(self):
        run("sh", "docker/make-root.sh", ORRERY, self.folder)
        inside = ["chroot", "--userspec=65532:65532", self.folder / "root", "/usr/bin/orrery"]
        with daemon(*inside, "serve") as address:
            self.assertIn("<canvas", fetch(address, "/"))
            run(*inside, "probe", env=environment(ORRERY_LISTEN=address))
        self.assertEqual(subprocess.run([*inside, "probe", address], capture_output=True).returncode, 1)
