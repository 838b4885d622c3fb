"""Projects with the two traits that make real suites slow.

Every test file loads big installed packages, and every test file imports the module that is edited,
though only one runs the edited function.
"""

import json
import random

Files = dict[str, str]
REACT = {
    "react": "19.3.1",
    "react-dom": "19.3.1",
    "@testing-library/react": "16.3.3",
    "@testing-library/dom": "10.4.2",
    "date-fns": "4.4.0",
    "lucide-react": "1.96.0",
}
PACKAGES = {
    "vitest": REACT | {"vitest": "4.1.12", "jsdom": "26.1.0"},
    "jest": REACT
    | {
        "jest": "30.5.2",
        "jest-environment-jsdom": "30.5.2",
        "@swc/core": "1.16.32",
        "@swc/jest": "0.2.39",
    },
    "mocha": {"mocha": "12.0.3", "express": "5.3.0", "supertest": "7.3.2"},
}
SWC = {
    "jsc": {
        "parser": {"syntax": "typescript", "tsx": True},
        "transform": {"react": {"runtime": "automatic"}},
    }
}
CONFIGS = {
    "vitest": {
        "vitest.config.mjs": "export default { test: { environment: 'jsdom', globals: true } }\n"
    },
    "jest": {
        "jest.config.json": json.dumps(
            {"testEnvironment": "jsdom", "transform": {r"\.tsx?$": ["@swc/jest", SWC]}}
        )
    },
}


def price(n: int, typed: bool) -> str:
    count = "count: number" if typed else "count"
    return f"function price{n}({count}) {{\n  return count * {100 + n} + 1;\n}}\n"


def app(flavor: str, order: list[int]) -> Files:
    """React components behind one barrel file, tested in jsdom with Testing Library."""
    files = CONFIGS[flavor] | {
        "tsconfig.json": '{ "compilerOptions": { "jsx": "react-jsx" } }\n',
        "src/prices.ts": "\n".join("export " + price(n, True) for n in sorted(order)),
        "src/index.ts": "".join(f"export * from './Card{n}';\n" for n in sorted(order)),
    }
    for place, n in enumerate(order):
        files[
            f"src/Card{n}.tsx"
        ] = f"""import {{ format }} from 'date-fns';
import {{ Plus }} from 'lucide-react';
import {{ useState }} from 'react';
import {{ price{n} }} from './prices';

export function Card{n}({{ due }}: {{ due: Date }}) {{
  const [count, setCount] = useState(1);
  return (
    <section>
      <time>{{format(due, 'd MMMM')}}</time>
      <output>{{price{n}(count)}}</output>
      <button onClick={{() => setCount(count + 1)}}><Plus />Add</button>
    </section>
  );
}}
"""
        files[
            f"test/page{place}.test.tsx"
        ] = f"""import {{ fireEvent, render, screen }} from '@testing-library/react';
import {{ Card{n} }} from '../src';

it('shows the date', () => {{
  render(<Card{n} due={{new Date(2024, 2, 5)}} />);
  expect(screen.getByText('5 March').tagName).toBe('TIME');
}});

it('adds one', () => {{
  const {{ container }} = render(<Card{n} due={{new Date()}} />);
  fireEvent.click(screen.getByText('Add'));
  expect(container.querySelector('output')!.textContent).toBe('{2 * (100 + n) + 1}');
}});
"""
    return files


def service(order: list[int]) -> Files:
    """An Express service in CommonJS, tested over loopback with Mocha and supertest."""
    numbers = sorted(order)
    routes = "".join(
        f"app.get('/r{n}/:count', (req, res) => res.json(prices.price{n}(+req.params.count)));\n"
        for n in numbers
    )
    files = {
        "src/prices.js": "\n".join(f"exports.price{n} = {price(n, False)}" for n in numbers),
        "src/app.js": "const express = require('express');\nconst prices = require('./prices');\n\n"
        f"const app = (module.exports = express());\n{routes}",
    }
    for place, n in enumerate(order):
        files[
            f"test/page{place}.js"
        ] = f"""const request = require('supertest');
const app = require('../src/app');

for (let count = 1; count <= 15; count++)
  it(`prices ${{count}} on page {place}`, () =>
    request(app).get(`/r{n}/${{count}}`).expect(200, String(count * {100 + n} + 1)));
"""
    return files


def broken(text: str, n: int) -> str:
    """The text of the prices module, with an edit that breaks that function."""
    return text.replace(f"* {100 + n} + 1", f"* {100 + n} - 1")


def project(flavor: str, count: int) -> tuple[Files, list[int]]:
    """Its files, and for each test file the number of the function that it runs."""
    order = random.Random(1).sample(range(count), count)  # so that no name is a hint
    files = service(order) if flavor == "mocha" else app(flavor, order)
    script = "vitest run" if flavor == "vitest" else flavor
    manifest = {"private": True, "scripts": {"test": script}, "devDependencies": PACKAGES[flavor]}
    return files | {"package.json": json.dumps(manifest, indent=2)}, order
