#include "project/package.h"

#include "base/json_file.h"

static gboolean add_setup(GPtrArray *setups, SetupPlan plan, Tool tool, Diagnostics *diagnostics,
                          GError **error)
{
    plan.tool = tool;
    plan.index = setups->len;
    plan.source = tool_find_config(tool, plan.manifest, diagnostics);
    Setup *setup = setup_new(&plan, diagnostics, error);
    if (setup)
        g_ptr_array_add(setups, setup);
    return setup != NULL;
}

/* Jest's globals need no import and no config, so having it installed is the only sign left. The
 * root of a workspace often has it just for its members. */
static gboolean only_depends_on_jest(const Manifest *manifest, gboolean has_members)
{
    return !has_members && manifest_depends_on(manifest, "jest") &&
           !manifest_depends_on(manifest, "mocha");
}

/* Mocha comes first if it names its files, and last if it would take any with the usual names. */
static gboolean add_configured(GPtrArray *setups, SetupPlan plan, gboolean has_members,
                               Diagnostics *diagnostics, GError **error)
{
    plan.tool = TOOL_NONE;
    g_autoptr(Setup) plain = setup_new(&plan, diagnostics, error);
    if (!plain)
        return FALSE;
    gboolean uses_mocha = plain->tool == TOOL_MOCHA;
    if (plain->has_spec)
        g_ptr_array_add(setups, g_steal_pointer(&plain));

    for (Tool tool = TOOL_NONE; tool < TOOL_COUNT; tool++) {
        if (tool_find_config(tool, plan.manifest, diagnostics) &&
            !add_setup(setups, plan, tool, diagnostics, error))
            return FALSE;
    }
    if (setups->len == 0 && !uses_mocha && only_depends_on_jest(plan.manifest, has_members))
        return add_setup(setups, plan, TOOL_JEST, diagnostics, error);
    if (plain && (uses_mocha || setups->len == 0))
        g_ptr_array_add(setups, g_steal_pointer(&plain));
    return TRUE;
}

/* With --runner, the script's calls of that runner still apply; failing those, its first call. */
static gboolean add_forced(GPtrArray *setups, SetupPlan plan, const GPtrArray *calls,
                           Diagnostics *diagnostics, GError **error)
{
    Tool tool = tool_for_runner(plan.config->runner);
    for (guint i = 0; i < calls->len; i++) {
        plan.call = calls->pdata[i];
        if (plan.call->tool == tool && !add_setup(setups, plan, tool, diagnostics, error))
            return FALSE;
    }
    plan.call = calls->pdata[0];
    return setups->len > 0 || add_setup(setups, plan, tool, diagnostics, error);
}

static gboolean add_setups(GPtrArray *setups, SetupPlan plan, const GPtrArray *calls,
                           gboolean has_members, Diagnostics *diagnostics, GError **error)
{
    if (plan.config->runner)
        return add_forced(setups, plan, calls, diagnostics, error);
    for (guint i = 0; i < calls->len; i++) {
        plan.call = calls->pdata[i];
        if (plan.call->tool != TOOL_NONE &&
            !add_setup(setups, plan, plan.call->tool, diagnostics, error))
            return FALSE;
    }
    plan.call = calls->pdata[0];
    return setups->len > 0 || add_configured(setups, plan, has_members, diagnostics, error);
}

GPtrArray *package_read(const Config *config, const char *dir, gboolean has_members,
                        Diagnostics *diagnostics, GError **error)
{
    const char *path = diagnostics_look_for(diagnostics, dir, "package.json");
    g_autoptr(cJSON) json = path ? json_read_file(path, error) : NULL;
    if (path && !json)
        return NULL;

    const cJSON *scripts = json_get(json, "scripts");
    g_autoptr(GPtrArray) calls = script_interpret(cJSON_IsObject(scripts) ? scripts : NULL, dir);
    g_autoptr(GPtrArray) setups = setup_list_new();
    SetupPlan plan = {config, &(Manifest){dir, path, json}};
    return add_setups(setups, plan, calls, has_members, diagnostics, error)
               ? g_steal_pointer(&setups)
               : NULL;
}
