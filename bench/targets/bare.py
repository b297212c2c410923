"""The least that a persistent worker does: call the function, and answer with one record."""

import json
import os
import time

from sample import query

while data := os.read(0, 4096):
    argument = {"kind": "String", "value": query(data.decode())}
    record = {"sink_callee": "return", "args": [argument], "captured_at_ns": time.time_ns()}
    record["payload_id"] = "p1"
    os.write(1, json.dumps(record).encode() + b"\n")
