#include "project/discovery.h"

#include "base/path.h"
#include "config/values.h"
#include "project/pick_runner.h"
#include "project/selector.h"

struct Discovery {
    const Config *config;
    const Packages *packages;
    WalkRules rules;
    GPtrArray *ignore;    /* Glob */
    GPtrArray *spec;      /* Search: perch's own, which replaces the packages' */
    GPtrArray *selectors; /* Selector */
};

/* The state of one run. */
typedef struct {
    const Discovery *discovery;
    WalkRules rules;
    Diagnostics *diagnostics;
    const Setup *setup; /* that is searching; NULL when each file's has to be worked out */
    GHashTable *files;  /* path to Setup */
} Harvest;

static Search *spec_search(const Pattern *pattern)
{
    Search *search = search_new(pattern->text);
    if (search_is_glob(pattern->text, pattern->base)) {
        search_add_glob(search, pattern->text, pattern->base, NULL);
        return search;
    }
    g_autofree char *path = g_canonicalize_filename(pattern->text, pattern->base);
    search_add_file(search, path);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        Search *scripts = search_new(pattern->text);
        search_add_glob(scripts, "**", path, NULL);
        search_add_test_names(search, path);
        search_add_fallback(search, scripts);
    }
    return search;
}

static void free_selector(gpointer selector)
{
    selector_free(selector);
}

void discovery_free(Discovery *discovery)
{
    g_ptr_array_unref(discovery->ignore);
    g_ptr_array_unref(discovery->spec);
    g_ptr_array_unref(discovery->selectors);
    g_free(discovery);
}

Discovery *discovery_new(const Config *config, Git *git, const Packages *packages, GError **error)
{
    GPtrArray *ignore = glob_list_new();
    Discovery *discovery = g_new(Discovery, 1);
    *discovery =
        (Discovery){config, packages,          {git, ignore},
                    ignore, search_list_new(), g_ptr_array_new_with_free_func(free_selector)};

    /* The config has checked its own patterns. */
    for (guint i = 0; i < config->ignore->len; i++) {
        const Pattern *pattern = config->ignore->pdata[i];
        g_ptr_array_add(ignore, glob_new_covering(pattern->text, pattern->base, NULL));
    }
    for (guint i = 0; i < config->spec->len; i++)
        g_ptr_array_add(discovery->spec, spec_search(config->spec->pdata[i]));

    for (char **text = config->patterns; *text; text++) {
        Selector *selector = selector_new(*text, config, packages, &discovery->rules, error);
        if (!selector) {
            discovery_free(discovery);
            return NULL;
        }
        g_ptr_array_add(discovery->selectors, selector);
    }
    return discovery;
}

static GHashTable *path_table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static gboolean take_file(const char *path, gpointer data)
{
    const Harvest *harvest = data;
    const Discovery *discovery = harvest->discovery;
    const Setup *setup = harvest->setup;
    if (!setup)
        setup = packages_owner(discovery->packages, &discovery->rules, path);
    if (setup_excludes(setup, path) || !pick_can_run(setup, path))
        return FALSE;
    if (!g_hash_table_contains(harvest->files, path))
        g_hash_table_insert(harvest->files, g_strdup(path), (gpointer)setup);
    return TRUE;
}

static void run_searches(Harvest *harvest, const GPtrArray *searches, const WalkRules *rules)
{
    for (guint i = 0; i < searches->len; i++) {
        Search *search = searches->pdata[i];
        search_list_folders(search, rules->named);
        /* One mistyped entry among several would otherwise go unnoticed. */
        if (!search_run(search, rules, take_file, harvest) && searches->len > 1) {
            g_autofree char *label = search_describe(search);
            diagnostics_warn(harvest->diagnostics, "the spec \"%s\" matches no test file", label);
        }
    }
}

/* Whether a test in dir could be picked. Files and globs find their own. */
static gboolean is_wanted(const Discovery *discovery, const char *dir)
{
    const char *cwd = discovery->config->cwd;
    for (guint i = 0; i < discovery->selectors->len; i++) {
        const Selector *selector = discovery->selectors->pdata[i];
        if (selector->folder ? paths_overlap(dir, selector->folder)
                             : selector->is_substring && paths_overlap(dir, cwd))
            return TRUE;
    }
    return discovery->selectors->len == 0 && paths_overlap(dir, cwd);
}

/* From within a member that has its own way, the root's runner is not started as well. */
static gboolean serves(const Discovery *discovery, const Setup *setup, const char *folder)
{
    const char *dir = setup->settings->dir;
    const Setup *nearest = packages_nearest(discovery->packages, folder);
    return path_is_within(dir, folder) ||
           (path_is_within(folder, dir) &&
            (!nearest->is_configured || g_str_equal(nearest->settings->dir, dir)));
}

/* The set of the folders in which the user's tests lie. */
static GHashTable *list_wanted_folders(const Discovery *discovery)
{
    GHashTable *folders = path_table_new();
    if (discovery->selectors->len == 0)
        g_hash_table_add(folders, g_strdup(discovery->config->cwd));
    for (guint i = 0; i < discovery->selectors->len; i++) {
        const Selector *selector = discovery->selectors->pdata[i];
        if (selector->is_substring)
            g_hash_table_add(folders, g_strdup(discovery->config->cwd));
        search_list_folders(selector->search, folders);
    }
    return folders;
}

gboolean discovery_reaches(const Discovery *discovery, const Setup *setup)
{
    g_autoptr(GHashTable) folders = list_wanted_folders(discovery);
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, folders);
    for (gpointer folder; g_hash_table_iter_next(&iter, &folder, NULL);) {
        if (serves(discovery, setup, folder))
            return TRUE;
    }
    return FALSE;
}

static gboolean overlaps(gpointer folder, gpointer value, gpointer dir)
{
    return paths_overlap(folder, dir);
}

gboolean discovery_touches(const Discovery *discovery, const char *dir)
{
    g_autoptr(GHashTable) folders = list_wanted_folders(discovery);
    return g_hash_table_find(folders, overlaps, (gpointer)dir) != NULL;
}

static void take_listed(gpointer path, gpointer projects, gpointer data)
{
    const Harvest *harvest = data;
    if (packages_list_has(harvest->discovery->packages, harvest->setup, path) &&
        !glob_list_matches(harvest->rules.ignore, path))
        take_file(path, data);
}

static void run_setup(Harvest harvest, const Setup *setup)
{
    const Discovery *discovery = harvest.discovery;
    WalkRules rules = packages_rules_for(discovery->packages, setup, &harvest.rules);
    harvest.setup = setup;
    if (setup->list)
        g_hash_table_foreach(file_list_files(setup->list), take_listed, &harvest);
    else if (is_wanted(discovery, setup->tool == TOOL_COMMAND ? "/" : setup->settings->dir))
        run_searches(&harvest, setup->searches, &rules);
}

/* perch's spec replaces what the packages say, but not the files of its own `runners`. */
static GHashTable *find_project_tests(Harvest harvest)
{
    const Discovery *discovery = harvest.discovery;
    const GPtrArray *setups = discovery->packages->setups;
    harvest.files = path_table_new();
    if (is_wanted(discovery, "/"))
        run_searches(&harvest, discovery->spec, &harvest.rules);
    for (guint i = 0; i < setups->len; i++) {
        const Setup *setup = setups->pdata[i];
        if (discovery->spec->len == 0 || setup->tool == TOOL_COMMAND)
            run_setup(harvest, setup);
    }
    return harvest.files;
}

static void run_selector(Harvest *harvest, Selector *selector, GHashTable *tests)
{
    GHashTableIter iter;
    gpointer path = NULL, setup = NULL;
    selector->picked = FALSE;
    g_hash_table_iter_init(&iter, tests);
    while (g_hash_table_iter_next(&iter, &path, &setup)) {
        if (selector_picks(selector, path, harvest->discovery->config->cwd)) {
            g_hash_table_insert(harvest->files, g_strdup(path), setup);
            selector->picked = TRUE;
        }
    }
    search_list_folders(selector->search, harvest->rules.named);
    selector->matched =
        selector->picked || search_run(selector->search, &harvest->rules, take_file, harvest);
}

static gboolean lies_outside(gpointer path, gpointer setup, gpointer dir)
{
    return !path_is_within(path, dir);
}

static void warn_unreadable(gpointer dir, gpointer value, gpointer diagnostics)
{
    diagnostics_warn(diagnostics, "cannot list %s, so any tests in it were left out",
                     (const char *)dir);
}

static void warn_left_out(const Discovery *discovery, GHashTable *left_out, GHashTable *taken,
                          Diagnostics *diagnostics)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, left_out);
    for (gpointer path; g_hash_table_iter_next(&each, &path, NULL);) {
        if (search_is_script(path) && !g_hash_table_contains(taken, path) &&
            path_is_within(path, discovery->config->cwd))
            g_ptr_array_add(paths, path);
    }
    if (paths->len == 0)
        return;
    g_ptr_array_sort(paths, path_compare);
    g_autofree char *first = path_relative(paths->pdata[0], discovery->config->cwd);
    g_autofree char *more = paths->len > 1 ? g_strdup_printf(" and %u more", paths->len - 1) : NULL;
    diagnostics_warn(diagnostics,
                     "git tracks %s%s, which perch leaves out as build output\n"
                     "Name the folder in \"spec\" to run it, or in \"ignore\" to hide this.",
                     first, more ? more : "");
}

GHashTable *discovery_run(Discovery *discovery, GHashTable *named, Diagnostics *diagnostics)
{
    g_autoptr(GHashTable) unreadable = path_table_new(), left_out = path_table_new();
    Harvest harvest = {discovery, discovery->rules, diagnostics};
    harvest.rules.named = named;
    harvest.rules.unreadable = unreadable;
    harvest.rules.left_out = discovery->selectors->len == 0 ? left_out : NULL;

    g_autoptr(GHashTable) tests = find_project_tests(harvest);
    if (discovery->selectors->len == 0) {
        g_hash_table_foreach_remove(tests, lies_outside, discovery->config->cwd);
        harvest.files = g_steal_pointer(&tests);
    } else {
        harvest.files = path_table_new();
        for (guint i = 0; i < discovery->selectors->len; i++)
            run_selector(&harvest, discovery->selectors->pdata[i], tests);
    }
    warn_left_out(discovery, left_out, harvest.files, diagnostics);
    g_hash_table_foreach(unreadable, warn_unreadable, diagnostics);
    return harvest.files;
}

static gboolean is_project_test(const Discovery *discovery, const char *path)
{
    for (guint i = 0; i < discovery->spec->len; i++) {
        if (search_would_find(discovery->spec->pdata[i], &discovery->rules, path))
            return TRUE;
    }
    const GPtrArray *setups = discovery->packages->setups;
    for (guint i = 0; i < setups->len; i++) {
        const Setup *setup = setups->pdata[i];
        if ((discovery->spec->len == 0 || setup->tool == TOOL_COMMAND) &&
            packages_may_find(discovery->packages, setup, &discovery->rules, path))
            return TRUE;
    }
    return FALSE;
}

gboolean discovery_would_find(const Discovery *discovery, const char *path)
{
    const char *cwd = discovery->config->cwd;
    gboolean is_picked = discovery->selectors->len == 0 && path_is_within(path, cwd);
    for (guint i = 0; i < discovery->selectors->len; i++) {
        const Selector *selector = discovery->selectors->pdata[i];
        if (!selector->picked && search_would_find(selector->search, &discovery->rules, path))
            return TRUE;
        is_picked |= selector_picks(selector, path, cwd);
    }
    return is_picked && is_project_test(discovery, path);
}

static gboolean selects(const Discovery *discovery, const Selector *selector, const char *path)
{
    return selector->picked ? selector_picks(selector, path, discovery->config->cwd)
                            : search_would_find(selector->search, &discovery->rules, path);
}

GArray *discovery_lines(const Discovery *discovery, const char *path)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < discovery->selectors->len; i++) {
        const Selector *selector = discovery->selectors->pdata[i];
        if (selector->line && selects(discovery, selector, path))
            g_array_append_val(lines, selector->line);
    }
    for (guint i = 0; lines->len > 0 && i < discovery->selectors->len; i++) {
        const Selector *selector = discovery->selectors->pdata[i];
        if (!selector->line && selects(discovery, selector, path))
            return NULL;
    }
    return lines->len > 0 ? g_steal_pointer(&lines) : NULL;
}

const char *discovery_unmatched(const Discovery *discovery)
{
    for (guint i = 0; i < discovery->selectors->len; i++) {
        const Selector *selector = discovery->selectors->pdata[i];
        if (!selector->matched)
            return selector->text;
    }
    return NULL;
}

/* Takes label. */
static void add_label(GStrv *labels, char *label)
{
    if (g_strv_contains((const char *const *)*labels, label))
        g_free(label);
    else
        strv_take(labels, label);
}

static void add_labels(GStrv *labels, const GPtrArray *searches)
{
    for (guint i = 0; i < searches->len; i++)
        add_label(labels, search_describe(searches->pdata[i]));
}

char *discovery_describe(const Discovery *discovery)
{
    const GPtrArray *setups = discovery->packages->setups;
    g_auto(GStrv) labels = g_strdupv(discovery->config->patterns);
    if (!*labels)
        add_labels(&labels, discovery->spec);
    gboolean asks_packages = !*labels;
    for (guint i = 0; asks_packages && i < setups->len; i++) {
        const Setup *setup = setups->pdata[i];
        if (!is_wanted(discovery, setup->settings->dir))
            continue;
        add_labels(&labels, setup->searches);
        if (setup->list)
            add_label(&labels,
                      g_strconcat("the files that ", setup->settings->runner, " lists", NULL));
    }
    g_autofree char *list = g_strjoinv("; ", labels);
    return g_strdup_printf("%s in %s", *list ? list : "the files of a runner that perch knows",
                           discovery->config->cwd);
}
