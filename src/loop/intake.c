#include "loop/intake.h"

#include <string.h>

#include "loop/covering.h"
#include "loop/file_run.h"
#include "loop/queue.h"
#include "loop/runs.h"
#include "loop/targets.h"
#include "loop/units.h"
#include "tree/edit.h"

void intake_remove(Unit *unit)
{
    Loop *loop = unit->loop;
    file_run_cancel(unit, GRACE_OUTDATED_MS);
    queue_drop(unit);
    if (unit->suspect)
        g_ptr_array_remove(loop->suspects, unit);
    covering_forget(unit);
    g_hash_table_remove(loop->units, &unit->node->id);
    tree_remove(loop->tree, g_steal_pointer(&unit->node));
    if (!unit->job)
        unit_free(unit);
}

static gboolean has_several_packages(const GPtrArray *files)
{
    for (guint i = 1; i < files->len; i++) {
        const TestFile *first = files->pdata[0], *file = files->pdata[i];
        if (strcmp(first->settings->package, file->settings->package) != 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean runs_on_request(const Config *config, const char *path)
{
    for (guint i = 0; i < config->groups->len; i++) {
        const Group *group = config->groups->pdata[i];
        if (group->on_request && glob_list_matches(group->files, path))
            return TRUE;
    }
    return FALSE;
}

static Unit *add_unit(Loop *loop, Node *node)
{
    Unit *unit = g_new0(Unit, 1);
    *unit = (Unit){loop, node};
    g_hash_table_insert(loop->units, &node->id, unit);
    if (!loop->start) {
        g_autofree char *reason = g_strdup_printf("%s was created", node->title);
        file_set_reason(node, reason);
        g_clear_pointer(&loop->reason, g_free); /* that it changed, before it was known */
        loop_begin_save(loop, reason);
    }
    return unit;
}

static void take_file(Loop *loop, const TestFile *file, gboolean under_package)
{
    const RunnerSettings *settings = file->settings;
    const FileSpec spec = {file->path, settings->project,
                           settings->label ? settings->label : settings->runner,
                           under_package ? settings->package : NULL};
    Node *node = tree_add_file(loop->tree, &spec);
    Unit *unit = g_hash_table_lookup(loop->units, &node->id);
    gboolean is_new = !unit;
    if (is_new)
        unit = add_unit(loop, node);

    g_autoptr(RunnerSettings) old_settings = unit->settings;
    unit->settings = targets_settings(loop, settings);
    gboolean has_new_settings = unit->settings != old_settings;
    g_clear_pointer(&unit->lines, g_array_unref);
    unit->lines = file->lines ? g_array_copy(file->lines) : NULL;
    unit->survey = loop->surveys;
    unit->is_check = node->file->in_every_scope = runner_has(settings, RUNNER_CHECKS_TYPES);
    unit->on_request = runs_on_request(loop->config, file->path);
    if (has_new_settings || loop->survey->triggered->len > 0) {
        survey_apply(loop->survey, &(TestFile){file->path, unit->settings}, loop->graph,
                     &unit->program, unit);
        if (!is_new)
            unit_suspect(unit, G_MAXUINT, FALSE);
    }
}

/* Tests that another filter left out may be wanted now. */
static void take_filter(Loop *loop)
{
    Hash old = filter_hash(loop->filter);
    g_clear_pointer(&loop->filter, filter_free);
    loop->filter = filter_new(loop->config);
    if (loop->start || hash_equal(old, filter_hash(loop->filter)))
        return;
    loop_begin_batch(loop, "the filter changed");
    runs_request(loop, WISH_ALL);
}

void intake_survey(Loop *loop)
{
    const GPtrArray *found = loop->survey->files;
    gboolean under_packages = has_several_packages(found);
    loop->surveys++;
    for (guint i = 0; i < found->len; i++)
        take_file(loop, found->pdata[i], under_packages);

    g_autoptr(GPtrArray) files = units_list_nodes(loop);
    for (guint i = 0; i < files->len; i++) {
        Node *file = files->pdata[i];
        Unit *unit = g_hash_table_lookup(loop->units, &file->id);
        if (!unit)
            tree_remove(loop->tree, file); /* remembered, but not among today's files */
        else if (unit->survey != loop->surveys)
            intake_remove(unit);
    }
    take_filter(loop);
    loop_publish(loop, (Event){EVENT_TREE});
}
