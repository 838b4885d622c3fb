"""What the tracer costs."""

from collections.abc import Callable
from functools import partial
from statistics import median

import workload
from results import Row, Target, Targets, at_most, row_by_row
from stage import Plan, empty_project, perch

FILES, MODULES = 10, 20

# What each test starts, and how many tests a file has.
CHILDREN = {
    "A Node tool": (("node", "cli.cjs"), 5),
    "A shell script": (("sh", "cli.sh"), 25),
    "git status": (("git", "status", "--short"), 25),
}


def suite(command: tuple[str, ...], tests: int) -> dict[str, str]:
    call = f"execFileSync({command[0]!r}, {list(command[1:])})"
    test = "const { execFileSync } = require('node:child_process');\n" + "".join(
        f"it('runs {n}', () => {{ {call}; }});\n" for n in range(tests)
    )
    return {
        "package.json": "{}",
        "cli.cjs": "".join(f"require('./lib/m{n}.cjs');\n" for n in range(MODULES)),
        "cli.sh": "cat lib/*.cjs | sort | wc -l\n",
        **{f"lib/m{n}.cjs": f"exports.n = {n};\n" for n in range(MODULES)},
        **{f"test/t{n}.test.js": test for n in range(FILES)},
    }


def compare(plan: Plan, name: str) -> tuple[Row, list[Target]]:
    traced, untraced = perch("run"), perch("run", "--no-tracer")
    command, tests = CHILDREN[name]
    with empty_project() as project:
        workload.write(project.folder, suite(command, tests))
        project.commit()
        project.run_ms(traced)
        turns = [(project.run_ms(traced), project.run_ms(untraced)) for _ in range(plan.samples(9))]
    traced_ms, untraced_ms = map(median, zip(*turns, strict=True))
    ratio = traced_ms / untraced_ms
    row = [FILES * tests, traced_ms, untraced_ms, ratio]
    return row, [at_most(1.1, f"{name}, times as long as untraced", ratio)]


def tracer(plan: Plan) -> Targets:
    """A suite that starts a process in every test, with the tracer and without."""
    cases: dict[str, Callable[[], tuple[Row, list[Target]]]] = {
        name: partial(compare, plan, name) for name in CHILDREN
    }
    header = ["Each test starts", "Tests", "Traced ms", "Untraced ms", "Times as long"]
    yield from row_by_row(f"Medians of {plan.samples(9)} runs.", header, cases, plan.only)
