"""Writes the records of probe_vectors.json with the helper."""

import json
from pathlib import Path

import nyx_probe

for vector in json.loads((Path(__file__).parents[2] / "probe_vectors.json").read_text()):
    pairs = [pair for arg in vector["args"] for pair in arg.items()]
    nyx_probe.probe(vector["callee"], *(bytes(v) if kind == "Bytes" else v for kind, v in pairs))
