"""`make install`, `make deb` and the clients' packages, used from a folder that has no checkout."""

import os
import re
import shutil
import sys
from pathlib import Path

from support import BUILD, ORRERY, ScratchTest, daemon, environment, fetch, run


class Install(ScratchTest):
    def install(self, goal="install"):
        run("make", goal, f"PREFIX={self.folder}/prefix")
        return self.folder / "prefix"

    def expect_demo_with_viewer(self, program):
        with daemon(program, "serve", cwd="/") as address:
            self.assertIn("<canvas", fetch(address, "/"))
            self.assertIn("decode", fetch(address, "/lib/msgpack/index.mjs"))
            run(program, "probe", address)

    def test_the_program_serves_the_demo_with_its_viewer(self):
        self.expect_demo_with_viewer(self.install() / "bin/orrery")

    def test_pkg_config_builds_the_example_against_either_library(self):
        lib = self.install() / "lib"
        found = environment(PKG_CONFIG_PATH=lib / "pkgconfig", LD_LIBRARY_PATH=lib)
        shutil.copy("examples/embed.c", self.folder)
        outputs = []
        for static in ([], ["--static"]):
            flags = run("pkg-config", "--cflags", "--libs", *static, "orrery", env=found).split()
            flags = ["-l:liborrery.a" if static and flag == "-lorrery" else flag for flag in flags]
            run("cc", "embed.c", *flags, "-o", "embed", cwd=self.folder)
            self.assertEqual("liborrery.so." in run("readelf", "--dynamic", self.folder / "embed"), not static)
            outputs.append(run(self.folder / "embed", env=found))
        self.assertEqual(outputs[0], outputs[1])
        self.assertTrue(outputs[0])

    def test_both_libraries_export_exactly_what_the_headers_declare(self):
        prefix = self.install()
        headers = "".join(path.read_text() for path in (prefix / "include").rglob("*.h"))
        declared = set(re.findall(r"^ORR_API [^(;]*?(\w+)\(", headers, re.MULTILINE))
        for library in (["--dynamic", prefix / "lib/liborrery.so"], [prefix / "lib/liborrery.a"]):
            symbols = run("nm", "--extern-only", "--defined-only", "--format=just-symbols", *library)
            self.assertEqual(set(symbols.split()) - {"orrery.o:"}, declared)

    def test_changed_settings_outlast_an_upgrade_and_are_all_that_uninstall_leaves(self):
        config = self.install() / "etc/orrery/config.json"
        config.write_text("{}")
        self.install()
        left = [path for path in self.install("uninstall").rglob("*") if path.is_symlink() or path.is_file()]
        self.assertEqual((left, config.read_text()), ([config], "{}"))

    def test_the_debian_package_unpacks_to_a_working_program(self):
        run("make", "deb")
        package = max(BUILD.glob("orrery_*.deb"), key=os.path.getmtime)
        self.assertIn("libuv1", run("dpkg-deb", "--field", package, "Depends"))
        run("dpkg-deb", "--raw-extract", package, self.folder / "root")
        run("md5sum", "--check", "DEBIAN/md5sums", cwd=self.folder / "root")
        unit = (self.folder / "root/lib/systemd/system/orrery.service").read_text()
        self.assertIn("ExecStart=/usr/bin/orrery serve --config /etc/orrery/config.json", unit)
        self.expect_demo_with_viewer(self.folder / "root/usr/bin/orrery")

    def test_the_javascript_client_packs_and_joins_a_match(self):
        packed = run("npm", "pack", "--workspace", "proto/js", "--pack-destination", self.folder).split()[-1]
        run("npm", "pack", "./node_modules/@msgpack/msgpack", "--ignore-scripts", "--pack-destination", self.folder)
        (self.folder / "package.json").write_text("{}")
        run("npm", "install", "--offline", packed, *self.folder.glob("msgpack-*.tgz"), cwd=self.folder)
        script = """import { connect } from "orrery-client";
            const client = await connect(process.argv[1]);
            console.log(client.status.match);
            client.close();"""
        with daemon(ORRERY, "serve") as address:
            self.assertEqual(run("node", "--input-type=module", "-e", script, address, cwd=self.folder), "demo\n")

    def test_the_python_client_installs_and_joins_a_match(self):
        source = shutil.copytree(Path("proto/python"), self.folder / "source")
        pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation"]
        run(*pip, "--target", self.folder / "site", source)
        shutil.rmtree(source)
        script = "import sys, orrery; print(orrery.Client(sys.argv[1]).welcome['match'])"
        with daemon(ORRERY, "serve") as address:
            self.assertEqual(run(sys.executable, "-c", script, address, cwd=self.folder / "site"), "demo\n")
