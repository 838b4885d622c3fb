"""Install the pinned peers, other versions of Node and the real suites into the cache folder."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
COMPAT = HERE.parent / "compat"
SUITES: dict[str, Any] = json.loads((COMPAT / "suites.json").read_text())

# Outside the repository, whose own packages and settings must not reach the projects. These are
# made beneath it, so Node finds the peers there.
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "perch-bench"
PEERS = {
    "bun": "1.5.0",
    "vitest": "4.1.12",
    "@vitest/browser-playwright": "4.1.12",
    "playwright": "1.66.1",
    "@cloudflare/vitest-plugin": "1.11.3",
    "jsdom": "26.1.0",
    "jest": "30.5.2",
    "@swc/core": "1.16.32",
    "@swc/jest": "0.2.39",
    "mocha": "12.0.3",
    "tsx": "4.23.15",
    "typescript": "6.0.3",
    "@types/node": "22.20.8",
    "@types/mocha": "10.0.10",
}

# For the peers that Node 20 cannot run: Cloudflare's pool, and node:test on TypeScript.
NEW_NODE = 24


def peer(name: str) -> str:
    """The path of a peer's executable."""
    return str(CACHE / "node_modules/.bin" / name)


@cache
def path_with_node(major: int) -> str:
    """PATH, led by the folder of that version's `node`, which is installed if need be."""
    module = (HERE / "../e2e/support/nodes.mjs").as_uri()
    script = f"import({json.dumps(module)}).then((m) => console.log(m.nodeOf({major})))"
    node = Path(subprocess.check_output(["node", "-e", script], text=True).strip())
    return f"{node.parent}{os.pathsep}{os.environ['PATH']}"


def install_peers() -> None:
    """Install PEERS, unless these very versions are there already."""
    manifest = json.dumps({"private": True, "dependencies": PEERS, "allowScripts": {"bun": True}})
    stamp = CACHE / "node_modules/.installed"
    if stamp.exists() and stamp.read_text() == manifest:
        return
    CACHE.mkdir(parents=True, exist_ok=True)
    (CACHE / "package.json").write_text(manifest)
    # npm leaves out native packages that the Node in use is too old for.
    env = os.environ | {"PATH": path_with_node(NEW_NODE)}
    subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=CACHE, env=env, check=True)
    stamp.write_text(manifest)


def installed_suite(name: str) -> Path:
    """The folder of a real suite, which suites.test.mjs shares. Work on a copy."""
    recipe = json.dumps(SUITES[name], separators=(",", ":"), ensure_ascii=False)
    folder = CACHE / "suites" / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:8]}"
    if not folder.exists():
        partial = folder.with_name(f"{folder.name}.part")
        shutil.rmtree(partial, ignore_errors=True)
        subprocess.run([sys.executable, COMPAT / "install.py", name, partial], check=True)
        partial.rename(folder)
    return folder
