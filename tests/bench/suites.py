"""The real suites of suites.json, under their own runners and under perch."""

import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from math import isnan, nan
from statistics import median
from typing import Any

from peers import SUITES, installed_suite
from results import Row, Targets, at_most, guarded, print_table, progress
from stage import CONCURRENCY, MAX_WORKERS, Plan, Project, Tool, empty_project, perch
from watcher import Watcher

QUIET = 0.6  # seconds. Real tests wait on timers


@dataclass(frozen=True)
class Runner:
    once: str  # how a suite's command starts
    watch: str  # and what stands there for a watch
    failure: str  # a pattern for the first sign of a failed test
    workers: str = ""  # the flag that gives it as many as perch has

    def command(self, suite: dict[str, Any], watches: bool = False) -> Tool:
        start = f"{self.watch if watches else self.once} {self.workers}"
        return script(suite["command"].replace(self.once, start, 1))


RUNNERS = {
    "mocha": Runner("mocha", "mocha --watch --extension js,ts", r"[m\n] +1\) "),
    "node:test": Runner("node --test", "node --test --watch", "✖", CONCURRENCY),
    "vitest": Runner("vitest run", "vitest", r"×|FAIL|\d failed", MAX_WORKERS),
    "jest": Runner("jest", "jest --watch", r"FAIL|\d failed", MAX_WORKERS),
}


def script(command: str) -> Tool:
    """As npm would run it, without npm's own start."""
    return Tool(command, ("sh", "-c", f'PATH="$PWD/node_modules/.bin:$PATH"; exec {command}'))


@contextmanager
def copy_of(name: str) -> Iterator[Project]:
    with empty_project() as project:
        subprocess.run(["cp", "-a", f"{installed_suite(name)}/.", project.folder], check=True)
        project.commit()
        yield project


def whole_runs(suite: dict[str, Any], own: Project, ours: Project, count: int) -> list[float]:
    code = 1 if suite["expect"]["failed"] else 0
    command = RUNNERS[suite["runner"]].command(suite)
    (own_cold, our_cold), *warm = (
        (own.run_ms(command, code), ours.run_ms(perch("run"), code)) for _ in range(1 + count)
    )
    own_warm, our_warm = map(median, zip(*warm, strict=True))
    return [*(ms / 1000 for ms in (own_cold, own_warm, our_cold, our_warm)), own_warm / our_warm]


def apply_edit(watcher: Watcher, edit: dict[str, Any], failure: str) -> tuple[float, float]:
    original = (watcher.project.folder / edit["file"]).read_text()
    broken = original.replace(edit["old"], edit["new"], 1)
    times = watcher.edit(edit["file"], broken, failure, QUIET)
    watcher.mend(edit["file"], original, QUIET)
    return times


def middle(samples: Sequence[float]) -> float:
    return median([each for each in samples if not isnan(each)] or [nan])


def saves(suite: dict[str, Any], own: Project, ours: Project, count: int) -> list[list[float]]:
    """For each side: to the first failure, once and then again; to the last result; misses."""
    runner, edit = RUNNERS[suite["runner"]], suite["edit"]
    # The window's title, once it counts more failures than the suite has anyway.
    more = "|".join(map(str, range(suite["expect"]["failed"] + 1, edit["expect"]["failed"] + 1)))
    sides = [
        (runner.command(suite, watches=True), own, runner.failure),
        (perch(), ours, rf"\x1b\]2;\S+ ({more}) failed"),
    ]
    with ExitStack() as stack:
        watchers = {}
        for tool, project, failure in sides:
            watcher = stack.enter_context(Watcher(tool, project))
            watcher.await_first_run()
            watchers[watcher] = failure
        turns = [[apply_edit(w, edit, sign) for w, sign in watchers.items()] for _ in range(count)]
    figures = []
    for samples in zip(*turns, strict=True):
        firsts, lasts = zip(*samples, strict=True)
        missed = sum(map(isnan, firsts))
        figures.append([firsts[0], middle(firsts[1:]), middle(lasts), missed])
    return figures


def suites(plan: Plan) -> Targets:
    """A whole run and a save in each real suite, beside its own runner."""
    runs, edits = plan.samples(1), plan.samples(3)
    run_rows: list[Row] = []
    save_rows: list[Row] = []

    def measure(name: str, suite: dict[str, Any]) -> Targets:
        progress(f"timing {name}")
        with copy_of(name) as own, copy_of(name) as ours:
            whole = whole_runs(suite, own, ours, runs)
            run_rows.append([name, suite["runner"], *whole])
            its, our = saves(suite, own, ours, edits)
        save_rows.append([name, *(ms for pair in zip(its, our, strict=True) for ms in pair)])
        yield at_most(1.1, f"{name}, times its own runner's time", 1 / whole[-1])
        yield at_most(0, f"{name}, saves missed", our[-1])

    for name, suite in SUITES.items():
        if plan.only in name:
            yield from guarded(name, measure(name, suite))
    print_table(
        "A whole run: the first in a fresh copy, then the second.",
        ["Suite", "Runner", "Its cold s", "Its warm s", "perch cold s", "perch warm s"]
        + ["Times as fast"],
        run_rows,
    )
    print_table(
        f"The listed edit, made {edits} times: ms to the first failure the first time, the same"
        " when it is made again, and ms to the last result.",
        ["Suite", "Its first", "perch first", "Its again", "perch again"]
        + ["Its last", "perch last", "It missed", "perch missed"],
        save_rows,
    )
