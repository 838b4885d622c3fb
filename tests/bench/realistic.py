"""The realistic projects, under their own runners and under perch."""

import hashlib
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import realistic_projects as projects
import workload
from peers import CACHE
from results import Row, Target, Targets, at_least, row_by_row
from stage import WORKERS, Plan, Project, empty_project, perch
from suites import QUIET, script
from watcher import Watcher

FILES = {"vitest": 16, "jest": 16, "mocha": 40}
COMMANDS = {
    "vitest": f"vitest run --maxWorkers={WORKERS}",
    "jest": f"jest --maxWorkers={WORKERS}",
    "mocha": "mocha",
}
TIMES_AS_SOON = {"vitest": 8, "jest": 5, "mocha": 4}
TIMES_AS_FAST = {"vitest": 3, "jest": 2, "mocha": 1 / 1.1}
FAILURE = r"\x1b\]2;\S+ \d+ failed"  # in the window's title


def installed_packages(manifest: str) -> Path:
    folder = CACHE / "realistic" / hashlib.sha256(manifest.encode()).hexdigest()[:8]
    if not (folder / "package-lock.json").exists():
        workload.write(folder, {"package.json": manifest})
        install = ["npm", "install", "--silent", "--ignore-scripts", "--no-audit", "--no-fund"]
        subprocess.run(install, cwd=folder, check=True)
    return folder / "node_modules"


@contextmanager
def realistic_project(flavor: str) -> Iterator[tuple[Project, list[int]]]:
    texts, order = projects.project(flavor, FILES[flavor])
    with empty_project() as project:
        workload.write(project.folder, texts)
        packages = installed_packages(texts["package.json"])
        subprocess.run(["cp", "-al", packages, project.folder], check=True)
        project.commit()
        yield project, order


def prices_of(project: Project) -> tuple[str, str]:
    """The name and the text of the module that is edited."""
    (path,) = project.folder.glob("src/prices.*")
    return f"src/{path.name}", path.read_text()


def first_failures(project: Project, functions: list[int]) -> list[float]:
    name, text = prices_of(project)
    times = []
    with Watcher(perch(), project) as watcher:
        watcher.await_first_run()
        for n in functions:
            watcher.expect(FAILURE)
            start = watcher.save(name, projects.broken(text, n))
            watcher.wait(60)
            times.append(1000 * ((watcher.seen_at or float("nan")) - start))
            watcher.mend(name, text, QUIET)
    return times


def measure(plan: Plan, flavor: str) -> tuple[Row, list[Target]]:
    count = plan.samples(3)
    with realistic_project(flavor) as (project, order):
        own = script(COMMANDS[flavor])
        turns = [
            (project.run_ms(own), project.run_ms(perch("run"))) for _ in range(1 + plan.samples(1))
        ]
        own_whole, our_whole = map(median, zip(*turns[1:], strict=True))
        (right,) = project.folder.glob("test/page3.*")
        one = script(f"{COMMANDS[flavor]} {right.relative_to(project.folder)}")
        own_one = median(project.run_ms(one) for _ in range(count))
        first = median(first_failures(project, order[3:][:count]))
    return [own_whole / 1000, our_whole / 1000, own_one, first], [
        at_least(TIMES_AS_SOON[flavor], f"{flavor}, first failure, times as soon", own_one / first),
        at_least(
            TIMES_AS_FAST[flavor], f"{flavor}, whole run, times as fast", own_whole / our_whole
        ),
    ]


def realistic(plan: Plan) -> Targets:
    """A whole run, and the first failure of a first-time edit, where tests load large packages."""
    return row_by_row(
        f"With {WORKERS} workers on both sides; Mocha has one process on both.",
        [
            "Runner",
            "Its whole run, s",
            "perch's, s",
            "Its right file, ms",
            "perch's first failure, ms",
        ],
        {flavor: partial(measure, plan, flavor) for flavor in FILES},
        plan.only,
    )
