#include "config/runners.h"

#define EXPECTS "test('adds', () => {\n  expect(1 + 1).toBe(2);\n});"
#define THROWS "('adds', () => {\n  if (1 + 1 !== 2) throw new Error('no');\n});"

#define BUILTIN                                                                                    \
    "builtin", PROCESS_WAITING, "builtin.cjs",                                                     \
        RUNNER_USES_EMIT | RUNNER_IS_OWN | RUNNER_TELLS_INPUTS | RUNNER_RETRIES | RUNNER_REPEATS | \
            RUNNER_EXPERIMENTS

static const Runner runners[] = {
    [TOOL_NONE] = {BUILTIN, .sample = "import { expect, test } from 'perch:test';\n\n" EXPECTS,
                   .signs = {.programs = {"perch", "tripwire"}}},
    [TOOL_MOCHA] = {BUILTIN, .title = "Mocha", .sample = "it" THROWS,
                    .signs = {.programs = {"mocha", "_mocha", "mocha.js", "ts-mocha"}}},
    [TOOL_NODE] = {"node", PROCESS_WAITING, "node-test.cjs",
                   RUNNER_USES_EMIT | RUNNER_TELLS_INPUTS | RUNNER_TAKES_ARGS | RUNNER_EXPERIMENTS,
                   .title = "node --test",
                   .sample = "import { test } from 'node:test';\n\ntest" THROWS,
                   .signs = {.module = "node:test"}},
    [TOOL_VITEST] = {"vitest", PROCESS_KEPT, "vitest.cjs",
                     RUNNER_IS_FOREIGN | RUNNER_TELLS_INPUTS | RUNNER_TAKES_ARGS | RUNNER_RETRIES |
                         RUNNER_EXPERIMENTS,
                     .title = "Vitest",
                     .sample = "import { expect, test } from 'vitest';\n\n" EXPECTS,
                     .signs = {.programs = {"vitest", "vitest.mjs"},
                               .chores = {"bench", "typecheck", "list"},
                               .module = "vitest",
                               .configs = {"vitest.workspace", "vitest.config"},
                               .shared_config = "vite.config"},
                     .flags = {.shuffle = "--sequence.shuffle.tests",
                               .seed = "--sequence.seed",
                               .retries = "--retry",
                               .allow_only = "--allowOnly"},
                     .env_files = {".env", ".env.local", ".env.test", ".env.test.local"}},
    [TOOL_JEST] = {"jest", PROCESS_KEPT, "jest.cjs",
                   RUNNER_IS_FOREIGN | RUNNER_TELLS_INPUTS | RUNNER_TAKES_ARGS |
                       RUNNER_SPACES_TITLES | RUNNER_RETRIES | RUNNER_EXPERIMENTS,
                   .title = "Jest", .sample = EXPECTS,
                   .signs = {.programs = {"jest", "jest.js"},
                             .module = "@jest/globals",
                             .manifest_key = "jest",
                             .configs = {"jest.config"}},
                   .flags = {.shuffle = "--randomize", .seed = "--seed"}},
    [TOOL_OTHER] = {"other", PROCESS_PER_FILE, NULL, RUNNER_TELLS_INPUTS | RUNNER_TAKES_ARGS,
                    .signs = {.programs = {"ava", "tape", "jasmine", "uvu"}}},
    [TOOL_COMMAND] = {"command", PROCESS_PER_FILE, NULL, RUNNER_TELLS_INPUTS | RUNNER_TAKES_ARGS},
    {"web", PROCESS_KEPT, "web.cjs",
     RUNNER_USES_EMIT | RUNNER_IS_TARGET | RUNNER_RETRIES | RUNNER_REPEATS | RUNNER_SERVES_PAGE,
     .title = "the test server"},
    {"workerd", PROCESS_KEPT, "workerd.cjs",
     RUNNER_USES_EMIT | RUNNER_IS_TARGET | RUNNER_RETRIES | RUNNER_REPEATS, .title = "workerd"},
    {"step", PROCESS_PER_FILE, NULL, RUNNER_TELLS_INPUTS},
    {"types", PROCESS_KEPT, "types.cjs", RUNNER_CHECKS_TYPES, .title = "the type checker"},
};

const Runner *tool_runner(Tool tool)
{
    return &runners[tool];
}

Tool tool_for_runner(const char *name)
{
    Tool tool = TOOL_MOCHA;
    while (tool < TOOL_COMMAND && !g_str_equal(runners[tool].name, name))
        tool++;
    return tool;
}

gboolean tool_has(Tool tool, RunnerTrait trait)
{
    return (runners[tool].traits & trait) != 0;
}

const Runner *runner_named(const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(runners); i++) {
        if (g_str_equal(runners[i].name, name))
            return &runners[i];
    }
    g_assert_not_reached();
}

const Runner *runner_of(const RunnerSettings *settings)
{
    return runner_named(settings->runner);
}

gboolean runner_has(const RunnerSettings *settings, RunnerTrait trait)
{
    return (runner_of(settings)->traits & trait) != 0;
}
