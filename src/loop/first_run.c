#include "loop/first_run.h"

#include "base/path.h"
#include "base/text.h"
#include "program/compare.h"
#include "program/inputs.h"
#include "program/record.h"
#include "tree/edit.h"
#include "tree/scope.h"

enum {
    MOST_COMPILING = 8 /* programs to look past while their modules compile */
};

struct FirstRun {
    gboolean watching, runs_all;
    GStrv paths;           /* that changed or were named; empty to run nothing */
    guint loaded;          /* how many files have their programs loaded */
    Program *global_setup; /* for files that have no record; may be NULL */
};

/* For the length of one call. */
typedef struct {
    const FirstRun *first;
    const ProjectState *state;
    const Tree *tree;
    const Graph *graph;
    Publisher *publisher;
    GPtrArray *tests;   /* TrackedFile */
    GHashTable *chosen; /* the set of those */
} Choosing;

FirstRun *first_run_new(const Config *config, Git *git, gboolean watching, GError **error)
{
    StartMode mode = watching ? config->start : START_ALL;
    gboolean asks_git = config->changed || mode == START_CHANGED;
    g_auto(GStrv) changed = asks_git ? repo_changed_files(git, config->changed, error) : NULL;
    if (asks_git && !changed)
        return NULL;

    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    if (changed)
        g_strv_builder_addv(paths, (const char **)changed);
    g_strv_builder_addv(paths, (const char **)config->related);
    const FirstRun first = {watching, mode == START_ALL && !asks_git && !*config->related,
                            g_strv_builder_end(paths)};
    return g_memdup2(&first, sizeof first);
}

void first_run_free(FirstRun *first)
{
    g_clear_pointer(&first->global_setup, program_free);
    g_strfreev(first->paths);
    g_free(first);
}

static Wait load_programs(FirstRun *first, const GPtrArray *tests, const Config *config,
                          Graph *graph)
{
    gint64 turn_end_us = g_get_monotonic_time() + TURN_US;
    guint waiting = 0;
    for (guint i = first->loaded; i < tests->len && waiting < MOST_COMPILING; i++) {
        if (g_get_monotonic_time() > turn_end_us)
            return WAIT_NEXT_TURN;
        Program *program = ((const TrackedFile *)tests->pdata[i])->program;
        program_restore(program, config->cache_dir);
        waiting += !program_load(program);
        first->loaded = waiting ? first->loaded : i + 1;
    }
    if (waiting > 0)
        return WAIT_COMPILER;

    /* Again, for what changed during the turns that this has taken. */
    for (guint i = 0; i < tests->len; i++)
        waiting += !program_load(((const TrackedFile *)tests->pdata[i])->program);
    if (config->global_setup && !first->global_setup) {
        const ProgramSpec spec = {config->global_setup, "", (char *[]){NULL}};
        first->global_setup = program_new(graph, &spec, NULL);
    }
    waiting += first->global_setup && !program_load(first->global_setup);
    return waiting > 0 ? WAIT_COMPILER : WAIT_NONE;
}

static gboolean affects_all(const Choosing *choosing, const char *path)
{
    const Entry *entry = disk_known(graph_resolver(choosing->graph)->disk, path);
    Program *setup = choosing->first->global_setup;
    Aspect aspect = ASPECT_CONTENT;
    return (entry && entry->is_config) || g_hash_table_contains(choosing->state->sources, path) ||
           (setup && program_depends_on(setup, path, NULL, &aspect));
}

/* Returns FALSE if it was chosen already. */
static gboolean choose(const Choosing *choosing, TrackedFile *file, const char *path,
                       const char *verb)
{
    if (!g_hash_table_add(choosing->chosen, file))
        return FALSE;
    g_autofree char *name = tree_path_text(choosing->tree, path);
    g_autofree char *reason = g_strconcat(name, " ", verb, NULL);
    file_set_reason(file->node, reason);
    return TRUE;
}

/* In a shared process, what a module reads as it loads is on the record of its first user alone. */
static void choose_sharers(const Choosing *choosing, const TrackedFile *first, const char *path)
{
    for (guint i = 0; i < choosing->tests->len; i++) {
        TrackedFile *file = choosing->tests->pdata[i];
        if (file->settings == first->settings)
            choose(choosing, file, path,
                   "changed, and it shares a process with a file that uses it");
    }
}

/* Chooses the files that are known to depend on path. Returns whether an import explains it. */
static gboolean choose_dependents(const Choosing *choosing, const char *path)
{
    gboolean is_for_all = affects_all(choosing, path), is_imported = is_for_all;
    for (guint i = 0; i < choosing->tests->len; i++) {
        TrackedFile *file = choosing->tests->pdata[i];
        Aspect aspect = ASPECT_CONTENT;
        if (is_for_all || program_depends_on(file->program, path, NULL, &aspect)) {
            choose(choosing, file, path, "changed");
            if (file->settings->shared &&
                (aspect != ASPECT_MODULE || program_has_unnamed_modules(file->program)))
                choose_sharers(choosing, file, path);
            is_imported |= aspect >= ASPECT_MODULE;
        }
    }
    return is_imported;
}

/* A record counts only while the file is as it was when the record was made. */
static void choose_unrecorded(const Choosing *choosing, const char *path)
{
    guint count = 0;
    for (guint i = 0; i < choosing->tests->len; i++) {
        TrackedFile *file = choosing->tests->pdata[i];
        g_auto(ProgramChange) change = program_compare(file->program);
        gboolean holds = change.state == PROGRAM_SAME || change.state == PROGRAM_MOVED;
        if (!holds)
            count +=
                choose(choosing, file, path, "changed, and what this file reads is not on record");
    }
    g_autofree char *name = tree_path_text(choosing->tree, path);
    if (count > 0) {
        publish_log(choosing->publisher, LOG_NOTICE,
                    "No import explains the change to %s, so perch runs the %u test file%s whose "
                    "reads are not on record.",
                    name, count, text_plural(count));
    }
}

static void choose_those_with_gaps(const Choosing *choosing, const char *path)
{
    for (guint i = 0; i < choosing->tests->len; i++) {
        TrackedFile *file = choosing->tests->pdata[i];
        const char *gap = program_gap(file->program);
        g_autofree char *verb = g_strconcat("changed, and " GAP_SENTENCE, gap, NULL);
        if (gap)
            choose(choosing, file, path, verb);
    }
}

/* What a step makes of a change is not known until it has run. */
static void choose_those_after_steps(const Choosing *choosing, const char *path)
{
    const GPtrArray *steps = project_steps(choosing->state->project);
    for (guint i = 0; i < steps->len; i++) {
        const RunnerSettings *step = steps->pdata[i];
        g_autofree char *verb = g_strdup_printf("changed, and `%s` may use it", step->variant);
        for (guint j = 0; step->kind == PART_PREPARATION && j < choosing->tests->len; j++) {
            TrackedFile *file = choosing->tests->pdata[j];
            if (file->settings->rank > step->rank && !(step->step_traits & STEP_REWRITES))
                choose(choosing, file, path, verb);
        }
    }
}

static gboolean is_test_file(const Choosing *choosing, const char *path)
{
    for (guint i = 0; i < choosing->tests->len; i++) {
        if (g_str_equal(((const TrackedFile *)choosing->tests->pdata[i])->node->file->path, path))
            return TRUE;
    }
    return FALSE;
}

static void choose_affected(const Choosing *choosing)
{
    const char *unexplained = NULL, *any = NULL, *source = NULL;
    for (char **path = choosing->first->paths; *path; path++) {
        if (path_is_within(*path, choosing->state->config->cache_dir))
            continue;
        gboolean is_installed = path_is_installed(*path);
        if (is_installed && !disk_known(graph_resolver(choosing->graph)->disk, *path))
            continue;
        if (!choose_dependents(choosing, *path) && !unexplained && !is_installed)
            unexplained = *path;
        any = any ? any : *path;
        source = source || is_test_file(choosing, *path) ? source : *path;
    }
    if (source)
        choose_those_after_steps(choosing, source);
    if (any)
        choose_those_with_gaps(choosing, any);
    if (unexplained)
        choose_unrecorded(choosing, unexplained);
}

/* A watch keeps the files that were not chosen, for a save to wake. */
static void set_others_aside(const Choosing *choosing, Files *files)
{
    for (guint i = 0; i < choosing->tests->len; i++) {
        TrackedFile *file = choosing->tests->pdata[i];
        program_rebase(file->program);
        if (g_hash_table_contains(choosing->chosen, file))
            continue;
        if (choosing->first->watching)
            scheduled_set_hold(file->scheduled, HOLD_NOT_CHOSEN);
        else
            files_decline(files, file);
    }
}

static gboolean collect_failures(Node *node, gpointer ids)
{
    if (node_has_result(node) && node->result.status == STATUS_FAILED) {
        g_array_append_val(ids, (node->kind == NODE_ERROR ? node->parent : node)->id);
        return FALSE;
    }
    return node->tally.failing > 0;
}

/* --failed makes the remembered failures the scope. */
static void scope_to_failures(const FirstRun *first, Files *files, Tree *tree, Publisher *publisher)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(TestId));
    node_walk(tree_root(tree), collect_failures, ids);
    scope_set(tree, (const TestId *)(void *)ids->data, ids->len);
    if (ids->len > 0)
        return;
    publish_log(publisher, LOG_NOTICE, "No test failed last time.");
    g_autoptr(GPtrArray) all = files_list(files);
    for (guint i = 0; i < all->len && !first->watching; i++)
        files_decline(files, all->pdata[i]);
}

/* A type check has its own record, and steps always run. */
static GPtrArray *list_tests(const Files *files)
{
    GPtrArray *tests = files_list(files);
    for (guint i = tests->len; i > 0; i--) {
        if (!tracked_file_has_tests(tests->pdata[i - 1]))
            g_ptr_array_remove_index(tests, i - 1);
    }
    return tests;
}

Wait first_run_choose(FirstRun *first, const Scan *scan, Files *files, Tree *tree, Graph *graph,
                      Publisher *publisher, gboolean *is_unaffected)
{
    const Config *config = scan->state->config;
    if (!first->runs_all) {
        g_autoptr(GPtrArray) tests = list_tests(files);
        Wait wait = load_programs(first, tests, config, graph);
        if (wait)
            return wait;
        g_autoptr(GHashTable) chosen = g_hash_table_new(NULL, NULL);
        const Choosing choosing = {first, scan->state, tree, graph, publisher, tests, chosen};
        choose_affected(&choosing);
        set_others_aside(&choosing, files);
        *is_unaffected = !first->watching && tests->len > 0 && g_hash_table_size(chosen) == 0;
        if (*is_unaffected)
            publish_log(publisher, LOG_NOTICE, "No test file is affected by the changes.");
    }
    if (config->failed)
        scope_to_failures(first, files, tree, publisher);
    return WAIT_NONE;
}

char *const *first_run_paths(const FirstRun *first)
{
    return first->paths;
}
