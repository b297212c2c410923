"""Talks TLS to itself, with the system's library, until its standard input closes."""

import select
import sys

from peer import send

rounds = 0
while not select.select([sys.stdin], [], [], 0.01)[0]:
    # Every marker starts like this, and the host would show in a report too.
    send(b"GET /nyx-bystander HTTP/1.1\r\nHost: bystander.test\r\n\r\n", name="bystander.test")
    rounds += 1
print(rounds)
