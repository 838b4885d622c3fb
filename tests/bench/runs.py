"""Whole runs on the built-in runner."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

from peers import peer
from results import Target, Targets, at_least, at_most, print_table
from stage import MAX_WORKERS, PERCH, Plan, Runs, Tool, fresh_project, perch, race

BUN = Tool("bun test", (peer("bun"), "test"), "bun")
BUN_ISOLATED = Tool("bun test --parallel", (*BUN.command, "--parallel"), "bun")
VITEST = Tool("vitest run", (peer("vitest"), "run", MAX_WORKERS), "vitest")
MOCHA = Tool("mocha, with tsx", (peer("mocha"),))
NO_ISOLATION = ("--no-isolate", "--pool=threads")
VITEST_SHARED = Tool(
    f"vitest run {' '.join(NO_ISOLATION)}", (*VITEST.command, *NO_ISOLATION), "vitest"
)

# The least that runs a test file on Node: JavaScript, and globals that only call their argument.
ESBUILD = Path(PERCH).parent / "../libexec/perch/esbuild"
COMPILE_ONCE = f"[ -e src/m0000.js ] || '{ESBUILD}' src/*.ts test/*.ts --outdir=. --format=esm"
GLOBALS = "globalThis.describe = globalThis.it = (title, body) => body();\n"

# Preloaded into every Node, this leaves a mark.
SPY = "require('node:fs').writeFileSync(`${__filename}.saw`, '');\n"


def print_runs(caption: str, warm_runs: Mapping[Tool, int], results: Sequence[Runs]) -> None:
    first = results[0]
    print_table(
        caption,
        ["Command", "Cold s", "Warm s", "Cold, times the first row", "Warm, times the first row"],
        [
            [tool.label, runs.cold_ms / 1000, runs.warm_ms / 1000]
            + [runs.cold_ms / first.cold_ms, runs.warm_ms / first.warm_ms]
            for tool, runs in zip(warm_runs, results, strict=True)
        ],
    )


def full(plan: Plan) -> Targets:
    """A whole run with a process per file, beside bare Node starts, Vitest and Bun."""
    each = f"xargs -P {len(os.sched_getaffinity(0))} -n 1 node"
    bare = Tool("node -e 0, once for each file", ("sh", "-c", f"seq {plan.files} | {each} -e 0"))
    plain = Tool(
        "node on each file, compiled beforehand",
        ("sh", "-c", f"{COMPILE_ONCE}; ls test/*.js | {each} -r ./globals.cjs"),
        extras=(("globals.cjs", GLOBALS),),
    )
    count = plan.samples(3)
    tools = dict.fromkeys((perch("run"), bare, plain, VITEST, BUN, BUN_ISOLATED), count)
    tools[VITEST] = 1
    ours, floor, _, vitest, *_ = results = race(tools, plan.files)
    caption = f"{plan.files} test files. Warm is the median of {count} runs, and Vitest's one run."
    caption += " Bun's files share one global object, or with --parallel each has its own."
    print_runs(caption, tools, results)
    yield at_least(1.2, "Warm, times as fast as the bare starts", floor.warm_ms / ours.warm_ms)
    yield at_least(5, "Warm, times as fast as Vitest (for Node 20)", vitest.warm_ms / ours.warm_ms)


def shared(plan: Plan) -> Targets:
    """A whole run with --isolation none, beside Mocha with tsx, Vitest and Bun."""
    tools = dict.fromkeys((perch("run", "--isolation", "none"), MOCHA, VITEST_SHARED, BUN), 1)
    count = plan.samples(3)
    ours, mocha, *_ = results = race(tools, plan.files, projects=count)
    print_runs(f"{plan.files} test files, no isolation. Medians of {count} runs.", tools, results)
    yield at_least(2, "Cold, times as fast as Mocha", mocha.cold_ms / ours.cold_ms)
    yield at_least(2, "Warm, times as fast as Mocha", mocha.warm_ms / ours.warm_ms)


def cached(plan: Plan) -> Targets:
    """An unchanged run with --cached, beside Bun, and with ten times the files."""
    ours, count = perch("run", "--cached"), plan.samples(11)
    trusting = perch("run", "--cached", "--cached-anyway", "**")  # the spy is a preload
    with (
        fresh_project(ours, plan.files) as small,
        fresh_project(ours, 10 * plan.files) as large,
        fresh_project(BUN, plan.files) as theirs,
    ):
        spy, mark = small.home / "spy.cjs", small.home / "spy.cjs.saw"
        spy.write_text(SPY)

        def one_of_each() -> tuple[float, float, float]:
            spied = small.run_ms(trusting, NODE_OPTIONS=f'--require "{spy}"')
            return spied, large.run_ms(ours), theirs.run_ms(BUN)

        one_of_each()
        mark.unlink()
        turns = [one_of_each() for _ in range(count)]
        started_node = mark.exists()
    small_ms, large_ms, bun_ms = map(median, zip(*turns, strict=True))
    print_table(
        f"A run in which nothing has changed. Medians of {count}.",
        ["Command", "Test files", "ms", "Times the first row"],
        [
            [ours.label, plan.files, small_ms, 1.0],
            [ours.label, 10 * plan.files, large_ms, large_ms / small_ms],
            [BUN.label, plan.files, bun_ms, bun_ms / small_ms],
        ],
    )
    yield at_least(8, "Times as fast as Bun", bun_ms / small_ms)
    yield at_most(10, "Times as long with ten times the files", large_ms / small_ms)
    yield Target("No Node starts", "one did" if started_node else "none did", not started_node)
