"""Set a command up in a project of its own, and time its whole runs."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from subprocess import DEVNULL, PIPE, STDOUT
from threading import Timer

import workload
from peers import CACHE, HERE, path_with_node
from processes import kill, process_tree
from results import progress
from terminal import DEADLINE

PERCH = str(Path(os.environ.get("PERCH_BIN", HERE / "../../build/bin/perch")).resolve())

# The smallest workload. A test file reaches the same modules however many there are, so this
# serves where first runs would be most of the wait.
FEW_FILES = 20

# perch's default. Vitest, Jest and node --test would leave one core free.
WORKERS = len(os.sched_getaffinity(0))
MAX_WORKERS = f"--maxWorkers={WORKERS}"
CONCURRENCY = f"--test-concurrency={WORKERS}"

OFFLINE = {
    "DO_NOT_TRACK": "1",
    "CLOUDFLARE_CF_FETCH_ENABLED": "false",
    "WRANGLER_SEND_METRICS": "false",
}


@dataclass(frozen=True)
class Plan:
    """How much to measure."""

    is_smoke: bool
    only: str  # in a table of runners or suites, the rows whose name holds this
    against: Path | None  # another build of perch, to time saves beside

    @property
    def files(self) -> int:
        return FEW_FILES if self.is_smoke else 200

    def samples(self, count: int) -> int:
        return 1 if self.is_smoke else count


@dataclass(frozen=True)
class Tool:
    """A command, and the workload that it runs on."""

    label: str
    command: tuple[str, ...]
    flavor: str = "globals"
    extras: tuple[tuple[str, str], ...] = ()  # files laid over the workload: name and text
    node: int | None = None  # a major version, in place of the Node on PATH
    is_portable: bool = False

    def through_perch(self, *args: str) -> "Tool":
        return replace(self, label=f"perch on {self.label}", command=(PERCH, *args))


def perch(*args: str) -> Tool:
    return Tool(" ".join(("perch", *args)), (PERCH, *args))


@dataclass(frozen=True)
class Project:
    folder: Path
    home: Path  # beside it; also TMPDIR, so that every cache starts empty
    node: int | None = None

    @property
    def log(self) -> Path:
        """Each test file of the workload adds a line here, when it runs in a watch."""
        return self.home / "ran.log"

    @property
    def env(self) -> dict[str, str]:
        """Nothing else is inherited: variables such as CI alter a runner."""
        path = path_with_node(self.node) if self.node else os.environ["PATH"]
        home = str(self.home)
        return {"PATH": path, "HOME": home, "TMPDIR": home, "LANG": "C.UTF-8", **OFFLINE}

    def commit(self) -> None:
        """Some tools ask git what changed."""
        git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
        (self.folder / ".gitignore").write_text("node_modules/\n")
        for args in (["init", "-q"], ["add", "."], ["commit", "-q", "-m", "Start"]):
            subprocess.run([*git, *args], cwd=self.folder, env=self.env, check=True)

    def run_ms(self, tool: Tool, code: int = 0, **variables: str) -> float:
        """How long the command takes. It must exit with that code."""
        env = self.env | variables
        started = time.monotonic()
        with subprocess.Popen(
            tool.command, cwd=self.folder, env=env, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT
        ) as child:
            # Given a timeout of its own, subprocess would poll for the exit, and see it late.
            deadline = Timer(DEADLINE, lambda: kill(process_tree(child.pid)))
            deadline.daemon = True
            deadline.start()
            output, _ = child.communicate()
            elapsed = time.monotonic() - started
            deadline.cancel()
        if child.returncode != code:
            tail = output[-2000:].decode(errors="replace")
            raise RuntimeError(f"{tool.label} exited with {child.returncode}:\n{tail}")
        return 1000 * elapsed


@contextmanager
def empty_project(node: int | None = None) -> Iterator[Project]:
    with tempfile.TemporaryDirectory(dir=CACHE, ignore_cleanup_errors=True) as scratch:
        project = Project(Path(scratch, "project"), Path(scratch, "home"), node)
        project.folder.mkdir()
        project.home.mkdir()
        yield project


@contextmanager
def fresh_project(tool: Tool, files: int) -> Iterator[Project]:
    with empty_project(tool.node) as project:
        texts = workload.project(workload.FLAVORS[tool.flavor], files, tool.is_portable)
        workload.write(project.folder, texts | dict(tool.extras))
        (project.folder / "node_modules").mkdir()  # where most tools keep their caches
        project.commit()
        yield project


@dataclass(frozen=True)
class Runs:
    cold_ms: float
    warm_ms: float


def race(warm_runs: Mapping[Tool, int], files: int, projects: int = 1) -> list[Runs]:
    """The medians of each tool's first runs in fresh projects, and of that many more in each.

    The tools take turns.
    """
    progress(f"timing {'; '.join(tool.label for tool in warm_runs)}")
    cold: dict[Tool, list[float]] = {tool: [] for tool in warm_runs}
    warm: dict[Tool, list[float]] = {tool: [] for tool in warm_runs}
    for _ in range(projects):
        with ExitStack() as stack:
            places = {tool: stack.enter_context(fresh_project(tool, files)) for tool in warm_runs}
            for turn in range(1 + max(warm_runs.values())):
                for tool, project in places.items():
                    if turn <= warm_runs[tool]:
                        (warm if turn else cold)[tool].append(project.run_ms(tool))
    return [Runs(median(cold[tool]), median(warm[tool])) for tool in warm_runs]
