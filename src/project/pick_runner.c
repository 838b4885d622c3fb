#include "project/pick_runner.h"

#include "project/imported_runner.h"

gboolean pick_follows_imports(const Setup *setup)
{
    return !setup->config->runner && setup->tool != TOOL_COMMAND && setup->tool != TOOL_OTHER;
}

gboolean pick_can_run(const Setup *setup, const char *path)
{
    return !setup->list || g_hash_table_contains(file_list_files(setup->list), path) ||
           (pick_follows_imports(setup) && imports_of_file(path) == TOOL_NODE);
}

static gboolean has_same_project(gconstpointer a, gconstpointer b)
{
    return g_str_equal(((const RunnerSettings *)a)->project, ((const RunnerSettings *)b)->project);
}

/* A script may call its runner once for each project, so the first package that lists the file is
 * heard out. */
static void add_listed(GPtrArray *choices, const Packages *packages, Tool tool, const char *path)
{
    for (guint i = 0; i < packages->setups->len; i++) {
        const Setup *setup = packages->setups->pdata[i];
        const RunnerSettings *first = choices->len > 0 ? choices->pdata[0] : NULL;
        if (setup->tool != tool || !packages_list_has(packages, setup, path) ||
            (first && !g_str_equal(first->dir, setup->settings->dir)))
            continue;
        const GPtrArray *projects = g_hash_table_lookup(file_list_files(setup->list), path);
        for (guint j = 0; j < projects->len; j++) {
            if (!g_ptr_array_find_with_equal_func(choices, projects->pdata[j], has_same_project,
                                                  NULL))
                g_ptr_array_add(choices, projects->pdata[j]);
        }
    }
}

/* So that a file which two of the script's runners would take keeps the flags meant for it. */
static RunnerSettings *settings_of_sibling(const Packages *packages, const Setup *setup, Tool tool)
{
    for (guint i = 0; i < packages->setups->len; i++) {
        const Setup *other = packages->setups->pdata[i];
        if (other->tool == tool && g_str_equal(other->settings->dir, setup->settings->dir))
            return other->settings;
    }
    return NULL;
}

GPtrArray *pick_runner(const Packages *packages, Setup *setup, const char *path, Tool imported)
{
    GPtrArray *choices = g_ptr_array_new();
    if (tool_has(imported, RUNNER_IS_FOREIGN))
        add_listed(choices, packages, imported, path);
    /* A runner that lists a file for another foreign runner may well alias that one's module. */
    gboolean is_for_node = imported == TOOL_NODE &&
                           (!setup->is_called || settings_of_sibling(packages, setup, TOOL_NODE));
    if (choices->len == 0 && setup->list && !is_for_node)
        add_listed(choices, packages, setup->tool, path);
    if (choices->len > 0)
        return choices;

    RunnerSettings *settings = setup->settings;
    if (imported != TOOL_NONE && imported != setup->tool) {
        RunnerSettings *sibling = settings_of_sibling(packages, setup, imported);
        /* The imported runner has the say here, and has left this file out. */
        if (sibling && tool_has(imported, RUNNER_IS_FOREIGN) && !sibling->refusal)
            return choices;
        settings = sibling ? sibling : setup_settings_by_import(setup, imported);
    }
    g_ptr_array_add(choices, settings);
    return choices;
}
