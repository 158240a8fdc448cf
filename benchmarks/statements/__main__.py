"""`python -m benchmarks.statements [SET] [--peer NAME] [--failures]` scores `claim`.

SET is `practice`, `held-aside` or a file. The held-aside half measures how `claim` does on
statements that it was not tuned to, so its failures are never listed.
"""

import argparse
import time
from collections import defaultdict
from statistics import median

import exactperc as ep
from benchmarks.statements import load, peers

SECONDS = 3  # of processor time, for each statement
PEERS = {"SymPy": peers.sympy_verdict, "Maxima": peers.maxima_verdict}


def our_verdict(row, seconds):
    start = time.process_time()
    try:
        options = {name: row[name] for name in ("given", "integer", "real")}
        verdict = ep.claim(row["statement"], seconds=seconds, **options).verdict
    except ep.InputError:
        verdict = "refused"
    return verdict, time.process_time() - start


def score(name, solver, rows, list_failures):
    right, wrong, times = defaultdict(list), 0, []
    for row in rows:
        verdict, seconds = solver(row, SECONDS)
        wanted, opposite = ("verified", "refuted")[:: 1 if row["true"] else -1]
        success = verdict == wanted and seconds <= SECONDS
        wrong += verdict == opposite
        times.append(seconds)
        for group in (row["category"], "all"):
            right[group, wanted].append(success)
        if list_failures and not success:
            print(f"  {row['true']} {verdict} {seconds:.1f} s: {row['statement']} {row['given']}")
    print(f"{name}: {wrong} wrong verdicts, median {median(times):.3f} s")
    for group in [*dict.fromkeys(row["category"] for row in rows), "all"]:
        tallies = (
            f"{verdict} {sum(right[group, verdict]):3} of {len(right[group, verdict]):3}"
            for verdict in ("verified", "refuted")
        )
        print(f"  {group:16}", *tallies, sep="   ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", nargs="?", default="held-aside")
    parser.add_argument("--peer", choices=PEERS, help="score this program instead")
    parser.add_argument("--failures", action="store_true", help="list what was not settled")
    parser.add_argument("--only", nargs="+", metavar="CATEGORY")
    options = parser.parse_args()
    if options.failures and "held-aside" in options.set:
        parser.error("the failures of the held-aside half are not to be read")
    rows = [r for r in load(options.set) if not options.only or r["category"] in options.only]
    score(options.peer or "exactperc", PEERS.get(options.peer, our_verdict), rows, options.failures)


if __name__ == "__main__":
    main()
