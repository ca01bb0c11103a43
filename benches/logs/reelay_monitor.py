"""Checks a log for mutual exclusion with Reelay, and exits with 1 at a violation."""

import csv
import sys

import reelay

HOLDS = "(not {event: free, process: *q, resource: *r}) since {event: grant, process: *q, resource: *r}"
PATTERN = f"forall[r]. ({{event: grant, resource: *r}} -> (not (exists[q]. (pre ({HOLDS})))))"

monitor = reelay.discrete_timed_monitor(pattern=PATTERN, condense=False)
with open(sys.argv[1], newline="") as log:
    sys.exit(0 if all(monitor.update(row)["value"] for row in csv.DictReader(log)) else 1)
