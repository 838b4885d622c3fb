"""Inputs far larger than the workload's: a barrel over thousands of modules, and a 10 MB file."""

import json
import os
from itertools import cycle

import workload
from processes import cpu_seconds, pss_mib
from results import Targets, at_most, print_table
from screen import MOVES, PAUSE
from stage import PERCH, Plan, empty_project
from terminal import Terminal

FRAME = {
    "package.json": json.dumps({"type": "module"}),
    "tsconfig.json": "{}",
    ".perchrc": json.dumps({"timeout": 0}),
    "a.test.ts": "import { value } from './a';\nit('works', () => value);\n",
}
FUNCTIONS_IN_10_MB = 200_000


def barrel_cpu_ms(modules: int) -> float:
    """Of the core, from a cold start until the test has passed."""
    texts = {f"m{n}.ts": f"export const v{n}: number = {n};\n" for n in range(modules)}
    exports = "".join(f"export * from './{name}';\n" for name in texts)
    with empty_project() as project:
        workload.write(project.folder, FRAME | texts | {"a.ts": f"{exports}export let value;"})
        with Terminal([PERCH], project.folder, project.env) as terminal:
            terminal.wait_for_title("1 passed")
            return 1000 * cpu_seconds(terminal.pid)[terminal.pid]


def large_file(functions: int) -> tuple[float, float]:
    """The slowest key from its save to its result, and the tree's PSS in MiB at rest."""
    lines = (f"export function f{n}() {{ return {n} + value; }}\n" for n in range(functions))
    text = f"export const value = 1;\n{''.join(lines)}missing();\n"
    with empty_project() as project:
        workload.write(project.folder, FRAME | {"a.ts": "export const value = 1;"})
        (project.folder / "b.test.ts").write_text("it('is a second row', () => {});\n")
        with Terminal([PERCH], project.folder, project.env) as terminal:
            terminal.wait_for_title("2 passed")
            os.write(terminal.fd, b"g")
            (project.folder / "a.ts").write_text(text)
            slowest, moves = 0.0, cycle(MOVES)
            while b"failed" not in terminal.title:
                slowest = max(slowest, terminal.press(*next(moves)))
                terminal.drain(PAUSE)
            terminal.settle(1)
            return slowest, pss_mib(terminal.pid)


def large(plan: Plan) -> Targets:
    """A barrel over 500 and 5,000 modules, and keys and memory with a source file of 10 MB."""
    sizes = (50, 500) if plan.is_smoke else (500, 5000)
    few_ms, many_ms = map(barrel_cpu_ms, sizes)
    key_ms, idle_mib = large_file(FUNCTIONS_IN_10_MB // (100 if plan.is_smoke else 1))
    print_table(
        "One sample each.",
        ["Input", "Measure", "Figure"],
        [
            [f"A barrel over {sizes[0]} modules, cold", "The core's processor ms", few_ms],
            [f"A barrel over {sizes[1]} modules, cold", "The core's processor ms", many_ms],
            ["A save of 10 MB", "The slowest key, ms", key_ms],
            ["A save of 10 MB", "PSS at rest, MiB", idle_mib],
        ],
    )
    yield at_most(12, "Ten times the modules, times the processor", many_ms / few_ms)
    yield at_most(150, "The slowest key in ms", key_ms)
    yield at_most(250, "PSS at rest in MiB", idle_mib)
