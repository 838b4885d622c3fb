#include "loop/reuse.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/path.h"
#include "loop/queue.h"
#include "loop/results.h"
#include "program/compare.h"
#include "program/inputs.h"
#include "program/record.h"
#include "store/passes.h"

/* These act on Node itself, which reads them unseen. */
static const char *const ambient_prefixes[] = {"TZ=", "LANG=", "LANGUAGE=", "LC_", "CI=", "NODE_"};

/* What a runner sends for a listing of the whole environment. */
static const char every_variable[] = "*";

static gboolean counts(const char *entry, char *const *names)
{
    for (gsize i = 0; i < G_N_ELEMENTS(ambient_prefixes); i++) {
        if (g_str_has_prefix(entry, ambient_prefixes[i]))
            return TRUE;
    }
    g_autofree char *name = g_strndup(entry, strcspn(entry, "="));
    return g_strv_contains((const char *const *)names, name) ||
           g_strv_contains((const char *const *)names, every_variable);
}

/* The project's own variables are in its identity already. Paths count as seen from the root. */
static Hash hash_variables(const Loop *loop, char *const *names)
{
    struct utsname system;
    uname(&system);
    Hash hash = hash_join_text(hash_text(system.sysname), system.machine);
    hash = hash_join_text(hash, PERCH_VERSION);
    g_auto(GStrv) env = g_get_environ();
    qsort(env, g_strv_length(env), sizeof *env, path_compare);
    for (char **entry = env; *entry; entry++) {
        if (!counts(*entry, names))
            continue;
        g_auto(GStrv) pieces = g_strsplit(*entry, loop->root, -1);
        hash = hash_join_strv(hash, pieces);
    }
    return hash;
}

/* A pass has no coverage to give, and what a global setup provides is not on record. */
static gboolean may_be_reused(const Unit *unit)
{
    const Config *config = unit->loop->config;
    if (unit->is_check)
        return config->emit_cache;
    return config->cached && runner_has(unit->settings, RUNNER_TELLS_INPUTS) &&
           !unit->settings->shared && !config->coverage && !config->update &&
           !config->global_setup && !config->inspect_brk;
}

gboolean reuse_wants_variables(const Unit *unit)
{
    return may_be_reused(unit) && !unit->is_check;
}

static gboolean is_trusted(const Unit *unit)
{
    const GPtrArray *patterns = unit->loop->config->cached_anyway;
    for (guint i = 0; i < patterns->len; i++) {
        const Pattern *pattern = patterns->pdata[i];
        g_autoptr(Glob) glob = glob_new(pattern->text, pattern->base, NULL);
        if (glob_matches(glob, program_path(unit->program)))
            return TRUE;
    }
    return FALSE;
}

/* A pass that was taken on trust ends with that trust. */
static Hash hash_conditions(const Unit *unit, char *const *names)
{
    return hash_join_int(hash_variables(unit->loop, names), is_trusted(unit));
}

static gboolean is_spotless(const Unit *unit, const Job *job)
{
    const Tally *tally = &unit->node->tally;
    gboolean is_on_record = job_is_sealed(job) && !unit->settings->preloads;
    return tally->failed + tally->stale + tally->flaky + tally->only + unit->waived_hooks == 0 &&
           !unit->node->file->has_only && (is_on_record || is_trusted(unit)) &&
           !job_has_warned(job) && !program_wrote_input(unit->program);
}

void reuse_record(Unit *unit, const Job *job)
{
    if (!may_be_reused(unit) || !is_spotless(unit, job) || !program_load(unit->program))
        return;
    g_auto(ProgramChange) change = program_compare(unit->program);
    if (change.state != PROGRAM_SAME)
        return;
    g_auto(GStrv) names = job_variables(job);
    pass_record(unit->loop->cache_dir, program_identity(unit->program), unit->node, names,
                hash_conditions(unit, names));
}

static void replay(Unit *unit, const Pass *pass)
{
    Results *results = results_new(unit, unit->wish);
    queue_drop(unit);
    program_rebase(unit->program);
    results_begin_job(results, FALSE, FALSE);
    for (guint i = 0; i < pass->nodes->len; i++) {
        const StoredNode *node = &g_array_index(pass->nodes, StoredNode, i);
        const DeclaredNode declared = {
            node->parent, node->kind == NODE_TEST, node->title, {node->line, node->column}};
        Result result = {node->status, 1, node->assertions, TRUE, node->duration_ms};
        if (results_declare(results, &declared))
            results_finish(results, i + 1, &result);
    }
    results_conclude(results, TRUE);
    unit->node->result.cached = unit->unsaved = TRUE;
    results_publish(results);
    results_free(results);
}

Reuse reuse_try(Unit *unit)
{
    if (!may_be_reused(unit) || unit->run || unit->job || unit->lines ||
        unit->loop->options.only_lists || unit->wish != WISH_IF_STALE)
        return REUSE_NONE;
    if (!program_has_baseline(unit->program) && !unit->restored)
        program_restore(unit->program, unit->loop->cache_dir);
    unit->restored = TRUE;
    if (!program_load(unit->program))
        return REUSE_UNKNOWN;

    g_autoptr(Pass) pass = pass_find(unit->loop->cache_dir, program_identity(unit->program));
    if (!pass || !hash_equal(pass->values, hash_conditions(unit, pass->variables)))
        return REUSE_NONE;
    replay(unit, pass);
    return REUSE_DONE;
}
