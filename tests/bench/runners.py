"""perch beside other runners: driving them, and on the targets that they also serve."""

import json
import os
import shutil
from dataclasses import replace
from functools import partial

from peers import NEW_NODE, peer
from results import Row, Target, Targets, at_least, at_most, row_by_row
from stage import CONCURRENCY, MAX_WORKERS, FEW_FILES, Plan, Tool, perch, race
from watcher import leaf_saves

VITEST = Tool("vitest", (peer("vitest"), MAX_WORKERS), "vitest")
JSDOM_CONFIG = "export default { test: { environment: 'jsdom' } };\n"
JSDOM = replace(VITEST, label="vitest, jsdom", extras=(("vitest.config.js", JSDOM_CONFIG),))
JEST = Tool("jest", (peer("jest"), MAX_WORKERS), "jest")
NODE = ("node", "--experimental-transform-types", "--test", CONCURRENCY)
NODE_TEST = Tool(f"node --test, Node {NEW_NODE}", NODE, "node", node=NEW_NODE)

# Playwright turns the browser's background networking off by itself, and the sandbox too.
BROWSER_CONFIG = """\
import { playwright } from '@vitest/browser-playwright';
const provider = playwright({ launchOptions: %s });
const instances = [{ browser: 'chromium' }];
const browser = { enabled: true, headless: true, ui: false, screenshotFailures: false };
export default { test: { browser: { ...browser, provider, instances } } };
"""
CLOUDFLARE_CONFIG = """\
import { cloudflareTest } from '@cloudflare/vitest-plugin';
const options = { remoteBindings: false, wrangler: { configPath: './wrangler.json' } };
export default { plugins: [cloudflareTest(options)] };
"""
WRANGLER = ("wrangler.json", json.dumps({"name": "workload", "compatibility_date": "2025-09-01"}))


def with_args(tool: Tool, *args: str) -> Tool:
    return replace(tool, command=(*tool.command, *args))


def saves(plan: Plan, pairs: dict[str, tuple[Tool, Tool, int]]) -> Targets:
    """By name: the peer, perch, and how many times as fast perch is to be."""
    count = plan.samples(5)

    def measure(name: str) -> tuple[Row, list[Target]]:
        *_, factor = pairs[name]
        own, ours = leaf_saves(pairs[name][:2], count)
        times = own.median_ms / ours.median_ms
        return [own.median_ms, ours.median_ms, times, own.missed, ours.missed], [
            at_least(factor, f"{name}, times as fast", times),
            at_most(0, f"{name}, saves missed", ours.missed),
        ]

    return row_by_row(
        f"Leaf save to result, {FEW_FILES} test files. Medians of {count}.",
        ["Beside", "Its ms", "perch ms", "Times as fast", "It missed", "perch missed"],
        {name: partial(measure, name) for name in pairs},
        plan.only,
    )


def runners(plan: Plan) -> Targets:
    """A save in Vitest, Jest and node --test, in their own watch modes and driven by perch."""
    factors = {
        VITEST: 4,
        JSDOM: 8,
        with_args(JEST, "--watch"): 5,
        with_args(NODE_TEST, "--watch"): 15,
    }
    pairs = {own.label: (own, own.through_perch(), factor) for own, factor in factors.items()}
    yield from saves(plan, pairs)


def driven(plan: Plan) -> Targets:
    """A whole run in Vitest, Jest and node --test, alone and driven by perch."""
    files, count = min(plan.files, 40), plan.samples(2)

    def measure(tool: Tool) -> tuple[Row, list[Target]]:
        own, ours = race({tool: count, tool.through_perch("run"): count}, files)
        times = ours.warm_ms / own.warm_ms
        seconds = [ms / 1000 for ms in (own.cold_ms, own.warm_ms, ours.cold_ms, ours.warm_ms)]
        return [*seconds, times], [at_most(1.1, f"{tool.label}, warm, times as long", times)]

    yield from row_by_row(
        f"A whole run, {files} test files. Warm is the median of {count}.",
        ["Runner", "Its cold s", "Its warm s", "perch cold s", "perch warm s", "Times as long"],
        {t.label: partial(measure, t) for t in (with_args(VITEST, "run"), JEST, NODE_TEST)},
        plan.only,
    )


def targets(plan: Plan) -> Targets:
    """A save on browser and workerd, beside Vitest's browser mode and Cloudflare's pool."""
    chromium = shutil.which("chromium") or "chromium"
    launch = {
        "executablePath": os.path.abspath(chromium),
        "args": ["--disable-gpu", "--disable-quic"],
    }
    vitest = replace(VITEST, is_portable=True)
    in_browser = replace(
        vitest, extras=(("vitest.config.js", BROWSER_CONFIG % json.dumps(launch)),)
    )
    in_pool = replace(vitest, extras=(("vitest.config.js", CLOUDFLARE_CONFIG), WRANGLER))
    browser = replace(perch("--target", "browser", "--browser", chromium), is_portable=True)
    workerd = replace(perch("--target", "workerd"), is_portable=True, extras=(WRANGLER,))
    pairs = {
        "vitest, browser mode": (in_browser, browser, 3),
        f"vitest, Cloudflare's pool, Node {NEW_NODE}": (
            replace(in_pool, node=NEW_NODE),
            replace(workerd, node=NEW_NODE),
            10,
        ),
    }
    yield from saves(plan, pairs)
