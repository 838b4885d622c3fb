#!/usr/bin/env python3
"""Measure perch beside its peers. Exits 1 when a target is missed."""

import argparse
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from asking import explain, status
from first import first
from large import large
from peers import PEERS, SUITES, install_peers, installed_suite
from realistic import realistic
from results import Targets, guarded, print_table
from runners import driven, runners, targets
from runs import cached, full, shared
from saves import edits, save, scale
from screen import screen, start
from stage import Plan
from suites import suites
from tracer import tracer
from type_check import types

# A comparison's name is its function's.
COMPARISONS: list[Callable[[Plan], Targets]] = [
    *(save, scale, edits, start, full, shared, cached, tracer),
    *(runners, driven, targets, types, screen, large, realistic, suites, first),
    *(status, explain),
]


def main() -> None:
    by_name = {comparison.__name__: comparison for comparison in COMPARISONS}
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="\n".join(f"{name:8} {each.__doc__}" for name, each in by_name.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="comparisons (default: all)")
    add(
        "--only",
        default="",
        metavar="TEXT",
        help="just the runners or suites with this in their name",
    )
    add("--against", type=Path, metavar="PERCH", help="another build, for `save` to time too")
    add("--smoke", action="store_true", help="one sample on few files, to see that it all runs")
    args = parser.parse_args()
    names = args.names or list(by_name)
    for name in set(names) - set(by_name):
        parser.error(f"no comparison is named {name}; there are {', '.join(by_name)}")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))

    install_peers()
    for name in SUITES if "suites" in names else ():
        installed_suite(name)
    node = subprocess.check_output(["node", "--version"], text=True).strip()
    peers = ", ".join(f"{name} {version}" for name, version in PEERS.items())
    print(f"{len(os.sched_getaffinity(0))} cores, Node {node}, {peers}")

    plan, missed, began = Plan(args.smoke, args.only, args.against), 0, time.monotonic()
    for name in names:
        print(f"\n## {name}\n\n{by_name[name].__doc__}", flush=True)
        started = time.monotonic()
        results = list(guarded(name, by_name[name](plan)))
        print_table(
            f"`{name}` took {time.monotonic() - started:.0f} s.",
            ["Target", "Figure", "Result"],
            [[each.text, each.figure, "met" if each.is_met else "MISSED"] for each in results],
        )
        missed += sum(not each.is_met for each in results)
    print(f"\nTargets missed: {missed}. It all took {time.monotonic() - began:.0f} s.")
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
