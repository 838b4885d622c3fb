#include "project/package.h"

#include "base/json_file.h"
#include "base/path.h"
#include "config/values.h"
#include "project/node_test.h"
#include "script/helper.h"
#include "script/variables.h"

/* The package that is being read. */
typedef struct {
    PackageReading *reading;
    const Manifest *manifest;
    Package *package;
} Draft;

void package_free(Package *package)
{
    g_ptr_array_unref(package->setups);
    g_ptr_array_unref(package->steps);
    g_strfreev(package->others);
    g_free(package);
}

static gboolean manifest_read(Manifest *manifest, const char *dir, Diagnostics *diagnostics,
                              GError **error)
{
    const char *path = diagnostics_look_for(diagnostics, dir, "package.json");
    *manifest = (Manifest){dir, path, path ? json_read_file(path, error) : NULL};
    return !path || manifest->json;
}

static void manifest_clear(Manifest *manifest)
{
    cJSON_Delete((cJSON *)manifest->json);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Manifest, manifest_clear)

/* The script may have moved to another package, or to a folder that is none. */
static Setup *make_setup(const Draft *draft, const Part *call, Tool tool, GError **error)
{
    PackageReading *reading = draft->reading;
    g_auto(Manifest) other = {0};
    gboolean has_moved = !g_str_equal(call->dir, draft->manifest->dir);
    if (has_moved && !manifest_read(&other, call->dir, reading->diagnostics, error))
        return NULL;
    if (has_moved && !other.path &&
        !manifest_read(&other, call->package_dir, reading->diagnostics, error))
        return NULL;
    other.dir = call->dir;

    guint index = GPOINTER_TO_UINT(g_hash_table_lookup(reading->calls, call->dir));
    g_hash_table_insert(reading->calls, g_strdup(call->dir), GUINT_TO_POINTER(index + 1));
    SetupPlan plan = {
        reading->config, has_moved ? &other : draft->manifest, call, tool, .use = reading->use,
        .index = index};
    plan.source = tool_find_config(tool, plan.manifest, reading->diagnostics);
    return setup_new(&plan, reading->diagnostics, error);
}

static gboolean add_setup(const Draft *draft, const Part *call, Tool tool, GError **error)
{
    Setup *setup = make_setup(draft, call, tool, error);
    if (setup)
        g_ptr_array_add(draft->package->setups, setup);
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
static gboolean add_configured(const Draft *draft, const Part *call, gboolean has_members,
                               GError **error)
{
    GPtrArray *setups = draft->package->setups;
    Diagnostics *diagnostics = draft->reading->diagnostics;
    const guint before = setups->len;
    g_autoptr(Setup) plain = make_setup(draft, call, TOOL_NONE, error);
    if (!plain)
        return FALSE;
    gboolean uses_mocha = plain->tool == TOOL_MOCHA;
    if (plain->has_spec)
        g_ptr_array_add(setups, g_steal_pointer(&plain));

    for (Tool tool = TOOL_NONE; tool < TOOL_COUNT; tool++) {
        if (tool_find_config(tool, draft->manifest, diagnostics) &&
            !add_setup(draft, call, tool, error))
            return FALSE;
    }
    if (setups->len == before && !uses_mocha && only_depends_on_jest(draft->manifest, has_members))
        return add_setup(draft, call, TOOL_JEST, error);
    if (plain && (uses_mocha || setups->len == before))
        g_ptr_array_add(setups, g_steal_pointer(&plain));
    return TRUE;
}

/* Stands for the call that the script does not make. */
static Part *implied_call(const Draft *draft, guint rank)
{
    PackageReading *reading = draft->reading;
    const Manifest *manifest = draft->manifest;
    Part *call = part_new();
    call->rank = rank;
    call->package_dir = g_strdup(manifest->dir);
    call->dir = g_strdup(manifest->dir);
    if (json_string(json_get(manifest->json, "scripts"), "test")) {
        variables_add_npm(&call->env, call->dir, manifest->json, "test", reading->config->root,
                          &reading->diagnostics->sources);
    }
    return call;
}

/* For the files that the user names where a step runs the tests. The wrong environment can mean the
 * wrong database, so it is never guessed. */
static gboolean add_dormant(const Draft *draft, const Part *step, GError **error)
{
    const Config *config = draft->reading->config;
    g_autoptr(Part) call = implied_call(draft, step ? step->rank + 1 : 0);
    Setup *setup = make_setup(draft, call, TOOL_NONE, error);
    if (!setup)
        return FALSE;
    g_ptr_array_set_size(setup->searches, 0);
    setup->has_spec = FALSE;
    setup->is_configured = step != NULL;
    if (step && config->spec->len == 0) {
        setup->settings->refusal = g_strdup_printf(
            "%s: perch cannot run one file alone, since `%s` runs the tests.%s%s\n"
            "Run them all, or name the test files in .perchrc as \"spec\" to have perch run them.",
            step->origin, step->name, step->obstacle ? " " : "",
            step->obstacle ? step->obstacle : "");
    }
    g_ptr_array_add(draft->package->setups, setup);
    return TRUE;
}

/* Whether the package manager, or something else, is running the script, and has started perch. */
static gboolean is_started_by(const Draft *draft, const GPtrArray *parts)
{
    const char *event = g_getenv("npm_lifecycle_event"), *manifest = g_getenv("npm_package_json");
    const Config *config = draft->reading->config;
    g_autofree char *named = manifest ? g_path_get_dirname(manifest) : g_strdup(config->cwd);
    g_autofree char *dir = path_real(named);
    for (guint i = 0; event && i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (g_str_equal(part->script, event) && g_str_equal(part->package_dir, dir))
            return TRUE;
    }
    return g_strcmp0(g_getenv(STEP_VARIABLE), config->root) == 0 || config->is_bazel_test;
}

/* Whether perch's own settings, or the members' scripts, take the place of a step. */
static gboolean is_replaced(const Draft *draft, const Part *part)
{
    const Config *config = draft->reading->config;
    const ProjectUse *use = draft->reading->use;
    if (part->traits & STEP_ORCHESTRATES) {
        return !use->runs || use->watching || config_selects(config) || !config->steps ||
               !g_str_equal(config->cwd, draft->manifest->dir);
    }
    gboolean is_blind = part->kind == PART_WRAPPER && !(part->traits & STEP_NAMES_RUNNER);
    return (config->spec->len > 0 || config->runner) && (part->kind == PART_RUNNER || is_blind);
}

static GPtrArray *read_parts(const Draft *draft, const char *script)
{
    PackageReading *reading = draft->reading;
    const Manifest *manifest = draft->manifest;
    GPtrArray *parts = script_read(&reading->reader, manifest->dir, manifest->json, script);
    if (json_string(json_get(manifest->json, "scripts"), script))
        g_hash_table_add(reading->scripts, g_strdup(script));
    gboolean is_started = is_started_by(draft, parts);
    for (guint i = parts->len; i-- > 0;) {
        const Part *part = parts->pdata[i];
        if (part->kind == PART_TESTS || (!is_started && !is_replaced(draft, part)))
            continue;
        if (part->traits & STEP_ORCHESTRATES)
            draft->package->members_rank = part->rank;
        g_ptr_array_remove_index(parts, i);
    }
    return parts;
}

static void add_step(const Draft *draft, const Part *part, PartKind kind, const char *obstacle)
{
    Part *step = part_copy(part);
    step->kind = kind;
    step->obstacle = g_strdup(obstacle);
    g_ptr_array_add(draft->package->steps, step);
}

/* A call that perch cannot make as its runner would runs as it stands. */
static gboolean add_call(const Draft *draft, const Part *call, GError **error)
{
    g_autoptr(Setup) setup = make_setup(draft, call, call->tool, error);
    if (!setup)
        return FALSE;
    if (setup->obstacle && !draft->reading->config->runner) {
        add_step(draft, call, PART_RUNNER, setup->obstacle);
        return TRUE;
    }
    if (call->tool == TOOL_NODE && node_test_has_threshold(call->args)) {
        add_step(draft, call, PART_CLOSING, "Only Node can check its thresholds.");
        GPtrArray *steps = draft->package->steps;
        ((Part *)steps->pdata[steps->len - 1])->rank++;
    }
    g_ptr_array_add(draft->package->setups, g_steal_pointer(&setup));
    return TRUE;
}

/* With --runner, only the script's calls of that runner apply. */
static gboolean add_parts(const Draft *draft, const GPtrArray *parts, GError **error)
{
    const char *forced = draft->reading->config->runner;
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (part->kind != PART_TESTS)
            add_step(draft, part, part->kind, NULL);
        else if (part->tool != TOOL_NONE && (!forced || part->tool == tool_for_runner(forced)) &&
                 !add_call(draft, part, error))
            return FALSE;
    }
    return TRUE;
}

static const Part *find_part(const GPtrArray *parts, gboolean wants_call)
{
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        if (part_runs_tests(part) && (part->kind == PART_TESTS) == wants_call)
            return part;
    }
    return NULL;
}

static gboolean has_setup_in(const GPtrArray *setups, const char *dir)
{
    for (guint i = 0; i < setups->len; i++) {
        if (g_str_equal(((const Setup *)setups->pdata[i])->settings->dir, dir))
            return TRUE;
    }
    return FALSE;
}

static gboolean read_test_script(const Draft *draft, PackageKind kind, GError **error)
{
    PackageReading *reading = draft->reading;
    Package *package = draft->package;
    const char *forced = reading->config->runner;
    g_autoptr(GPtrArray) parts = read_parts(draft, "test");
    if (!add_parts(draft, parts, error))
        return FALSE;
    const Part *step = find_part(package->steps, FALSE), *call = find_part(parts, TRUE);
    package->decides = package->setups->len > 0 || step;
    if (package->decides && (package->setups->len > 0 || !forced))
        return has_setup_in(package->setups, draft->manifest->dir) ||
               add_dormant(draft, step, error);

    /* The script calls perch itself, or another runner than the one that is forced, or none. */
    g_autoptr(Part) implied = implied_call(draft, reading->reader.rank += RANKS_PER_PART);
    call = call && g_str_equal(call->dir, draft->manifest->dir) ? call : implied;
    if (package->members_rank)
        implied->rank = package->members_rank;
    return forced ? add_setup(draft, call, tool_for_runner(forced), error)
                  : add_configured(draft, call, kind == PACKAGE_WORKSPACE, error);
}

static gboolean read_other_scripts(const Draft *draft, GError **error)
{
    const PackageReading *reading = draft->reading;
    g_auto(GStrv) wanted = g_strdupv(reading->config->scripts);
    if (reading->use->scripts)
        strv_add_all(&wanted, reading->use->scripts);
    g_auto(GStrv) taken = g_strdupv((char *[]){"test", NULL});
    for (char **name = wanted; *name; name++) {
        if (g_strv_contains((const char *const *)taken, *name))
            continue;
        strv_take(&taken, g_strdup(*name));
        g_autoptr(GPtrArray) parts = read_parts(draft, *name);
        if (!add_parts(draft, parts, error))
            return FALSE;
    }
    g_auto(GStrv) others = script_list_others(draft->manifest->json);
    for (char **name = others; *name; name++) {
        if (!g_strv_contains((const char *const *)taken, *name) &&
            !g_hash_table_contains(reading->reader.followed, *name))
            strv_take(&draft->package->others, g_strdup(*name));
    }
    return TRUE;
}

Package *package_read(PackageReading *reading, const char *dir, PackageKind kind, GError **error)
{
    g_auto(Manifest) manifest = {0};
    if (!manifest_read(&manifest, dir, reading->diagnostics, error))
        return NULL;
    g_autoptr(Package) package = g_new(Package, 1);
    *package = (Package){setup_list_new(), part_list_new(), .others = g_new0(char *, 1)};
    const Draft draft = {reading, &manifest, package};
    g_hash_table_remove_all(reading->reader.followed);
    gboolean ok = kind == PACKAGE_UNWANTED
                      ? add_dormant(&draft, NULL, error)
                      : read_test_script(&draft, kind, error) && read_other_scripts(&draft, error);
    return ok ? g_steal_pointer(&package) : NULL;
}
