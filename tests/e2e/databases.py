"""Real database servers for the driver tests.

A sandbox cannot reach the host's sockets, so the server runs inside it. `add_postgres` and
`add_mariadb` put a script into a project; the target runs it while it loads (`sh postgres.sh`),
and it returns once the server listens on the sandbox's own loopback. The sandbox
ends the server.

Either server has the table `items (id, name)` and lets USER in without a password.
"""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

HOST, USER = "127.0.0.1", "tester"
POSTGRES = {"host": HOST, "port": 5432, "user": USER, "database": "postgres"}
MARIADB = {"host": HOST, "port": 3306, "user": USER, "database": "shop"}

SCHEMA = "CREATE TABLE items (id INTEGER, name TEXT);\nINSERT INTO items VALUES (1, 'lamp');\n"
NOBODY = 65534

# PostgreSQL insists on owning its data folder, so each start works on a copy.
POSTGRES_SCRIPT = """set -e
data=$(mktemp -d)
tar -xf "$(dirname "$0")/postgres.tar" -C "$data"
chmod 700 "$data"
{programs}/postgres -D "$data" -h {host} -p {port} -k '' -F -c shared_buffers=2MB \\
    -c max_connections=20 -c autovacuum=off -c jit=off >"$data.log" 2>&1 &
until grep -qs '^ready' "$data/postmaster.pid"; do
    kill -0 $! || {{ cat "$data.log" >&2; exit 1; }}
    sleep 0.01
done
"""

# Without grant tables and InnoDB, MariaDB starts from an empty folder.
MARIADB_SCRIPT = """set -e
data=$(mktemp -d)
cat >"$data.sql" <<'END'
CREATE DATABASE {database};
USE {database};
{schema}END
{server} --no-defaults --datadir="$data" --socket="$data/socket" --pid-file="$data/pid" \\
    --bind-address={host} --port={port} --init-file="$data.sql" --skip-grant-tables \\
    --skip-name-resolve --skip-innodb --default-storage-engine=MyISAM --key-buffer-size=1M \\
    --aria-pagecache-buffer-size=1M >"$data.log" 2>&1 &
until grep -qs 'ready for connections' "$data.log"; do
    kill -0 $! || {{ cat "$data.log" >&2; exit 1; }}
    sleep 0.01
done
"""


def _find(program, folders):
    found = shutil.which(program, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    assert found, f"{program} is not installed; `make test` installs it"
    return Path(found).resolve()


def add_postgres(project):
    """Write postgres.sh and the initial data into `project`."""
    programs = _find("initdb", Path("/usr/lib/postgresql").glob("*/bin")).parent
    # PostgreSQL refuses to run as root.
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
    with tempfile.TemporaryDirectory(dir="/tmp") as data:
        if user:
            os.chown(data, NOBODY, NOBODY)
        options = {"check": True, "cwd": data, "stdout": subprocess.DEVNULL, "text": True, **user}
        settings = ["-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync", "--wal-segsize=1"]
        subprocess.run([programs / "initdb", "-D", data, "-U", USER, *settings], **options)
        single = [programs / "postgres", "--single", "-F", "-D", data, POSTGRES["database"]]
        subprocess.run(single, input=SCHEMA, **options)
        subprocess.run(["tar", "-cf", project / "postgres.tar", "-C", data, "."], check=True)
    (project / "postgres.sh").write_text(POSTGRES_SCRIPT.format(programs=programs, **POSTGRES))


def add_mariadb(project):
    """Write mariadb.sh into `project`."""
    server = _find("mariadbd", ["/usr/sbin"])
    script = MARIADB_SCRIPT.format(server=server, schema=SCHEMA, **MARIADB)
    (project / "mariadb.sh").write_text(script)
