#include "project/script.h"

#include <string.h>

#include "config/values.h"
#include "project/shell.h"

/* A few scripts that each call several others can stand for very many calls. */
enum {
    MAX_SCRIPT_CALLS = 200
};

static const char *const node_names[] = {"node", "tsx", "ts-node", NULL};
static const char *const package_managers[] = {"npm", "pnpm", "yarn", NULL};
static const char *const script_runners[] = {"run-s", "run-p", "npm-run-all", NULL};

/* These start the command that follows, and add nothing to its environment but what they spell. */
static const char *const launchers[] = {"cross-env", "env", "exec", "time", "npx", NULL};
static const char *const coverage_tools[] = {"nyc", "c8", "istanbul", NULL};

/* These change the shell for the commands after them. */
static const char *const shell_changers[] = {"cd",  "pushd", "source", ".",  "eval",  "unset",
                                             "for", "while", "case",   "if", "alias", NULL};

/* A script of nothing but these runs no tests, so it has nothing to say about them. */
static const char *const bystanders[] = {"echo",   "exit",     "true",     "set", "tsc",   "tsd",
                                         "eslint", "prettier", "standard", "xo",  "biome", NULL};

typedef struct {
    const cJSON *scripts;
    const char *dir;
    GPtrArray *invocations;
    char *stranger; /* the first program that may run tests in a way of its own */
    guint calls;
    GSList *open; /* the texts of the scripts being read, which a circle would enter again */
} Reading;

/* What the commands so far have done to the shell. */
typedef struct {
    GStrv env;
    char *obstacle;
} Shell;

static Shell shell_copy(const Shell *shell)
{
    return (Shell){g_strdupv(shell->env), g_strdup(shell->obstacle)};
}

static void shell_clear(Shell *shell)
{
    g_strfreev(shell->env);
    g_free(shell->obstacle);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Shell, shell_clear)

static void runner_call_free(gpointer data)
{
    RunnerCall *call = data;
    g_strfreev(call->env);
    g_strfreev(call->node_args);
    g_strfreev(call->args);
    g_free(call->obstacle);
    g_free(call);
}

static gboolean is_one_of(const char *word, const char *const *programs)
{
    const char *slash = strrchr(word, '/');
    return g_strv_contains(programs, slash ? slash + 1 : word);
}

/* A path counts only if it leads to a program, unlike the coverage/jest that a script may remove.
 */
static gboolean is_runner(const char *word, Tool *tool)
{
    const char *slash = strrchr(word, '/');
    if (slash && !strstr(word, "bin/") && !strstr(word, "node_modules/"))
        return FALSE;
    for (Tool each = TOOL_NONE; each < TOOL_COUNT; each++) {
        if (is_one_of(word, tool_runner(each)->signs.programs)) {
            *tool = each;
            return TRUE;
        }
    }
    return FALSE;
}

static void note(char **first, const char *word)
{
    if (!*first)
        *first = g_strdelimit(g_strdup(word), (char[]){SHELL_UNKNOWN, '\0'}, '?');
}

/* Returns FALSE unless word is NAME=value. */
static gboolean assign(Shell *shell, const char *word)
{
    gsize length = strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    if (length == 0 || word[length] != '=')
        return FALSE;
    g_autofree char *name = g_strndup(word, length);
    if (strchr(word, SHELL_UNKNOWN))
        note(&shell->obstacle, name);
    else
        shell->env = g_environ_setenv(shell->env, name, word + length + 1, TRUE);
    return TRUE;
}

static RunnerCall *add_invocation(Reading *reading, const Shell *shell, Tool tool, char **args)
{
    RunnerCall *call = g_new(RunnerCall, 1);
    *call = (RunnerCall){tool, g_strdupv(shell->env), g_new0(char *, 1), g_strdupv(args),
                         g_strdup(shell->obstacle)};
    g_ptr_array_add(reading->invocations, call);
    return call;
}

/* The runner is words[index], and what comes before it has started it. */
static void read_runner(Reading *reading, Shell *shell, char **words, guint index, Tool tool)
{
    gboolean by_node = is_one_of(words[0], node_names);
    gboolean by_coverage = is_one_of(words[0], coverage_tools);
    if (index > 0 && !by_node && !by_coverage)
        note(&shell->obstacle, words[0]);
    for (guint i = 1; i < index; i++) {
        if (!by_node && words[i][0] != '-')
            assign(shell, words[i]);
    }

    char **args = words + index + 1;
    args += by_coverage && g_strcmp0(*args, "--") == 0;
    if (*args && g_strv_contains(tool_runner(tool)->signs.chores, *args))
        return;
    RunnerCall *call = add_invocation(reading, shell, tool, args);
    for (guint i = 1; by_node && i < index; i++)
        strv_take(&call->node_args, g_strdup(words[i]));
}

static void read_script(Reading *reading, const Shell *outer, const char *name, char **args);

/* `npm run NAME -- ARGS`, `yarn NAME ARGS` and their kin. Returns FALSE if words are not that. */
static gboolean read_script_call(Reading *reading, const Shell *shell, char **words)
{
    static const char *const fillers[] = {"run",      "run-script",   "-s",
                                          "--silent", "--if-present", NULL};
    for (words++; *words && g_strv_contains(fillers, *words);)
        words++;
    if (!*words || !json_string(reading->scripts, *words))
        return FALSE;
    char **args = words + 1;
    while (*args && g_strv_contains(fillers, *args))
        args++;
    read_script(reading, shell, *words, args + (g_strcmp0(*args, "--") == 0));
    return TRUE;
}

/* `run-s lint test:*` */
static void read_script_list(Reading *reading, const Shell *shell, char **words)
{
    for (words++; *words; words++) {
        JSON_EACH (script, reading->scripts) {
            if (cJSON_IsString(script) && g_pattern_match_simple(*words, script->string))
                read_script(reading, shell, script->string, (char *[]){NULL});
        }
    }
}

static char **skip_launchers(Shell *shell, char **words)
{
    static const char *const harmless_flags[] = {"--", "-y", "--yes", "--no-install", NULL};
    while (*words && (assign(shell, *words) || is_one_of(*words, launchers) ||
                      g_strv_contains(harmless_flags, *words)))
        words++;
    return words;
}

static void read_command(Reading *reading, Shell *shell, char **words)
{
    Tool tool = TOOL_NONE;
    words = skip_launchers(shell, words);
    if (!*words || is_one_of(*words, bystanders))
        return;
    if (is_one_of(*words, script_runners)) {
        read_script_list(reading, shell, words);
        return;
    }
    if (is_one_of(*words, package_managers)) {
        if (read_script_call(reading, shell, words))
            return;
        if (words[1] && (is_runner(words[1], &tool) || g_str_equal(words[1], "exec"))) {
            read_command(reading, shell, words + 1);
            return;
        }
    }

    gboolean is_node = is_one_of(*words, node_names);
    for (guint i = 0; words[i]; i++) {
        if (is_runner(words[i], &tool)) {
            read_runner(reading, shell, words, i, tool);
            return;
        }
        gboolean starts_more =
            is_one_of(words[i], package_managers) || is_one_of(words[i], node_names);
        if (i > 0 && starts_more && !is_node) {
            if (!is_one_of(words[0], coverage_tools))
                note(&shell->obstacle, words[0]);
            read_command(reading, shell, words + i);
            return;
        }
    }
    if (is_node && g_strv_contains((const char *const *)words, "--test"))
        add_invocation(reading, shell, TOOL_NODE, words + 1);
    else
        note(&reading->stranger, *words);
}

static GPtrArray *split(const Reading *reading, const Shell *shell, const char *script)
{
    g_auto(GStrv) env = g_environ_setenv(g_get_environ(), "PWD", reading->dir, TRUE);
    for (char **entry = shell->env; *entry; entry++) {
        g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
        env = g_environ_setenv(env, name, *entry + strlen(name) + 1, TRUE);
    }
    return shell_split(script, env);
}

/* Returns FALSE if words start a program, rather than change the shell. */
static gboolean change_shell(Shell *shell, char **words)
{
    g_auto(Shell) scratch = shell_copy(shell);
    gboolean only_assigns = !*skip_launchers(&scratch, words);
    if (only_assigns || g_str_equal(*words, "export")) {
        for (; *words; words++) {
            if (!assign(shell, *words) && strchr(*words, SHELL_UNKNOWN))
                note(&shell->obstacle, "export");
        }
        return TRUE;
    }
    if (!g_strv_contains(shell_changers, *words))
        return FALSE;
    note(&shell->obstacle, *words);
    return TRUE;
}

/* args go to the script's last command, as a package manager passes them. */
static void read_script(Reading *reading, const Shell *outer, const char *name, char **args)
{
    const char *script = json_string(reading->scripts, name);
    if (!script || g_slist_find(reading->open, script) || reading->calls++ >= MAX_SCRIPT_CALLS)
        return;
    reading->open = g_slist_prepend(reading->open, (gpointer)script);
    g_auto(Shell) shell = shell_copy(outer);
    g_autoptr(GPtrArray) commands = split(reading, &shell, script);
    for (guint i = 0; i < commands->len; i++) {
        g_auto(GStrv) words = g_strdupv(commands->pdata[i]);
        for (; i + 1 == commands->len && *args; args++)
            strv_take(&words, g_strdup(*args));
        if (!change_shell(&shell, words)) {
            g_auto(Shell) own = shell_copy(&shell);
            read_command(reading, &own, words);
        } else if (i + 1 < commands->len) {
            /* Later words may use the variables that have just been set. */
            g_ptr_array_unref(commands);
            commands = split(reading, &shell, script);
        }
    }
    reading->open = g_slist_delete_link(reading->open, reading->open);
}

GPtrArray *script_interpret(const cJSON *scripts, const char *dir)
{
    char *none[] = {NULL};
    Reading reading = {scripts, dir, g_ptr_array_new_with_free_func(runner_call_free)};
    read_script(&reading, &(Shell){none}, "test", none);
    if (reading.invocations->len == 0)
        add_invocation(&reading, &(Shell){none, reading.stranger}, TOOL_NONE, none);
    g_free(reading.stranger);
    return reading.invocations;
}
