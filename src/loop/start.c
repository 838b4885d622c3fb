#include "loop/start.h"

#include "base/path.h"
#include "base/text.h"
#include "loop/intake.h"
#include "loop/queue.h"
#include "loop/runs.h"
#include "loop/units.h"
#include "program/compare.h"
#include "program/record.h"
#include "tree/edit.h"
#include "tree/scope.h"

struct Start {
    gboolean runs_all;
    GStrv paths;           /* that changed or were named; empty to run nothing */
    guint loaded;          /* how many units have their programs loaded */
    Program *global_setup; /* may be NULL */
};

struct Start *start_new(const Config *config, Git *git, gboolean watching, GError **error)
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
    struct Start *start = g_new0(struct Start, 1);
    start->runs_all = mode == START_ALL && !asks_git && !*config->related;
    start->paths = g_strv_builder_end(paths);
    return start;
}

void start_free(struct Start *start)
{
    g_clear_pointer(&start->global_setup, program_free);
    g_strfreev(start->paths);
    g_free(start);
}

static gboolean load_programs(Loop *loop, const GPtrArray *units)
{
    enum {
        MOST_WAITING = 8
    };
    struct Start *start = loop->start;
    gint64 turn_end_us = g_get_monotonic_time() + TURN_US;
    guint waiting = 0;
    for (guint i = start->loaded; i < units->len && waiting < MOST_WAITING; i++) {
        if (g_get_monotonic_time() > turn_end_us) {
            loop_advance_soon(loop);
            return FALSE;
        }
        Unit *unit = units->pdata[i];
        if (!unit->restored)
            program_restore(unit->program, loop->cache_dir);
        unit->restored = TRUE;
        waiting += !program_load(unit->program);
        start->loaded = waiting ? start->loaded : i + 1;
    }
    return waiting == 0;
}

static gboolean load_global_setup(Loop *loop)
{
    const char *path = loop->config->global_setup;
    Program **program = &loop->start->global_setup;
    if (path && !*program)
        *program = program_new(loop->graph, &(ProgramSpec){path, "", (char *[]){NULL}}, NULL);
    return !*program || program_load(*program);
}

static gboolean is_in_global_setup(const Loop *loop, const char *path)
{
    Program *program = loop->start->global_setup;
    Aspect aspect = ASPECT_CONTENT;
    return program && program_depends_on(program, path, NULL, &aspect);
}

static gboolean is_setting(const Loop *loop, const char *path)
{
    const Entry *entry = disk_known(graph_resolver(loop->graph)->disk, path);
    return (entry && entry->is_config) ||
           g_hash_table_contains(loop->survey->setting->sources, path);
}

static void choose(Unit *unit, const char *path, const char *format)
{
    if (!unit->dormant)
        return;
    unit->dormant = FALSE;
    g_autofree char *name = loop_show_path(unit->loop, path);
    g_autofree char *reason = g_strconcat(name, format, NULL);
    file_set_reason(unit->node, reason);
}

/* Chooses the files that are known to depend on path. Returns whether an import explains it. */
static gboolean choose_dependents(Loop *loop, const GPtrArray *units, const char *path)
{
    gboolean affects_all = is_setting(loop, path) || is_in_global_setup(loop, path);
    gboolean is_imported = affects_all;
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = units->pdata[i];
        Aspect aspect = ASPECT_CONTENT;
        if (affects_all || program_depends_on(unit->program, path, NULL, &aspect)) {
            choose(unit, path, " changed");
            is_imported |= aspect >= ASPECT_MODULE;
        }
    }
    return is_imported;
}

/* A record counts only while the file is as it was when the record was made. What a global
 * setup reads is never on record. */
static void choose_unrecorded(Loop *loop, const GPtrArray *units, const char *path)
{
    guint count = 0;
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = units->pdata[i];
        g_auto(ProgramChange) change = program_compare(unit->program);
        gboolean holds = change.state == PROGRAM_SAME || change.state == PROGRAM_MOVED;
        if (unit->dormant && (!holds || loop->start->global_setup)) {
            choose(unit, path, " changed, and what this file reads is not on record");
            count++;
        }
    }
    g_autofree char *name = loop_show_path(loop, path);
    if (count > 0) {
        loop_log(loop, LOG_NOTICE,
                 "No import explains the change to %s, so perch runs the %u test file%s whose "
                 "reads are not on record.",
                 name, count, text_plural(count));
    }
}

static void choose_affected(Loop *loop, const GPtrArray *units)
{
    for (guint i = 0; i < units->len; i++)
        ((Unit *)units->pdata[i])->dormant = TRUE;
    const char *unexplained = NULL;
    for (char **path = loop->start->paths; *path; path++) {
        if (path_is_within(*path, loop->cache_dir) || path_is_installed(*path))
            continue;
        if (!choose_dependents(loop, units, *path) && !unexplained)
            unexplained = *path;
    }
    if (unexplained)
        choose_unrecorded(loop, units, unexplained);
}

/* A watch keeps the files that were not chosen, for a save to wake. */
static void leave_dormant(Loop *loop, const GPtrArray *units)
{
    guint chosen = 0;
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = units->pdata[i];
        chosen += !unit->dormant;
        if (unit->dormant && !loop->options.watching)
            intake_remove(unit);
        else
            program_rebase(unit->program);
    }
    if (chosen > 0 || units->len == 0 || loop->options.watching)
        return;
    loop->may_be_empty = TRUE;
    loop_log(loop, LOG_NOTICE, "No test file is affected by the changes.");
}

static gboolean load_all(const GPtrArray *units)
{
    gboolean ready = TRUE;
    for (guint i = 0; i < units->len; i++)
        ready &= program_load(((Unit *)units->pdata[i])->program);
    return ready;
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
static void scope_to_failures(Loop *loop, const GPtrArray *units)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(TestId));
    node_walk(tree_root(loop->tree), collect_failures, ids);
    scope_set(loop->tree, (const TestId *)(void *)ids->data, ids->len);
    if (ids->len > 0)
        return;
    loop_log(loop, LOG_NOTICE, "No test failed last time.");
    for (guint i = 0; i < units->len && !loop->options.watching; i++)
        intake_remove(units->pdata[i]);
}

gboolean start_choose(Loop *loop)
{
    g_autoptr(GPtrArray) units = units_list(loop);
    for (guint i = units->len; i > 0; i--) {
        if (((const Unit *)units->pdata[i - 1])->is_check) /* it has its own record */
            g_ptr_array_remove_index(units, i - 1);
    }
    if (!loop->start->runs_all) {
        /* The second load takes in what changed during the first, which takes several turns. */
        if (!load_programs(loop, units) || !load_all(units) || !load_global_setup(loop))
            return FALSE;
        choose_affected(loop, units);
        leave_dormant(loop, units);
    }
    g_autoptr(GPtrArray) remaining = units_list(loop);
    if (loop->config->failed)
        scope_to_failures(loop, remaining);
    g_clear_pointer(&loop->start, start_free);
    loop_begin_batch(loop, "start");
    loop->owes_run = !loop->options.watching;
    queue_catch_up(loop);
    if (loop->first_wish != WISH_NONE)
        runs_request(loop, loop->first_wish);
    return TRUE;
}
