#include "loop/limits.h"

#include <string.h>

#include "loop/file_run.h"

static gboolean wants_solitude(const Unit *unit)
{
    return unit->apart || file_run_is_retrying(unit) || unit->loop->config->inspect_brk;
}

/* Whether it comes from a later save or key than all that is running. */
static gboolean is_urgent(const Unit *unit)
{
    const GPtrArray *running = unit->loop->running;
    for (guint i = 0; i < running->len; i++) {
        const Unit *other = running->pdata[i];
        if (!other->is_check && other->job_batch >= unit->batch)
            return FALSE;
    }
    return TRUE;
}

/* A save or a key never waits behind a long run, unless the user asked for one job at a time. */
gboolean limits_have_room(const Unit *unit)
{
    const Loop *loop = unit->loop;
    guint jobs = (guint)loop->config->jobs, running = 0;
    for (guint i = 0; i < loop->running->len; i++) {
        const Unit *other = loop->running->pdata[i];
        if (!other->is_check && (wants_solitude(other) || wants_solitude(unit)))
            return FALSE;
        running += !other->is_check;
    }
    return running < jobs || (jobs > 1 && running < 2 * jobs && is_urgent(unit));
}

static gboolean runner_allows(const Unit *unit)
{
    const GPtrArray *running = unit->loop->running;
    for (guint i = 0; i < running->len; i++) {
        const RunnerSettings *own = unit->settings,
                             *other = ((const Unit *)running->pdata[i])->settings;
        if ((own->serial || other->serial) && strcmp(own->runner, other->runner) == 0 &&
            strcmp(own->dir, other->dir) == 0)
            return FALSE;
    }
    return TRUE;
}

static gboolean groups_allow(const Unit *unit)
{
    const Loop *loop = unit->loop;
    for (guint i = 0; i < loop->config->groups->len; i++) {
        const Group *group = loop->config->groups->pdata[i];
        if (group->jobs == 0 || !glob_list_matches(group->files, program_path(unit->program)))
            continue;
        guint members = 0;
        for (guint j = 0; j < loop->running->len; j++) {
            const Unit *other = loop->running->pdata[j];
            members += glob_list_matches(group->files, program_path(other->program));
        }
        if (members >= group->jobs)
            return FALSE;
    }
    return TRUE;
}

gboolean limits_allow(const Unit *unit)
{
    return runner_allows(unit) && groups_allow(unit);
}
