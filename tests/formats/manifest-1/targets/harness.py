import json
import os

command = {"kind": "String", "value": "echo " + os.environ.get("NYX_PAYLOAD", "")}
record = {"sink_callee": "os.system", "args": [command], "captured_at_ns": 1, "payload_id": "x"}
with open(os.environ["NYX_PROBE_PATH"], "a") as channel:
    print(json.dumps(record), file=channel)
