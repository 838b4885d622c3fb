"""Saves on the built-in runner, and what a watch costs between them."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from peers import peer
from processes import context_switches, cpu_seconds, process_tree, pss_mib
from results import Row, Target, Targets, at_least, at_most, p95, print_table, progress
from stage import MAX_WORKERS, FEW_FILES, Plan, Tool, perch
from watcher import Samples, Watcher, take_turns, watching
from workload import FIXTURE, HUB, HUB_EVERY, LEAF

BUN = Tool("bun test --watch --changed", (peer("bun"), "test", "--watch", "--changed"), "bun")
VITEST = Tool("vitest", (peer("vitest"), MAX_WORKERS), "vitest")

# V8 collects garbage some 8 seconds after its last work. That is the end of the work, not idling.
REST_SECONDS, IDLE_SECONDS = 10, 6


@dataclass(frozen=True)
class Idle:
    processes: int
    wakes: int  # of the first process, which in perch is the core
    cpu_percent: float
    pss_mib: float


def measure_idle(watchers: Sequence[Watcher], plan: Plan) -> list[Idle]:
    progress("idling")
    seconds = plan.samples(IDLE_SECONDS)

    def used(watcher: Watcher) -> tuple[int, float]:
        return context_switches(watcher.pid), sum(cpu_seconds(watcher.pid).values())

    watchers[0].drain(plan.samples(REST_SECONDS))
    before = [used(watcher) for watcher in watchers]
    watchers[0].drain(seconds)
    figures = []
    for watcher, (old_wakes, old_cpu) in zip(watchers, before, strict=True):
        wakes, cpu = used(watcher)
        processes, percent = len(process_tree(watcher.pid)), 100 * (cpu - old_cpu) / seconds
        figures.append(Idle(processes, wakes - old_wakes, percent, pss_mib(watcher.pid)))
    return figures


def print_saves(caption: str, labels: Sequence[str], results: Sequence[Samples]) -> None:
    print_table(
        f"{caption}; {len(results[0].files_run)} samples each.",
        ["Command", "Median ms", "p95 ms", "Times the first row", "Files run", "Missed"],
        [
            [label, each.median_ms, p95(each.times_ms), times, each.files, each.missed]
            for label, each in zip(labels, results, strict=True)
            for times in [each.median_ms / results[0].median_ms]
        ],
    )


def timed_saves(watchers: Sequence[Watcher], plan: Plan) -> Targets:
    labels = [watcher.tool.label for watcher in watchers]
    size = f"{plan.files} test files"

    leaf, bun, vitest = leaves = take_turns(watchers, plan.samples(30))
    print_saves(f"Leaf save to result, {size}", labels, leaves)
    yield at_least(3, "Leaf, times as fast as Bun", bun.median_ms / leaf.median_ms)
    yield at_least(20, "Leaf, times as fast as Vitest", vitest.median_ms / leaf.median_ms)
    yield at_most(2, "Leaf, p95 over median", p95(leaf.times_ms) / leaf.median_ms)
    yield Target("Leaf, test files run: 1", leaf.files, leaf.files == "1")

    hub, *others = hubs = take_turns(watchers, plan.samples(5), lambda w: w.break_once(HUB))
    print_saves(f"Hub save to the first failure's message, {size}", labels, hubs)
    fastest = min(ms for other in others if (ms := other.median_ms) > 0)
    yield at_least(3, "Hub, times as fast as the fastest peer", fastest / hub.median_ms)

    burst, *_ = bursts = take_turns(watchers, plan.samples(5), Watcher.break_in_a_burst)
    print_saves(f"The last of ten leaf saves 100 ms apart, to its result, {size}", labels, bursts)
    yield at_most(2, "Ten saves, times the leaf median", burst.median_ms / leaf.median_ms)
    yield at_most(0, "Saves missed", leaf.missed + hub.missed + burst.missed)


def against_other_build(plan: Plan) -> Targets:
    tools = [perch(), Tool(str(plan.against), (str(plan.against),))]
    with ExitStack() as stack:
        watchers = [stack.enter_context(watching(tool, plan.files)) for tool in tools]
        for name, label, count in ((LEAF, "Leaf", 60), (HUB, "Hub", 20)):
            edit = partial(Watcher.break_once, name=name)
            ours, other = both = take_turns(watchers, plan.samples(count), edit)
            print_saves(f"{label} save to the first failure", [tool.label for tool in tools], both)
            ratio = ours.median_ms / other.median_ms
            yield at_most(1.05, f"{label}, times as long as the other build", ratio)


def save(plan: Plan) -> Targets:
    """Leaf, hub and ten quick saves, and idling, beside Bun and Vitest."""
    if plan.against:
        yield from against_other_build(plan)
    # Node processes share pages, which would lower the PSS of both Vitest and perch. So the peers
    # idle before perch starts, and perch after they have ended.
    with ExitStack() as stack:
        peers = [stack.enter_context(watching(tool, plan.files)) for tool in (BUN, VITEST)]
        bun, vitest = measure_idle(peers, plan)
        ours = stack.enter_context(watching(perch(), plan.files))
        yield from timed_saves([ours, *peers], plan)
        for watcher in peers:
            watcher.close()
        (idle,) = measure_idle([ours], plan)
    print_table(
        f"Idle for {plan.samples(IDLE_SECONDS)} s: the peers after one save, perch after all.",
        ["Command", "Processes", "Wake-ups of the first", "% of a core", "PSS MiB"],
        [
            [tool.label, each.processes, each.wakes, f"{each.cpu_percent:.3f}", each.pss_mib]
            for tool, each in ((ours.tool, idle), (BUN, bun), (VITEST, vitest))
        ],
    )
    yield at_most(0, "Idle, wake-ups of the core", idle.wakes)
    yield at_most(0.1, "Idle, % of a core", idle.cpu_percent)
    yield at_most(0.5, "Idle, share of Vitest's PSS", idle.pss_mib / vitest.pss_mib)


def scale(plan: Plan) -> Targets:
    """A leaf save with ten times the files."""
    sizes = (plan.files, 10 * plan.files)
    with watching(perch(), sizes[0]) as one, watching(perch(), sizes[1]) as other:
        small, large = results = take_turns([one, other], plan.samples(15))
    print_saves("Leaf save to result", [f"perch, {size} test files" for size in sizes], results)
    yield at_most(1.2, "Times as long with ten times the files", large.median_ms / small.median_ms)
    yield at_most(0, "Saves missed", small.missed + large.missed)


def edits(plan: Plan) -> Targets:
    """How many files each kind of edit reruns, saved in place and by rename."""
    kinds: dict[str, tuple[Callable[[Watcher], float], int]] = {
        "leaf": (Watcher.break_once, 1),
        "hub": (partial(Watcher.break_once, name=HUB), FEW_FILES // HUB_EVERY),
        "fixture": (partial(Watcher.break_once, name=FIXTURE), 1),
        "comment": (Watcher.add_comment, 0),
    }
    rows: list[Row] = []
    with watching(perch(), FEW_FILES) as watcher:
        for write in ("in place", "by rename"):
            watcher.saves_by_rename = write == "by rename"
            for kind, (edit, expected) in kinds.items():
                (ran,) = take_turns([watcher], plan.samples(2 if expected else 1), edit)
                missed = ran.missed if expected else 0
                rows.append([kind, write, ran.median_ms, ran.files, missed])
                is_met = ran.files == str(expected) and not missed
                yield Target(f"Files run for a {kind} saved {write}: {expected}", ran.files, is_met)
    header = ["Edit", "Saved", "Median ms", "Files run", "Missed"]
    print_table(f"perch, {FEW_FILES} test files.", header, rows)
