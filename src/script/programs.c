#include "script/programs.h"

#include <string.h>

#include "base/json_file.h"
#include "config/values.h"
#include "script/shell.h"

/* Each name has a space on either side. */
static const char *const names[] = {
    [PROGRAM_SILENT] = " echo true : ",
    [PROGRAM_FORMATTER] = " cat tee faucet bunyan pino-pretty tap-arc tap-diff tap-difflet tap-dot "
                          "tap-min tap-mocha-reporter tap-nirvana tap-nyan tap-spec tap-summary "
                          "tspec ",
    [PROGRAM_CHECKER] =
        " attw biome cspell depcheck dprint dtslint eclint editorconfig-checker eslint flow jscs "
        "jshint knip ls-lint markdownlint markdownlint-cli2 oxfmt oxlint prettier publint "
        "semistandard snazzy standard stylelint svelte-check ts-standard tsc tsd tsgo tslint "
        "tstyche vue-tsc xo ",
    [PROGRAM_CLEANER] = " del del-cli premove rimraf rm ",
    [PROGRAM_BUILDER] = " babel browserify bunchee coffee copyfiles cp cpy esbuild microbundle "
                        "mkdir mkdirp ncc node-gyp parcel pkgroll rolldown rollup shx swc tsdown "
                        "tshy tsup unbuild vite webpack ",
    [PROGRAM_CHORE] = " aud chmod codecov coveralls git mv size-limit touch ",
    [PROGRAM_COVERAGE] = " c8 istanbul nyc ",
    [PROGRAM_RUNNER] = " borp bats craco cucumber-js cypress karma lab ng playwright qunit "
                       "react-scripts tap testem vows wdio web-test-runner wtr ",
    [PROGRAM_TASK_RUNNER] = " bash dash grunt gulp hereby jake just make nps sh task wireit zsh ",
    [PROGRAM_ORCHESTRATOR] = " lerna nx turbo ",
};

static const char *const launchers[] = {"cross-env", "env", "exec", "time", "npx", "pnpx", NULL};
static const char *const launcher_flags[] = {"--", "-y", "--yes", "--no", "--no-install", NULL};

/* Node, and the programs that stand in for it, with the flag that does the same. */
static const struct {
    const char *name, *flag;
} interpreters[] = {{"node"}, {"tsx", "--import=tsx"}, {"ts-node", "--require=ts-node/register"}};

static const char *const node_flags_with_values[] = {"-r",
                                                     "--require",
                                                     "--import",
                                                     "--loader",
                                                     "--experimental-loader",
                                                     "-C",
                                                     "--conditions",
                                                     "--env-file",
                                                     "--disable-warning",
                                                     "--env-file-if-exists",
                                                     "--tsconfig",
                                                     "--test-reporter",
                                                     "--test-reporter-destination",
                                                     "--test-concurrency",
                                                     "--test-timeout",
                                                     "--test-name-pattern",
                                                     NULL};

const char *program_name(const char *word)
{
    const char *slash = strrchr(word, '/');
    return slash ? slash + 1 : word;
}

ProgramKind program_kind(const char *word)
{
    g_autofree char *name = g_strconcat(" ", program_name(word), " ", NULL);
    for (gsize kind = PROGRAM_SILENT; kind < G_N_ELEMENTS(names); kind++) {
        if (strstr(names[kind], name))
            return (ProgramKind)kind;
    }
    return g_str_has_suffix(word, ".sh") ? PROGRAM_TASK_RUNNER : PROGRAM_OTHER;
}

static gboolean has_word(char *const *words, const char *word)
{
    return g_strv_contains((const char *const *)words, word);
}

/* Only the tsconfig itself is read. One that inherits noEmit is taken for a build, which is safe.
 */
static gboolean compiler_emits(char *const *words, const char *dir)
{
    if (has_word(words, "-b") || has_word(words, "--build"))
        return TRUE;
    const char *project = ".";
    for (; *words; words++) {
        if (g_ascii_strcasecmp(*words, "--noEmit") == 0)
            return g_strcmp0(words[1], "false") == 0;
        if (words[1] && (g_str_equal(*words, "-p") || g_str_equal(*words, "--project")))
            project = words[1];
    }
    g_autofree char *named = g_canonicalize_filename(project, dir);
    g_autofree char *path = g_build_filename(
        named, g_file_test(named, G_FILE_TEST_IS_DIR) ? "tsconfig.json" : NULL, NULL);
    g_autoptr(cJSON) tsconfig = json_read_file(path, NULL);
    return !json_bool(json_get(tsconfig, "compilerOptions"), "noEmit");
}

gboolean checker_writes(char *const *words, const char *dir)
{
    static const char *const mending[] = {"--fix", "--write", "-w", "--apply", "fix", "fmt"};
    const char *name = program_name(*words);
    if (g_str_has_suffix(name, "tsc") || g_str_equal(name, "tsgo"))
        return compiler_emits(words, dir);
    for (gsize i = 0; i < G_N_ELEMENTS(mending); i++) {
        if (has_word(words, mending[i]))
            return TRUE;
    }
    return g_str_equal(name, "oxfmt") && !has_word(words, "--check");
}

char *const *skip_launchers(char *const *words)
{
    for (gboolean is_launched = FALSE; *words; words++) {
        gboolean launches = g_strv_contains(launchers, program_name(*words));
        if (!launches && !shell_word_assigns(*words) &&
            !(is_launched && g_strv_contains(launcher_flags, *words)))
            break;
        is_launched |= launches;
    }
    return words;
}

/* A path counts only if it leads to a program, unlike the coverage/jest that a script may remove.
 */
static gboolean find_tool(const char *word, Tool *tool)
{
    if (strchr(word, '/') && !strstr(word, "bin/") && !strstr(word, "bin)/") &&
        !strstr(word, "node_modules/"))
        return FALSE;
    for (*tool = TOOL_NONE; *tool < TOOL_COUNT; ++*tool) {
        if (g_strv_contains(tool_runner(*tool)->signs.programs, program_name(word)))
            return TRUE;
    }
    return FALSE;
}

void runner_call_clear(RunnerCall *call)
{
    g_clear_pointer(&call->node_args, g_strfreev);
    g_clear_pointer(&call->args, g_strfreev);
}

static gboolean read_runner(RunnerCall *call, char *const *words)
{
    if (*words && g_str_equal(program_name(*words), "bun") && g_strcmp0(words[1], "test") == 0) {
        *call = (RunnerCall){TOOL_OTHER, "bun", call->node_args, g_strdupv((char **)words + 2)};
        return TRUE;
    }
    if (!*words || !find_tool(*words, &call->tool) ||
        (words[1] && g_strv_contains(tool_runner(call->tool)->signs.chores, words[1])))
        return FALSE;
    call->program = program_name(*words);
    call->args = g_strdupv((char **)words + 1);
    return TRUE;
}

/* words follow the name of Node. */
static gboolean read_node(RunnerCall *call, char *const *words)
{
    char *const *end = words;
    for (; *end && **end == '-'; end++) {
        if (g_str_equal(*end, "--test")) {
            *call = (RunnerCall){TOOL_NODE, "node", call->node_args, g_strdupv((char **)words)};
            return TRUE;
        }
        end += end[1] && g_strv_contains(node_flags_with_values, *end);
    }
    for (; words < end; words++)
        strv_take(&call->node_args, g_strdup(*words));
    if (read_runner(call, end))
        return TRUE;
    /* As a probe sees tsx, which is itself a program for Node. */
    if (!*end ||
        (!g_str_has_suffix(*end, "/.bin/tsx") && !g_str_has_suffix(*end, "/tsx/dist/cli.mjs")))
        return FALSE;
    strv_take(&call->node_args, g_strdup("--import=tsx"));
    return read_node(call, end + 1);
}

gboolean runner_call_read(RunnerCall *call, char *const *words)
{
    *call = (RunnerCall){.node_args = g_new0(char *, 1)};
    for (gsize i = 0; *words && i < G_N_ELEMENTS(interpreters); i++) {
        if (!g_str_equal(program_name(*words), interpreters[i].name))
            continue;
        if (interpreters[i].flag)
            strv_take(&call->node_args, g_strdup(interpreters[i].flag));
        return read_node(call, words + 1);
    }
    return read_runner(call, words);
}

GStrv text_split_loosely(const char *text)
{
    return g_strsplit_set(text, " \t\n'\"`;&|()", -1);
}

gboolean text_names_runner(const char *text)
{
    g_auto(GStrv) words = text_split_loosely(text);
    for (char **word = words; *word; word++) {
        Tool tool = TOOL_NONE;
        if (find_tool(*word, &tool) || g_str_equal(*word, "--test"))
            return TRUE;
    }
    return FALSE;
}
