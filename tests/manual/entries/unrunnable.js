// The blocks that are not run here, each with the reason.
const PSEUDOCODE = "pseudocode; three decoders that follow it pass proto/vectors/packed.json";

export const unrunnable = {
  "docs/ai.md": {
    "steer = wrap(": "a formula; tests/ai/cars.c holds the engine to it",
    "push = sum over obstacles": "a formula; tests/ai/potential.c holds the engine to it",
  },
  "docs/architecture.md": { "server -> rules": "a diagram; make/check_structure.py holds the includes to it" },
  "docs/d3d11.md": { "[HOST:PORT] [flags]": "a synopsis" },
  "docs/recordings.md": {
    "84a47469636ba6": "data; tests/program/recording.c reads it from the page, and decodes a recording with it",
    "SEGM FILE...": "a grammar",
  },
  "proto/packed.md": { "if new_span != span": PSEUDOCODE, "position = wrap(position + move)": PSEUDOCODE },
  "viewers/README.md": {
    "per vertex:": "a formula; tests/pixels/reference.js holds both viewers to it",
    "eye = target": "a formula; tests/pixels/reference.js holds both viewers to it",
  },
};
