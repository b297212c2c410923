import os

import nyx_probe

nyx_probe.probe("sql", f"SELECT 1 WHERE name = '{os.environ.get('NYX_PAYLOAD')}'")  # sink
