"""`perch status` and `perch explain`, as a script or a coding agent would call them."""

import random
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from statistics import median

import realistic_projects as projects
from first import NOT_SOURCE, SEED, Edit, random_edits
from realistic import FAILURE, FILES, prices_of, realistic_project
from results import Row, Target, Targets, at_least, at_most, progress, row_by_row
from stage import WORKERS, Plan, Project, perch
from suites import QUIET, copy_of, script
from watcher import Watcher

RELATED = {
    "vitest": f"vitest related --run --maxWorkers={WORKERS}",
    "jest": f"jest --maxWorkers={WORKERS} --findRelatedTests",
}
GUILTY_SUITES = ["lunr", "find-my-way", "zod", "tanstack-query-core"]
HARMLESS = 9
# A statement that may have another before it.
STATEMENT = re.compile(r"[{;]\n +(?=(const|let|var|return) )")


def call(project: Project, *args: str) -> tuple[str, float]:
    start = time.monotonic()
    result = subprocess.run(
        perch(*args).command,
        cwd=project.folder,
        env=project.env,
        capture_output=True,
        text=True,
        check=False,
    )
    return result.stdout, 1000 * (time.monotonic() - start)


@contextmanager
def in_background(project: Project) -> Iterator[str]:
    """Gives the first answer."""
    try:
        yield call(project, "status")[0]
    finally:
        call(project, "stop")


def measure_status(plan: Plan, flavor: str) -> tuple[Row, list[Target]]:
    added, whole = [], []
    with realistic_project(flavor) as (project, order):
        name, text = prices_of(project)
        with Watcher(perch(), project) as watcher:
            watcher.await_first_run()
            idle = median(project.run_ms(perch("status")) for _ in range(plan.samples(20)))
            for n in order[3:][: plan.samples(3)]:
                watcher.expect(FAILURE)
                start = watcher.save(name, projects.broken(text, n))
                with subprocess.Popen(
                    perch("status", "--bail").command,
                    cwd=project.folder,
                    env=project.env,
                    stdout=subprocess.DEVNULL,
                ):
                    watcher.wait(60)
                added.append(1000 * (time.monotonic() - (watcher.seen_at or float("nan"))))
                project.run_ms(perch("status"), 1)
                whole.append(1000 * (time.monotonic() - start))
                watcher.mend(name, text, QUIET)
        related = script(f"{RELATED[flavor]} {name}")
        own = min(project.run_ms(related) for _ in range(2))
    return [idle, median(added), median(whole), own], [
        at_most(15, f"{flavor}, with nothing changed, ms", idle),
        at_most(10, f"{flavor}, after the screen, ms", median(added)),
    ]


def status(plan: Plan) -> Targets:
    """`perch status` beside a screen, and the runner's own run of the related tests."""
    return row_by_row(
        f"In ms, with {WORKERS} workers. The edited module is one that every test file imports.",
        ["Runner", "Unchanged", "--bail, after the screen", "All results", "Its related run"],
        {flavor: partial(measure_status, plan, flavor) for flavor in RELATED},
        plan.only,
    )


def hide(project: Project, edit: Edit, chance: random.Random) -> tuple[dict[str, str], str]:
    """The texts with the edit among harmless ones, most of them in its file, and its place."""
    lines = zip(edit.original.split("\n"), edit.broken.split("\n"), strict=True)
    guilty = next(index for index, (old, new) in enumerate(lines) if old != new)
    texts = {edit.name: edit.broken} | {
        str(path.relative_to(project.folder)): path.read_text()
        for path in sorted((project.folder / edit.name).parent.glob("*.[jt]s"))
        if path != project.folder / edit.name and not NOT_SOURCE.search(path.name)
    }
    spots = [
        (name, found.end(), text.count("\n", 0, found.end()))
        for name, text in texts.items()
        for found in STATEMENT.finditer(text)
    ]
    spots.sort(key=lambda spot: chance.random() / (len(texts) if spot[0] == edit.name else 1))
    taken = [(edit.name, 0, guilty)]
    for name, at, line in spots:
        is_apart = all(name != other or abs(line - its) > 1 for other, _, its in taken)
        taken += [(name, at, line)] if is_apart and len(taken) <= HARMLESS else []
    for name, at, _ in sorted(taken[1:], reverse=True):
        texts[name] = f"{texts[name][:at]}void 0; {texts[name][at:]}"
    return {name: texts[name] for name, _, _ in taken}, f"{edit.name}:{guilty + 1}"


def try_explaining(
    project: Project, edit: Edit, chance: random.Random
) -> tuple[bool, float] | None:
    """Whether just the edit is named, and the ms that it takes. None if it breaks nothing."""
    texts, place = hide(project, edit, chance)
    originals = {name: (project.folder / name).read_text() for name in texts}
    files = sorted(edit.callers)[:4]
    for name, text in texts.items():
        (project.folder / name).write_text(text)
    failing = re.search(r"rerun: perch run (\S+)", call(project, "status", *files)[0])
    answer, ms = call(project, "explain", failing[1]) if failing else ("", 0)
    for name, text in originals.items():
        (project.folder / name).write_text(text)
    call(project, "status", *files)
    is_named = re.search(rf"The edit that broke it\n{re.escape(place)}\b", answer) is not None
    if failing and not is_named:
        progress(f"{place} is not named:\n{answer[:1500]}")
    return (is_named, ms) if failing else None


def measure_explain(plan: Plan, flavor: str) -> tuple[Row, list[Target]]:
    chance, results = random.Random(SEED), []
    with realistic_project(flavor) as (project, order), in_background(project):
        name, text = prices_of(project)
        for index in range(3, 3 + plan.samples(5)):
            callers = frozenset([f"test/page{index}."])
            edit = Edit(name, text, projects.broken(text, order[index]), callers)
            results.append(try_explaining(project, edit, chance) or (False, float("nan")))
    ms = median(ms for _, ms in results)
    return [len(results), sum(is_named for is_named, _ in results), ms], [
        at_most(2000, f"{flavor}, median ms", ms)
    ]


def measure_guilty(plan: Plan, name: str) -> tuple[Row, list[Target]]:
    chance = random.Random(SEED)
    results: list[tuple[bool, float]] = []
    with copy_of(name) as project, in_background(project):
        for edit in random_edits(project):
            results += filter(None, [try_explaining(project, edit, chance)])
            if len(results) == plan.samples(20):
                break
    named = sum(is_named for is_named, _ in results)
    return [len(results), named, median(ms for _, ms in results)], [
        at_least(95, f"{name}, % named rightly", 100 * named / len(results))
    ]


def explain(plan: Plan) -> Targets:
    """`perch explain` on a breaking edit that is hidden among nine harmless ones."""
    return row_by_row(
        "In the realistic projects, and then with random edits in real suites.",
        ["Project", "Edits", "Named rightly", "Median, ms"],
        {flavor: partial(measure_explain, plan, flavor) for flavor in FILES}
        | {name: partial(measure_guilty, plan, name) for name in GUILTY_SUITES},
        plan.only,
    )
