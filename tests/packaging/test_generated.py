"""What `orrery generate` prints, as read by groff, the shells and a JSON Schema validator."""

import json
import re
import subprocess
from pathlib import Path

import jsonschema
from support import ORRERY, ScratchTest, run

AGENT = {"sphere": 1, "agent": {"max_speed": 1}}


def steering(behaviour):
    return {"bodies": [{**AGENT, "agent": {"max_speed": 1, "steer": [behaviour]}}]}


SCENES = [
    {"$schema": "scene.schema.json", "tick_rate": 30},
    {"tick_rate": 0},
    {"tickrate": 30},
    {"gravity": [0, 1]},
    {"seed": 1.5},
    {"bodies": [{"sphere": 1, "damping": 0.5, "mass": None, "lock_rotation": [True, False, True]}]},
    {"bodies": [{"position": [0, 0, 0]}]},
    {"bodies": [{"sphere": 1, "box": [1, 1, 1]}]},
    {"bodies": [{"sphere": 1, "motion": "still"}]},
    {"bodies": [{"shapes": [{"sphere": 1, "colour": 1}]}]},
    {"bodies": [AGENT]},
    {"bodies": [{**AGENT, "agent": {}}]},
    {"materials": {"red": [1, 0, 0], "grey": {"color": 0.5}}},
    {"materials": {"red": {"colour": 1}}},
    steering({"do": "seek", "target": [1, 2, 3]}),
    steering({"do": "seek"}),
    steering({"do": "avoid", "target": 1}),
    steering({"do": "dance"}),
]


def without_comments(text):
    """Plain JSON, from a scene's."""
    string = r'("(?:\\.|[^"\\])*")'
    for extra in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[\]}])"):
        text = re.sub(f"{string}|{extra}", lambda found: found[1] or "", text, flags=re.DOTALL)
    return text


class Generated(ScratchTest):
    def generate(self, what):
        (self.folder / what).write_text(run(ORRERY, "generate", what))
        return self.folder / what

    def validator(self):
        schema = json.loads(self.generate("schema").read_text())
        jsonschema.Draft7Validator.check_schema(schema)
        return jsonschema.Draft7Validator(schema)

    def test_the_schema_takes_every_built_in_scene(self):
        validator, paths = self.validator(), Path("examples/scenes").rglob("[!.]*.json")
        scenes = [path for path in paths if path.parent.name in ("scenes", path.stem)]
        self.assertGreater(len(scenes), 4)
        for path in scenes:
            with self.subTest(path):
                validator.validate(json.loads(without_comments(path.read_text())))

    def test_the_schema_agrees_with_the_program_on_good_and_bad_scenes(self):
        validator, path = self.validator(), self.folder / "scene.json"
        for scene in SCENES:
            path.write_text(json.dumps(scene))
            loads = subprocess.run([ORRERY, "check", path], capture_output=True).returncode == 0
            self.assertEqual(validator.is_valid(scene), loads, scene)

    def test_the_man_page_is_clean_and_has_every_flag_of_serve(self):
        page = self.generate("man")
        self.assertEqual(run("sh", "-c", f"groff -man -Tascii -wall -z {page} 2>&1"), "")
        text = run("groff", "-man", "-Tascii", "-P-cbou", "-rLL=500n", page)
        for flag in re.findall(r"^  (--\S+)", run(ORRERY, "serve", "--help"), re.MULTILINE):
            self.assertRegex(text, f"{flag}.*, ORRERY_{flag[2:].upper().replace('-', '_')}")

    def complete_in_bash(self, line):
        words = line.split(" ")
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _orrery orrery "${@: -1}" "${@: -2:1}"'
        return run("bash", "-c", script + '; echo "${COMPREPLY[@]}"', self.generate("bash"), *words).split()

    def complete_in_fish(self, line):
        lines = run("fish", "--no-config", "-c", f"source {self.generate('fish')}; complete -C '{line}'").splitlines()
        return [each.split("\t")[0] for each in lines]

    def test_shells_complete_subcommands_flags_and_words(self):
        for complete in (self.complete_in_bash, self.complete_in_fish):
            self.assertEqual(complete("orrery ser"), ["serve"])
            self.assertEqual(complete("orrery serve demo --tls-"), ["--tls-cert", "--tls-key"])
            self.assertEqual(complete("orrery run --simd av"), ["avx2", "avx512"])
        run("zsh", "-n", self.generate("zsh"))
