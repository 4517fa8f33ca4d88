"""Reaching NATS, being refused by it, the caps, and the container files."""

import re
import subprocess
import unittest
import unittest.mock
from pathlib import Path

import audit
import yaml
from creds import write_creds
from fleet import Fleet, free_port, until
from streams import JetStream

SECRET = "open-sesame"


class Settings(unittest.TestCase):
    def setUp(self):
        self.fleet = Fleet()
        self.addCleanup(self.fleet.close)

    def file(self, name, content):
        (self.fleet.folder / name).write_bytes(content)
        return self.fleet.folder / name

    def expect_refusal(self, words, *flags):
        done = audit.orrery("serve", "--listen", "127.0.0.1:0", "--log-level", "debug", *flags)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertIn(words, done.stderr)
        self.assertNotIn(SECRET, done.stderr)

    def expect_service(self, *flags):
        (node,) = self.fleet.start_nodes(1, "flock", "--log-level", "debug", *flags)
        self.assertEqual(list(node.matches()), ["flock"])
        self.assertEqual(node.stop(), 0)
        self.assertNotIn(SECRET, node.log())

    def test_a_bad_setting_is_refused_by_name(self):
        nowhere = f"nats://127.0.0.1:{free_port()}"
        self.expect_refusal(f"cannot reach NATS at {nowhere}", "--nats", nowhere)
        self.expect_refusal('"--nats" has a secret', "--nats", nowhere.replace("//", f"//ann:{SECRET}@"))
        self.expect_refusal('"--nats" is', "--nats", nowhere.replace("nats", "http"))
        self.expect_refusal('"--advertise" needs --nats', "--advertise", "127.0.0.1:1")
        for words, *flags in (
            ('"--cluster" is', "--cluster", "a.b"),
            ('"--advertise" is', "--advertise", "127.0.0.1:1; script-src *"),
            ('"--lease" is', "--lease", "1"),
            ('"--nats-user" needs', "--nats-user", "ann"),
            ("--nats-token-file", "--nats-token-file", self.file("empty", b"\n")),
            ("--nats-creds", "--nats-creds", self.fleet.folder / "missing"),
            ('"--nats-ca" is', "--nats-ca", self.file("no.pem", b"no")),
            ("--watch", "--watch"),
        ):
            self.expect_refusal(words, "--nats", nowhere, *flags)

    def test_nats_without_jetstream_is_refused(self):
        self.fleet.start_nats(1, jetstream=False)
        self.expect_refusal("has no JetStream", "--nats", self.fleet.urls())

    def test_a_password_comes_from_a_file_however_that_was_saved(self):
        self.fleet.start_nats(1, "--user", "ann", "--pass", SECRET)
        nats, login = ["--nats", self.fleet.urls()], ["--nats-user", "ann", "--nats-password-file"]
        right = self.file("right", f"{SECRET}\r\n".encode("utf-16"))
        self.expect_refusal("refuses the credentials", *nats)
        self.expect_refusal("refuses the credentials", *nats, *login, self.file("wrong", f"{SECRET}!".encode()))
        self.expect_refusal('"--replicas" is 3', *nats, *login, right, "--replicas", "3")
        self.expect_refusal("does not ask for TLS", "--nats", self.fleet.urls().replace("nats", "tls"), *login, right)
        self.expect_service(*login, right)

    def test_a_creds_file_logs_in(self):
        config, known, unknown = write_creds(self.fleet.folder)
        self.fleet.start_nats(1, "--config", config)
        self.expect_refusal("refuses the credentials", "--nats", self.fleet.urls(), "--nats-creds", unknown)
        self.expect_service("--nats-creds", known)

    def certificate(self, name):
        """For 127.0.0.1, and its own authority."""
        paths = [self.fleet.folder / f"{name}.{ending}" for ending in ("crt", "key")]
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split()  # noqa: SIM905
        command += ["-subj", f"/CN={name}", "-addext", "subjectAltName=IP:127.0.0.1"]
        subprocess.run([*command, "-out", paths[0], "-keyout", paths[1]], check=True, capture_output=True)
        return paths

    def test_tls_checks_both_ends_and_the_servers_name(self):
        (crt, key), (own_crt, own_key) = self.certificate("server"), self.certificate("node")
        self.fleet.start_nats(
            1, "--auth", SECRET, "--tlsverify", "--tlscert", crt, "--tlskey", key, "--tlscacert", own_crt
        )
        nats, token = ["--nats", self.fleet.urls()], ["--nats-token-file", self.file("token", SECRET.encode())]
        own = ["--nats-cert", own_crt, "--nats-key", own_key, *token]
        self.expect_refusal("TLS with NATS", *nats, *own)
        self.expect_refusal("--nats-cert", *nats, "--nats-ca", crt, *token)
        self.expect_refusal("TLS with NATS", "--nats", f"localhost:{self.fleet.nats[0].port}", "--nats-ca", crt, *own)
        self.expect_service("--nats-ca", crt, *own)

    def test_the_caps_delete_only_finished_matches_of_their_own_cluster(self):
        (nats,) = self.fleet.start_nats(1)
        (capped,) = self.fleet.start_nodes(1, "--record-max-size", "0.001")
        (apart,) = self.fleet.start_nodes(1, "--cluster", "apart")
        for node in apart, capped:
            with node.admin() as admin:
                for name in "kept", "over":
                    admin.request("create", scene="flock", match=name, lockstep=True)
                admin.request("end", match="over")
        until(lambda: capped.metric("orrery_cluster_pruned_streams_total"), "the janitor")
        with JetStream(nats) as jet:
            left = sorted(name.rsplit("-", 2)[0] for name in jet.streams())
        self.assertEqual(left, ["apart-kept", "apart-over", "orrery-kept"])

    def test_the_container_files_settings_start_nodes_that_pass_their_probes(self):
        self.fleet.start_nats(1)
        services = yaml.safe_load(Path("docker/compose.cluster.yaml").read_text())["services"]
        *_, deployment = yaml.safe_load_all(Path("docker/kubernetes/cluster.yaml").read_text())
        (pod,) = deployment["spec"]["template"]["spec"]["containers"]
        self.assertEqual(pod["image"], "orrery:" + audit.orrery("--version").stdout.split()[1])
        known = set(re.findall(r"ORRERY_\w+", audit.orrery("generate", "man").stdout)) | {"ORRERY_SCENE"}
        for variables in services["node-1"]["environment"], {each["name"]: each["value"] for each in pod["env"]}:
            self.assertEqual(set(variables) - known, set())
            here = {
                "ORRERY_NATS": self.fleet.urls(),
                "ORRERY_TOKEN_KEY": str(self.file("key", b"0123456789abcdef" * 4)),
            }
            with unittest.mock.patch.dict("os.environ", {**variables, **here}):
                (node,) = self.fleet.start_nodes(1)
            for probe in "startupProbe", "readinessProbe", "livenessProbe":
                self.assertEqual(node.get(pod[probe]["httpGet"]["path"]), (200, "ok\n"))
