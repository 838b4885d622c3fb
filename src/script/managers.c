#include "script/managers.h"

#include <string.h>

#include "config/values.h"
#include "script/programs.h"

static const char *const quiet_flags[] = {"-s", "--silent", "-q", "--quiet", "--if-present", NULL};
static const char *const run_commands[] = {"run", "run-script", NULL};
static const char *const test_commands[] = {"test", "t", "tst", NULL};
static const char *const list_runners[] = {"run-s", "run-p", "npm-run-all", "npm-run-all2", NULL};

static const char *const flags_with_values[] = {
    "-C",       "--dir",       "--cwd",      "--prefix",   "-F",
    "--filter", "--workspace", "--loglevel", "--reporter", "--workspace-concurrency",
    NULL};

/* pnpm and Yarn take any other word for a script or a program. */
static const char *const own_commands[] = {
    "add",    "audit",  "bin",      "cache",   "check",    "config", "constraints", "create",
    "dedupe", "deploy", "dlx",      "doctor",  "env",      "exec",   "fetch",       "i",
    "import", "info",   "init",     "install", "licenses", "link",   "list",        "ls",
    "node",   "npm",    "outdated", "pack",    "patch",    "prune",  "publish",     "rebuild",
    "remove", "rm",     "root",     "set",     "setup",    "store",  "uninstall",   "unlink",
    "up",     "update", "upgrade",  "version", "why",      NULL};

/* With these, one task may be a server that only the end of another stops. */
static const char *const racing_flags[] = {"-r",        "--race", "-k", "--kill-others",
                                           "--success", NULL};

void script_call_clear(ScriptCall *call)
{
    g_clear_pointer(&call->names, g_strfreev);
    g_clear_pointer(&call->words, g_strfreev);
}

static ScriptCall with_words(Calls calls, char *const *words)
{
    return (ScriptCall){calls, g_new0(char *, 1), g_strdupv((char **)words), TRUE};
}

static ScriptCall one_script(const char *name, char *const *args, gboolean has_hooks)
{
    ScriptCall call = with_words(CALLS_SCRIPTS, args);
    strv_take(&call.names, g_strdup(name));
    call.has_hooks = has_hooks;
    return call;
}

static gboolean is_one_of(const char *word, const char *const *words)
{
    return word && g_strv_contains(words, word);
}

static gboolean has_any(char *const *words, const char *const *wanted)
{
    while (*words && !is_one_of(*words, wanted))
        words++;
    return *words != NULL;
}

static char *const *skip_quiet(char *const *words)
{
    while (is_one_of(*words, quiet_flags))
        words++;
    return words;
}

static char *const *skip_flags(char *const *words, gboolean w_has_value)
{
    for (; *words && **words == '-'; words++) {
        words += words[1] && (is_one_of(*words, flags_with_values) ||
                              (w_has_value && g_str_equal(*words, "-w")));
    }
    return words;
}

static gboolean has_script(const cJSON *scripts, const char *name)
{
    return name && json_string(scripts, name);
}

static ScriptCall read_npm(char *const *words, const cJSON *scripts)
{
    char *const *command = skip_flags(words + 1, TRUE);
    gboolean is_test = is_one_of(*command, test_commands);
    if (g_strcmp0(*command, "exec") == 0 && command == words + 1 &&
        g_strcmp0(command[1], "--") == 0)
        return with_words(CALLS_PROGRAM, command + 2);
    if (!is_test && !is_one_of(*command, run_commands))
        return (ScriptCall){0};
    char *const *name = is_test ? command : skip_quiet(command + 1);
    char *const *rest = *name ? skip_quiet(name + 1) : name;
    const char *script = is_test ? "test" : *name;
    if (command != skip_quiet(words + 1) || !has_script(scripts, script) ||
        (*rest && !g_str_equal(*rest, "--")))
        return with_words(CALLS_UNKNOWN, words);
    return one_script(script, rest + (*rest != NULL), TRUE);
}

/* Any other task is just a step. */
static ScriptCall read_orchestrator(char *const *words)
{
    for (char *const *word = words + 1; *word; word++) {
        if (g_regex_match_simple("(^|[=,])test($|,)", *word, G_REGEX_RAW, 0))
            return with_words(CALLS_MEMBERS, words);
    }
    return (ScriptCall){0};
}

/* pnpm, Yarn and Bun, which give a script all that follows its name. */
static ScriptCall read_other(char *const *words, const cJSON *scripts, gboolean can_be_asked)
{
    gboolean is_pnpm = g_str_equal(program_name(*words), "pnpm");
    gboolean is_bun = g_str_equal(program_name(*words), "bun");
    char *const *command = skip_quiet(words + 1);
    gboolean says_run = is_one_of(*command, run_commands);
    char *const *name = says_run ? skip_quiet(command + 1) : command;
    if (!*name || (is_bun && !says_run))
        return (ScriptCall){0};
    if (!says_run && g_str_equal(*name, "exec") && name[1] && *name[1] != '-')
        return with_words(CALLS_PROGRAM, name + 1);
    if (!says_run && g_str_equal(*name, "node"))
        return with_words(CALLS_PROGRAM, name);
    if (has_script(scripts, *name) && (says_run || !is_one_of(*name, own_commands))) {
        gboolean has_dashes = !is_pnpm && g_strcmp0(name[1], "--") == 0;
        return one_script(*name, name + 1 + has_dashes, can_be_asked || is_bun);
    }
    if (has_any(name, own_commands))
        return (ScriptCall){0};
    if (**name != '-' && **name != '/' && !g_str_has_prefix(*name, "workspace"))
        return is_pnpm && says_run ? (ScriptCall){0} : with_words(CALLS_PROGRAM, name);
    return can_be_asked ? with_words(CALLS_UNKNOWN, words) : read_orchestrator(words);
}

static ScriptCall read_list(char *const *words, const cJSON *scripts)
{
    if (has_any(words, racing_flags))
        return (ScriptCall){0};
    char *const *names = skip_quiet(words + 1);
    for (char *const *name = names; *name; name++) {
        if (!has_script(scripts, *name))
            return with_words(CALLS_UNKNOWN, words);
    }
    return (ScriptCall){CALLS_SCRIPTS, g_strdupv((char **)names), g_new0(char *, 1), TRUE};
}

/* Its other arguments are any commands at all, so it is asked only about scripts. */
static ScriptCall read_concurrently(char *const *words)
{
    for (char *const *word = words + 1; *word; word++) {
        if (!g_regex_match_simple("^(npm:|pnpm:|npm run )[\\w:*.-]+$|^(-g|--group|--raw)$", *word,
                                  G_REGEX_RAW, 0))
            return (ScriptCall){0};
    }
    return with_words(CALLS_UNKNOWN, words);
}

/* From version 2 it has a shell of its own, and runs no hooks. */
static gboolean uses_modern_yarn(const char *root)
{
    g_autofree char *path = g_build_filename(root, ".yarnrc.yml", NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

ScriptCall script_call_read(char *const *words, const cJSON *manifest, const char *root)
{
    const cJSON *scripts = json_get(manifest, "scripts");
    const char *name = program_name(*words);
    if (g_str_equal(name, "npm") || g_str_equal(name, "$npm_execpath"))
        return read_npm(words, scripts);
    if (g_str_equal(name, "pnpm") || g_str_equal(name, "bun"))
        return read_other(words, scripts, *name == 'p');
    if (g_str_equal(name, "yarn"))
        return read_other(words, scripts, !uses_modern_yarn(root));
    if (g_strv_contains(list_runners, name))
        return read_list(words, scripts);
    if (g_str_equal(name, "concurrently"))
        return read_concurrently(words);
    if (g_str_equal(name, "node") && g_strcmp0(words[1], "--run") == 0 &&
        has_script(scripts, words[2]))
        return one_script(words[2], words + 3 + (g_strcmp0(words[3], "--") == 0), FALSE);
    return program_kind(name) == PROGRAM_ORCHESTRATOR ? read_orchestrator(words) : (ScriptCall){0};
}
