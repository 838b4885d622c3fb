#include "loop/check.h"

#include <string.h>

#include "loop/file_run.h"
#include "loop/fixtures.h"
#include "loop/runs.h"
#include "loop/units.h"
#include "loop/writes.h"
#include "program/compare.h"
#include "tree/edit.h"

enum {
    MOST_CHAINED_RUNS = 3,
    MOST_COMPILING = 16, /* suspects to look past while their modules compile */
};

static char *describe_cause(const Loop *loop, const ProgramChange *change)
{
    if (!change->path)
        return g_strdup(loop->settings_cause ? loop->settings_cause : "the settings changed");
    g_autofree char *name = loop_show_path(loop, change->path);
    return g_strdup_printf("%s %s", name, change->verb);
}

static void explain(Unit *unit, const ProgramChange *change, const char *cause)
{
    g_autoptr(GString) reason = g_string_new(cause);
    for (guint i = 0; i < change->chain->len; i++) {
        g_autofree char *name = loop_show_path(unit->loop, change->chain->pdata[i]);
        g_string_append_printf(reason, "%s%s", i == 0 ? ", by " : ", ", name);
    }
    file_set_reason(unit->node, reason->str);
}

/* Writes through fs are known. Those of a test's own children are not, so a change at such a time
 * is put down to them, unless it is to a source file that a person would be saving. */
static gboolean is_by_tests(const Unit *unit, const ProgramChange *change)
{
    const Loop *loop = unit->loop;
    if (unit->by_tests || !change->path)
        return unit->by_tests;
    if (!loop->options.watching && writes_include(loop->writes, change->path))
        return TRUE;
    return writes_may_be_unseen(loop) && (!change->is_module || !loop->options.watching ||
                                          repo_ignores(loop->git, change->path, FALSE));
}

/* `cart.test.ts` and `cart_spec.js` are named after `cart.ts`. */
static gboolean is_named_after(const char *test, const char *source)
{
    g_autofree char *name = g_path_get_basename(test), *stem = g_path_get_basename(source);
    gsize length = strcspn(stem, ".");
    return length > 0 && g_ascii_strncasecmp(name, stem, length) == 0 &&
           !g_ascii_isalnum(name[length]);
}

static void take_change(Unit *unit, const ProgramChange *change)
{
    Loop *loop = unit->loop;
    gboolean by_tests = is_by_tests(unit, change);
    if (by_tests && (!loop->options.watching || unit->job))
        return; /* a job is checked again when it ends; a single run has no second round */

    g_autofree char *cause = describe_cause(loop, change);
    gboolean was_outdated = unit->node->file->is_outdated;
    file_outdate(unit->node);
    explain(unit, change, cause);
    if (!loop->options.watching) {
        if (!was_outdated && unit->wish == WISH_NONE)
            loop_log(loop, LOG_WARNING, "%s during the run, so %s is stale.", cause,
                     unit->node->title);
        return;
    }

    /* Where all tests import one index file, imports tell nothing of what is near. */
    if (change->path && is_named_after(unit->node->file->path, change->path))
        unit->distance = 0;
    unit->on_probation = FALSE;
    unit->chain = by_tests ? unit->chain + !was_outdated : 0;
    unit->dormant = unit->chain >= MOST_CHAINED_RUNS;
    if (unit->dormant && !was_outdated) {
        loop_log(loop, LOG_WARNING,
                 "Tests keep changing what %s depends on (%s), so it stays stale after %d runs.",
                 unit->node->title, cause, MOST_CHAINED_RUNS);
    }
    if (loop->mode.auto_rerun && unit->run) {
        file_run_cancel(unit, GRACE_OUTDATED_MS);
        loop->run.cancelled = TRUE;
    }
    if (!loop->saw_save)
        loop_begin_save(loop, cause);
    unit->batch = loop->batch;
}

typedef struct {
    const Unit *unit;
    gboolean failure_moved;
} Following;

static gboolean has_moved(const Program *program, const Place *place)
{
    Position before = {place->line, place->column};
    return place->line && program_follow(program, place->file, before).line != before.line;
}

static gboolean failure_has_moved(const Program *program, const Failure *failure)
{
    gboolean moved = has_moved(program, &failure->place);
    for (guint i = 0; i < failure->frames->len; i++)
        moved |= has_moved(program, &g_array_index(failure->frames, Frame, i).place);
    return moved;
}

static gboolean follow_node(Node *node, gpointer data)
{
    Following *following = data;
    const Unit *unit = following->unit;
    Position now = {0};
    if (node->line)
        now = program_follow(unit->program, unit->node->file->path,
                             (Position){node->line, node->column});
    if (now.line) {
        node->line = now.line;
        node->column = now.column;
    }
    const GPtrArray *failures = node->freshness == FRESHNESS_CURRENT ? node->result.failures : NULL;
    for (guint i = 0; failures && i < failures->len; i++) {
        if (failure_has_moved(unit->program, failures->pdata[i])) {
            following->failure_moved = TRUE;
            node_expire(node);
        }
    }
    return TRUE;
}

/* A failure's stack and code frame come only from running it. */
static void take_move(Unit *unit, const ProgramChange *change)
{
    Following following = {unit};
    node_walk(unit->node, follow_node, &following);
    if (following.failure_moved) {
        g_autofree char *cause = describe_cause(unit->loop, change);
        explain(unit, change, cause);
        loop_begin_save(unit->loop, cause);
    }
    program_rebase(unit->program);
}

static void check(Unit *unit)
{
    g_auto(ProgramChange) change = program_compare(unit->program);
    if (change.state == PROGRAM_CHANGED ||
        (change.state == PROGRAM_MOVED && unit->loop->config->coverage)) {
        take_change(unit, &change);
        return;
    }
    file_restore(unit->node);
    if (change.state == PROGRAM_MOVED && !unit->run && unit->loop->options.watching)
        take_move(unit, &change);
}

gboolean check_suspects(Loop *loop)
{
    GPtrArray *suspects = loop->suspects;
    if (suspects->len == 0)
        return TRUE;
    gint64 turn_end_us = g_get_monotonic_time() + TURN_US;
    guint waiting = 0, next = 0;
    for (; next < suspects->len && waiting < MOST_COMPILING; next++) {
        if (next > 0 && g_get_monotonic_time() > turn_end_us) {
            loop_advance_soon(loop);
            break;
        }
        Unit *unit = suspects->pdata[next];
        if (!program_has_baseline(unit->program)) {
            unit->suspect = FALSE;
        } else if (program_load(unit->program)) {
            unit->suspect = FALSE;
            check(unit);
        } else {
            suspects->pdata[waiting++] = unit;
        }
    }
    g_ptr_array_remove_range(suspects, waiting, next - waiting);
    if (suspects->len == 0)
        loop_publish(loop, (Event){EVENT_TREE});
    return suspects->len == 0;
}

gboolean check_fixtures(Loop *loop)
{
    FixturesState state = fixtures_compare(loop);
    if (state != FIXTURES_CHANGED || !loop->options.watching)
        return state != FIXTURES_UNKNOWN;

    runs_cancel(loop);
    g_autofree char *failure = fixtures_tear_down(loop);
    if (failure)
        loop_log(loop, LOG_WARNING, "%s", failure);
    g_autoptr(GPtrArray) units = units_list(loop);
    for (guint i = 0; i < units->len; i++) {
        Unit *unit = units->pdata[i];
        file_expire(unit->node);
        file_set_reason(unit->node, "the global setup changed");
        unit->dormant = FALSE;
    }
    loop_begin_save(loop, "the global setup changed");
    loop_advance(loop); /* the main loop has turned meanwhile */
    return FALSE;
}
