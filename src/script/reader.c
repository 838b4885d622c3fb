#include "script/reader.h"

#include <string.h>

#include "base/json_file.h"
#include "base/path.h"
#include "config/values.h"
#include "script/coverage_tools.h"
#include "script/inquiry.h"
#include "script/managers.h"
#include "script/programs.h"
#include "script/shell.h"
#include "script/variables.h"

enum {
    /* Past these, a script is run and not followed. A few that each call several others can stand
     * for very many commands, and one that calls itself for any number. */
    MOST_PARTS = 2000,
    MOST_DEPTH = 20,
};

/* What `npm init` writes. */
static const char placeholder[] = "echo \"Error: no test specified\" && exit 1";

/* A shell that runs one script. It owns dir, env and node_args. */
typedef struct {
    ScriptReader *reader;
    GPtrArray *parts;
    guint *commands; /* counts those that have been read */
    const char *package_dir, *script;
    const cJSON *manifest;
    char *dir;
    GStrv env, node_args;
    guint traits; /* StepTrait, for each step */
    guint depth;
    gboolean is_hook;        /* it is within a `pre` or `post` script */
    gboolean stops_on_error; /* after `set -e` */
} Frame;

static Frame frame_copy(const Frame *frame)
{
    Frame copy = *frame;
    copy.dir = g_strdup(frame->dir);
    copy.env = g_strdupv(frame->env);
    copy.node_args = g_strdupv(frame->node_args);
    copy.depth++;
    return copy;
}

static void frame_clear(Frame *frame)
{
    g_free(frame->dir);
    g_strfreev(frame->env);
    g_strfreev(frame->node_args);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Frame, frame_clear)

static void move_to(Frame *frame, const char *dir)
{
    g_autofree char *old = frame->dir;
    frame->dir = g_canonicalize_filename(dir, old);
}

/* Parts */

static char *unique_name(const Frame *frame, const char *text)
{
    char *name = g_strdup(text);
    for (guint i = 0, count = 1; i < frame->parts->len; i++) {
        const Part *other = frame->parts->pdata[i];
        if (g_str_equal(other->name, name) && g_str_equal(other->package_dir, frame->package_dir)) {
            g_free(name);
            name = g_strdup_printf("%s (%u)", text, ++count);
        }
    }
    return name;
}

static Part *add_part(const Frame *frame, PartKind kind, const char *text)
{
    g_autofree char *path = g_build_filename(frame->package_dir, "package.json", NULL);
    Part *part = part_new();
    part->kind = kind;
    part->traits = frame->traits;
    part->rank = frame->reader->rank += RANKS_PER_PART;
    part->package_dir = g_strdup(frame->package_dir);
    part->script = g_strdup(frame->script);
    part->origin =
        value_origin(path, json_get(json_get(frame->manifest, "scripts"), frame->script));
    part->name = unique_name(frame, text);
    part->command = g_strconcat(frame->stops_on_error ? "set -e; " : "", text, NULL);
    part->dir = g_strdup(frame->dir);
    g_strfreev(part->env);
    part->env = g_strdupv(frame->env);
    g_ptr_array_add(frame->parts, part);
    return part;
}

static void take_call(Part *part, const RunnerCall *call, char *const *node_args)
{
    part->tool = call->tool;
    part->program = g_strdup(call->program);
    strv_add_all(&part->node_args, node_args);
    strv_add_all(&part->node_args, call->node_args);
    strv_add_all(&part->args, call->args);
}

/* Whether text names a runner, or a script that does. open holds the scripts that led to it. */
static gboolean leads_to_runner(const cJSON *manifest, const char *text, GHashTable *open)
{
    gboolean runs_scripts = g_regex_match_simple(
        "\\b(npm|pnpm|yarn|bun|run-[sp]|start-(server-and-)?test|concurrently)\\b|--run\\b", text,
        G_REGEX_RAW, 0);
    g_auto(GStrv) words = text_split_loosely(runs_scripts ? text : "");
    for (char **word = words; *word; word++) {
        const char *pattern = g_str_has_prefix(*word, "npm:") ? *word + strlen("npm:") : *word;
        JSON_EACH (script, json_get(manifest, "scripts")) {
            if (cJSON_IsString(script) && script->string &&
                g_pattern_match_simple(pattern, script->string) &&
                g_hash_table_add(open, script->string) &&
                leads_to_runner(manifest, script->valuestring, open))
                return TRUE;
        }
    }
    return text_names_runner(text);
}

static gboolean calls_runner(const cJSON *manifest, const char *text)
{
    g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);
    return leads_to_runner(manifest, text, open);
}

/* For a command that perch cannot see into. */
static Part *add_unknown(const Frame *frame, const char *text, guint traits)
{
    gboolean wraps = calls_runner(frame->manifest, text);
    Part *part = add_part(frame, wraps ? PART_WRAPPER : PART_PREPARATION, text);
    part->traits |= traits | (wraps ? STEP_NAMES_RUNNER : 0) | (frame->is_hook ? 0 : STEP_MAY_TEST);
    return part;
}

/* words start with the program. */
static void add_step(const Frame *frame, const char *text, char *const *words)
{
    ProgramKind kind = program_kind(*words);
    if (kind == PROGRAM_CHECKER && !checker_writes(words, frame->dir))
        add_part(frame, PART_CHECKER, text);
    else if (kind == PROGRAM_CHECKER && !strstr(program_name(*words), "tsc"))
        add_part(frame, PART_PREPARATION, text)->traits |= STEP_REWRITES;
    else if (kind == PROGRAM_CHECKER || kind == PROGRAM_BUILDER)
        add_part(frame, PART_PREPARATION, text)->traits |= STEP_BUILDS;
    else if (kind == PROGRAM_CLEANER)
        add_part(frame, PART_PREPARATION, text)->traits |= STEP_CLEANS;
    else if (kind == PROGRAM_CHORE || kind == PROGRAM_SILENT)
        add_part(frame, PART_PREPARATION, text);
    else if (kind == PROGRAM_RUNNER)
        add_part(frame, PART_RUNNER, text);
    else
        add_unknown(frame, text, kind == PROGRAM_TASK_RUNNER ? STEP_MAY_WRAP : 0);
}

/* Scripts */

static void read_text(Frame *frame, const char *text);
static gboolean read_words(const Frame *outer, const char *text, char *const *words);

static void read_script_text(const Frame *outer, const char *name, const char *text)
{
    g_auto(Frame) frame = frame_copy(outer);
    const cJSON *scripts = json_get(frame.manifest, "scripts");
    frame.script = name;
    g_hash_table_add(frame.reader->followed, g_strdup(name));
    frame.stops_on_error = FALSE;
    frame.is_hook |= (g_str_has_prefix(name, "pre") && json_get(scripts, name + strlen("pre"))) ||
                     (g_str_has_prefix(name, "post") && json_get(scripts, name + strlen("post")));
    move_to(&frame, frame.package_dir);
    variables_add_npm(&frame.env, frame.dir, frame.manifest, name, frame.reader->root,
                      frame.reader->sources);
    read_text(&frame, text);
}

static void read_script(const Frame *frame, const char *name, char *const *args, gboolean has_hooks)
{
    static const char *const prefixes[] = {"pre", "", "post"};
    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        g_autofree char *each = g_strconcat(prefixes[i], name, NULL);
        const char *script = json_string(json_get(frame->manifest, "scripts"), each);
        g_autofree char *added = *args && !*prefixes[i] ? shell_join(args) : NULL;
        g_autofree char *text = script ? g_strjoin(" ", script, added, NULL) : NULL;
        if (text && (has_hooks || !*prefixes[i]))
            read_script_text(frame, each, text);
    }
}

/* The package.json that a package manager would find from *dir, which becomes its folder. */
static cJSON *find_manifest(const Frame *frame, char *dir)
{
    do {
        char *path = g_build_filename(dir, "package.json", NULL);
        strv_take(frame->reader->sources, path);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return json_read_file(path, NULL);
    } while (path_climb(dir));
    return NULL;
}

static gboolean read_listed_scripts(const Frame *outer, char *const *words)
{
    Knowledge *knowledge = outer->reader->knowledge;
    const GPtrArray *scripts =
        knowledge ? knowledge_list_scripts(knowledge, words, outer->dir, outer->env) : NULL;
    for (guint i = 0; scripts && i < scripts->len; i++) {
        const Report *script = scripts->pdata[i];
        const char *name = variables_get(script->env, "npm_lifecycle_event");
        g_autofree char *dir = g_strdup(script->dir);
        g_autoptr(cJSON) manifest = find_manifest(outer, dir);
        Frame frame = *outer;
        frame.package_dir = dir;
        frame.manifest = manifest;
        read_script_text(&frame, name ? name : "", *script->words);
    }
    return scripts != NULL;
}

static gboolean read_script_call(const Frame *outer, const char *text, char *const *words)
{
    Frame frame = *outer;
    g_autofree char *dir = g_strdup(outer->dir);
    gboolean has_moved = !g_str_equal(dir, outer->package_dir);
    g_autoptr(cJSON) manifest = has_moved ? find_manifest(outer, dir) : NULL;
    frame.package_dir = dir;
    frame.manifest = has_moved ? manifest : outer->manifest;

    g_auto(ScriptCall) call = script_call_read(words, frame.manifest, frame.reader->root);
    switch (call.calls) {
    case CALLS_NOTHING:
        return FALSE;
    case CALLS_PROGRAM:
        return read_words(outer, text, call.words);
    case CALLS_UNKNOWN:
        return read_listed_scripts(&frame, call.words);
    case CALLS_MEMBERS:
        add_part(outer, PART_WRAPPER, text)->traits |= STEP_NAMES_RUNNER | STEP_ORCHESTRATES;
        return TRUE;
    case CALLS_SCRIPTS:
        for (char **name = call.names; *name; name++)
            read_script(&frame, *name, call.words, call.has_hooks);
    }
    return TRUE;
}

/* Commands */

/* Whether the words, which start with a program, lead to something that perch reads on. */
static gboolean is_followed(const Frame *frame, char *const *words)
{
    g_auto(RunnerCall) call = {0};
    g_auto(ScriptCall) script = script_call_read(words, frame->manifest, frame->reader->root);
    return runner_call_read(&call, words) || script.calls != CALLS_NOTHING;
}

static guint find_inner_command(const Frame *frame, char *const *words)
{
    for (guint i = 1; words[i]; i++) {
        char *const *program = skip_launchers(words + i);
        if (*program && !g_str_equal(words[i], "--") && is_followed(frame, program))
            return i;
    }
    return 0;
}

/* perch runs the tests without the tool. If its figures matter, it then runs as a step. */
static gboolean read_coverage_tool(const Frame *outer, const char *text, char *const *words)
{
    guint count = find_inner_command(outer, words);
    if (count == 0)
        return FALSE;
    g_auto(CoverageTool) tool =
        coverage_tool_read(words, count, outer->dir, outer->manifest, outer->reader->sources);
    g_auto(Frame) frame = frame_copy(outer);
    for (char **name = tool.require; *name; name++)
        strv_take(&frame.node_args, g_strconcat("--require=", *name, NULL));

    /* istanbul takes the command's own flags after two dashes. */
    g_auto(GStrv) inner = g_new0(char *, 1);
    for (guint i = count; words[i]; i++) {
        if (!g_str_equal(words[i], "--") || !g_str_equal(program_name(*words), "istanbul"))
            strv_take(&inner, g_strdup(words[i]));
    }
    guint before = frame.parts->len;
    g_autofree char *inner_text = shell_join(inner);
    if (!read_words(&frame, inner_text, inner))
        return FALSE;
    if (frame.parts->len > before)
        add_part(outer, PART_CLOSING, text)->traits |= tool.checks ? 0 : STEP_MEASURES;
    return TRUE;
}

/* Returns the words from the program on. */
static char *const *take_variables(Frame *frame, char *const *words)
{
    char *const *program = skip_launchers(words);
    for (; words < program; words++) {
        if (shell_word_assigns(*words))
            variables_change(&frame->env, *words);
    }
    return program;
}

/* words are expanded. Returns FALSE, and adds nothing, unless they lead to a runner or a script. */
static gboolean read_words(const Frame *outer, const char *text, char *const *words)
{
    g_auto(Frame) frame = frame_copy(outer);
    char *const *program = take_variables(&frame, words);
    if (!*program || frame.depth > MOST_DEPTH || ++*frame.commands > MOST_PARTS)
        return FALSE;
    g_auto(RunnerCall) call = {0};
    if (runner_call_read(&call, program)) {
        take_call(add_part(&frame, PART_TESTS, text), &call, frame.node_args);
        return TRUE;
    }
    if (program_kind(*program) == PROGRAM_COVERAGE)
        return read_coverage_tool(&frame, text, program);
    return read_script_call(&frame, text, program);
}

/* NULL if the shell cannot expand them. */
static GStrv expand(const Frame *frame, char *const *words)
{
    gboolean expands = FALSE;
    for (char *const *word = words; *word; word++) {
        expands |= shell_word_expands(*word);
        frame->reader->follows_disk |= shell_word_expands(*word) && strpbrk(*word, "*?[(`");
    }
    return expands && frame->reader->knowledge ? inquiry_expand(words, frame->dir, frame->env)
                                               : shell_unquote(words);
}

static gboolean has_only_formatters(const ShellCommand *command)
{
    char **filter = command->filters;
    while (*filter && program_kind(*filter) == PROGRAM_FORMATTER)
        filter++;
    return !*filter;
}

/* Returns FALSE unless the command is one of the shell's own that perch follows. */
static gboolean change_shell(Frame *frame, const ShellCommand *command)
{
    static const char *const builtins[] = {"cd", "export", "set", NULL};
    g_auto(GStrv) words = g_strv_contains(builtins, *command->words) && command->words[1]
                              ? expand(frame, command->words + 1)
                              : NULL;
    if (!words || !*words)
        return FALSE;
    if (**command->words == 'c')
        move_to(frame, *words);
    else if (**command->words == 's')
        frame->stops_on_error |= **words == '-' && strchr(*words, 'e');
    for (char **word = words; **command->words == 'e' && *word; word++) {
        if (shell_word_assigns(*word))
            variables_change(&frame->env, *word);
    }
    return TRUE;
}

/* `pnpm exec tsc` is as good a sign as `tsc`. */
static GStrv find_program(const Frame *frame, char *const *words)
{
    char *const *program = skip_launchers(words);
    g_auto(ScriptCall) call = *program
                                  ? script_call_read(program, frame->manifest, frame->reader->root)
                                  : (ScriptCall){0};
    return g_strdupv(call.calls == CALLS_PROGRAM ? call.words
                                                 : (char **)(*program ? program : words));
}

static void guess_calls(const Frame *outer, char *const *words)
{
    g_auto(Frame) frame = frame_copy(outer);
    words = take_variables(&frame, words);
    guint index = *words ? find_inner_command(&frame, words) : 0;
    g_autofree char *text = shell_join(words + index);
    if (index > 0)
        read_words(&frame, text, words + index);
}

static void read_simple(Frame *frame, const ShellCommand *command)
{
    if (change_shell(frame, command))
        return;
    g_auto(GStrv) written = shell_unquote(command->words);
    g_auto(GStrv) program = find_program(frame, written);
    ProgramKind kind = program_kind(*program);
    if (kind == PROGRAM_SILENT && !command->redirects && !*command->filters)
        return;

    /* The words of a step are not expanded, since that may run something. */
    gboolean is_read = kind == PROGRAM_COVERAGE || is_followed(frame, program);
    g_auto(GStrv) words =
        is_read && has_only_formatters(command) ? expand(frame, command->words) : NULL;
    if (words && read_words(frame, command->text, words))
        return;
    if (is_read && !has_only_formatters(command)) { /* the filter needs the runner's own output */
        add_part(frame,
                 calls_runner(frame->manifest, command->text) ? PART_RUNNER : PART_PREPARATION,
                 command->text);
        return;
    }
    add_step(frame, command->text, program);
    const Part *step = frame->parts->pdata[frame->parts->len - 1];
    if (frame->reader->guesses && step->kind == PART_WRAPPER)
        guess_calls(frame, written);
}

static gboolean list_is_last(const GPtrArray *commands, guint index)
{
    while (index < commands->len && !((const ShellCommand *)commands->pdata[index])->ends_list)
        index++;
    return index == commands->len;
}

static void read_text(Frame *frame, const char *text)
{
    g_autoptr(GPtrArray) commands = shell_split(text);
    guint inherited = frame->traits;
    for (guint i = 0; i < commands->len; i++) {
        const ShellCommand *command = commands->pdata[i];
        gboolean follows_list = i > 0 && ((const ShellCommand *)commands->pdata[i - 1])->ends_list;
        frame->traits = inherited;
        if (!frame->stops_on_error) {
            frame->traits |= (list_is_last(commands, i) ? 0 : STEP_IS_TOLERATED) |
                             (follows_list ? STEP_RUNS_ANYWAY : 0);
        }
        g_auto(Frame) group = frame_copy(frame);
        if (command->kind == SHELL_SIMPLE)
            read_simple(frame, command);
        else if (command->kind == SHELL_GROUP && group.depth <= MOST_DEPTH)
            read_text(&group, command->text);
        else
            add_unknown(frame, command->text, STEP_MAY_WRAP);
    }
}

/* Wrappers */

static Part *call_of_wrapper(const Part *wrapper, const Report *report, guint number)
{
    g_auto(RunnerCall) call = {0};
    runner_call_read(&call, report->words);
    Part *part = part_new();
    take_call(part, &call, (char *[]){NULL});
    part->rank = wrapper->rank + MIN(number, RANKS_PER_PART - 2);
    part->package_dir = g_strdup(wrapper->package_dir);
    part->script = g_strdup(wrapper->script);
    part->origin = g_strdup(wrapper->origin);
    part->name = g_strdup_printf("%s (call %u)", wrapper->name, number);
    part->command = shell_join(report->words);
    part->dir = g_strdup(report->dir);
    strv_add_all(&part->env, report->env);
    return part;
}

static void add_reported_calls(const ScriptReader *reader, GPtrArray *parts)
{
    for (guint i = parts->len; i-- > 0;) {
        Part *wrapper = parts->pdata[i];
        if (wrapper->kind != PART_WRAPPER || !reader->knowledge)
            continue;
        const GPtrArray *calls =
            knowledge_calls(reader->knowledge, wrapper->package_dir, wrapper->name);
        wrapper->traits |= calls ? 0 : STEP_IS_UNASKED;
        for (guint j = 1; calls && j <= calls->len; j++)
            g_ptr_array_insert(parts, (int)(i + j),
                               call_of_wrapper(wrapper, calls->pdata[j - 1], j));
    }
}

GPtrArray *script_read(ScriptReader *reader, const char *dir, const cJSON *manifest,
                       const char *name)
{
    GPtrArray *parts = part_list_new();
    const char *text = json_string(json_get(manifest, "scripts"), name);
    if (!text || g_str_equal(text, placeholder))
        return parts;
    char *none[] = {NULL};
    guint commands = 0;
    const Frame frame = {reader, parts, &commands, dir, name, manifest, (char *)dir, none, none};
    read_script(&frame, name, none, TRUE);
    parts_settle(parts);
    add_reported_calls(reader, parts);
    return parts;
}

GStrv script_list_others(const cJSON *manifest)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    JSON_EACH (script, json_get(manifest, "scripts")) {
        if (cJSON_IsString(script) && script->string && text_names_runner(script->valuestring) &&
            !g_regex_match_simple("watch|inspect|debug|\\bperch\\b", script->valuestring,
                                  G_REGEX_RAW, 0))
            g_strv_builder_add(names, script->string);
    }
    return g_strv_builder_end(names);
}
