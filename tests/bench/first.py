"""Random breaking edits inside functions of the real suites: how soon does a failure show?"""

import json
import random
import re
import select
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import isnan, nan
from statistics import median
from typing import Any

from peers import SUITES
from results import Row, Target, Targets, at_least, row_by_row
from stage import Plan, Project, perch
from suites import QUIET, RUNNERS, copy_of
from watcher import Watcher

SEED = 1
FLIPS = {" === ": " !== ", " !== ": " === ", " == ": " != ", " && ": " || ", "if (!": "if ("}
NOT_SOURCE = re.compile(r"test|spec|bench|example|^dist/|^build/|\.d\.c?ts$|\.min\.js$")
PATIENCE = 20  # seconds. An edit that makes a test spin is left out
OWN_EDITS = 4  # the own watch takes a whole run for each, and another for the mend

Event = dict[str, Any]


@dataclass(frozen=True)
class Edit:
    name: str
    original: str
    broken: str
    callers: frozenset[str]


class EventWatch:
    def __init__(self, project: Project) -> None:
        command = perch("watch", "--reporter", "events").command
        self.process = subprocess.Popen(
            command,
            cwd=project.folder,
            env=project.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        self.unread = b""

    def events(self, patience: float = PATIENCE) -> Iterator[Event]:
        assert self.process.stdout
        end = time.monotonic() + patience
        while (
            b"\n" in self.unread
            or select.select([self.process.stdout], [], [], max(0, end - time.monotonic()))[0]
        ):
            if b"\n" not in self.unread:
                self.unread += self.process.stdout.read(1 << 20)
                continue
            line, self.unread = self.unread.split(b"\n", 1)
            yield json.loads(line)

    def skip_to(self, is_wanted: Callable[[Event], bool], patience: float = PATIENCE) -> None:
        any(map(is_wanted, self.events(patience)))


def is_idle(event: Event) -> bool:
    return bool(event["event"] == "idle")


def random_edits(project: Project) -> Iterator[Edit]:
    """Each flips one condition in a function that some test runs."""
    listing = subprocess.check_output(["git", "ls-files", "*.[jt]s"], cwd=project.folder, text=True)
    texts = {
        name: (project.folder / name).read_text()
        for name in listing.split()
        if not NOT_SOURCE.search(name)
    }
    places = [
        (name, found.start(), old)
        for name, text in texts.items()
        for old in FLIPS
        for found in re.finditer(re.escape(old), text)
    ]
    random.Random(SEED).shuffle(places)
    for name, at, old in places:
        text, end = texts[name], at + len(old)
        line = text.count("\n", 0, at) + 1
        why = subprocess.run(
            perch("why", f"{name}:{line}").command,
            cwd=project.folder,
            env=project.env,
            capture_output=True,
            text=True,
            check=False,
        )
        callers = frozenset(
            word
            for word in why.stdout.split()
            if word != name and (project.folder / word).is_file()
        )
        if why.returncode == 0 and callers and "\n  runs " in why.stdout:
            yield Edit(name, text, text[:at] + FLIPS[old] + text[end:], callers)


def try_edit(watch: EventWatch, project: Project, edit: Edit, red: set[str]) -> tuple[float, bool]:
    """The time to the first failure, or NaN, and whether one of the first two files fails."""
    start, first_ms = time.monotonic(), nan
    (project.folder / edit.name).write_text(edit.broken)
    order: list[str] = []
    ended: set[str] = set()
    failed: set[str] = set()
    watch.skip_to(lambda event: bool(event["event"] == "run-start"))
    for event in watch.events():
        if event["event"] in ("test", "file"):
            order += [] if event["file"] in order else [event["file"]]
            ended |= {event["file"]} if event["event"] == "file" else set()
            if event["status"] == "failed" and event.get("id", event["file"]) not in red:
                first_ms = first_ms if failed else 1000 * (time.monotonic() - start)
                failed.add(event["file"])
        is_decided = failed & set(order[:2]) or (failed and ended >= set(order[:2]))
        if is_decided or ended >= edit.callers or is_idle(event):
            break
    (project.folder / edit.name).write_text(edit.original)
    watch.skip_to(is_idle)
    return first_ms, bool(failed & set(order[:2]))


def own_times(suite: dict[str, Any], project: Project, edits: list[Edit]) -> list[float]:
    runner = RUNNERS[suite["runner"]]
    times = []
    with Watcher(runner.command(suite, watches=True), project) as watcher:
        watcher.await_first_run()
        for edit in edits:
            times.append(watcher.edit(edit.name, edit.broken, runner.failure, QUIET)[0])
            watcher.mend(edit.name, edit.original, QUIET)
    return [ms for ms in times if not isnan(ms)] or [nan]


def measure(plan: Plan, name: str) -> tuple[Row, list[Target]]:
    results: dict[Edit, tuple[float, bool]] = {}
    with copy_of(name) as project:
        watch = EventWatch(project)
        with watch.process:
            red: set[str] = set()
            for event in watch.events(10 * PATIENCE):
                red |= (
                    {event.get("id", event["file"])} if event.get("status") == "failed" else set()
                )
                if is_idle(event):
                    break
            for edit in random_edits(project):
                result = try_edit(watch, project, edit, red)
                results |= {} if isnan(result[0]) else {edit: result}
                if len(results) == plan.samples(30):
                    break
            watch.process.terminate()
        own = own_times(SUITES[name], project, list(results)[: plan.samples(OWN_EDITS)])
    times = sorted(ms for ms, _ in results.values())
    share = 100 * sum(hit for _, hit in results.values()) / len(results)
    row: Row = [
        len(times),
        share,
        median(times),
        times[int(0.9 * (len(times) - 1))],
        median(own),
        max(own),
    ]
    return row, [at_least(85, f"{name}, % of edits that fail one of the first two files", share)]


def first(plan: Plan) -> Targets:
    """Random breaking edits inside functions, in each real suite."""
    return row_by_row(
        f"To the first failure, in ms. The own watch gets the first {OWN_EDITS} of the edits.",
        ["Suite", "Edits", "In the first two, %", "Median", "p90", "Its median", "Its slowest"],
        {name: partial(measure, plan, name) for name in SUITES},
        plan.only,
    )
