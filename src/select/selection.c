#include "select/selection.h"

#include "base/text.h"
#include <string.h>

#include "base/error.h"
#include "base/json_file.h"
#include "base/path.h"
#include "config/runners.h"
#include "select/grep.h"
#include "select/plan.h"
#include "tree/edit.h"

typedef enum {
    SOURCE_FILE,
    SOURCE_CASES,
    SOURCE_COUNT,
} PlanSource;

typedef enum {
    CASES_UNASKED,
    CASES_AWAITED,
    CASES_ANSWERED, /* and no run has used that yet */
} CasesState;

struct Selection {
    Tree *tree;
    Publisher *publisher;
    CaseSource cases;
    CasesState cases_state;

    Grep *grep;                  /* may be NULL */
    Plan *plans[SOURCE_COUNT];   /* NULL lets every test in */
    char *remarks[SOURCE_COUNT]; /* the last on its entries; may be NULL */
    gboolean have_plans_changed;

    char *path, *problem, *label; /* each may be NULL */
    gboolean has_file_changed;
    guint told_matches; /* how many tests the Probara run was last said to match */
};

Selection *selection_new(Tree *tree, Publisher *publisher, CaseSource cases)
{
    return g_memdup2(&(Selection){tree, publisher, cases}, sizeof(Selection));
}

void selection_free(Selection *selection)
{
    for (int i = 0; i < SOURCE_COUNT; i++) {
        g_clear_pointer(&selection->plans[i], plan_free);
        g_free(selection->remarks[i]);
    }
    g_clear_pointer(&selection->grep, grep_free);
    g_free(selection->path);
    g_free(selection->problem);
    g_free(selection->label);
    g_free(selection);
}

gboolean selection_configure(Selection *selection, const Config *config)
{
    selection->has_file_changed |= g_strcmp0(selection->path, config->plan) != 0;
    g_free(selection->path);
    selection->path = g_strdup(config->plan);

    Hash old = grep_hash(selection->grep);
    g_clear_pointer(&selection->grep, grep_free);
    selection->grep = grep_new(config);
    return !hash_equal(old, grep_hash(selection->grep));
}

/* Takes plan. */
static void set_plan(Selection *selection, PlanSource source, Plan *plan)
{
    g_autoptr(Plan) old = selection->plans[source];
    selection->plans[source] = plan;
    selection->have_plans_changed |= !hash_equal(plan_hash(old), plan_hash(plan));
}

void selection_take_cases(Selection *selection, const cJSON *cases)
{
    set_plan(selection, SOURCE_CASES,
             cases ? plan_from_json(cases, "Probara", g_getenv("PROBARA_PROJECT"), NULL) : NULL);
    selection->cases_state = CASES_ANSWERED;
}

gboolean selection_note_change(Selection *selection, const char *path)
{
    gboolean is_plan = selection->path && path_is_within(selection->path, path);
    selection->has_file_changed |= is_plan;
    return is_plan;
}

static Plan *load(const Selection *selection, GError **error)
{
    g_autofree char *name = tree_path_text(selection->tree, selection->path);
    g_autoptr(GError) cause = NULL;
    gsize length = 0;
    g_autofree char *text = json_read_text(selection->path, &length, &cause);
    if (text && strlen(text) < length) {
        perch_fail(error, PERCH_ERROR_CONFIG, "%s: the plan holds a NUL byte\nSave it as UTF-8.",
                   name);
        return NULL;
    }
    if (text)
        return plan_parse(text, name, g_getenv("PROBARA_PROJECT"), error);
    perch_fail(error, PERCH_ERROR_CONFIG, "the plan cannot be read: %s%s", cause->message,
               strchr(cause->message, '\n') ? "" : "\nCheck the path given to --plan.");
    return NULL;
}

static void read_file(Selection *selection)
{
    selection->has_file_changed = FALSE;
    g_autoptr(GError) error = NULL;
    Plan *plan = selection->path ? load(selection, &error) : NULL;
    g_free(selection->problem);
    selection->problem = error ? g_strdup(error->message) : NULL;
    if (!error)
        set_plan(selection, SOURCE_FILE, plan);
}

static void make_label(Selection *selection)
{
    g_autofree char *name =
        selection->path ? tree_path_text(selection->tree, selection->path) : NULL;
    const char *run = selection->plans[SOURCE_CASES] ? "Probara run" : NULL;
    g_free(selection->label);
    selection->label =
        name ? g_strconcat("plan ", name, run ? " and " : NULL, run, NULL) : g_strdup(run);
}

PlanNews selection_refresh(Selection *selection, gboolean is_before_run)
{
    if (is_before_run && selection->cases.ask && selection->cases_state == CASES_UNASKED) {
        selection->cases_state = CASES_AWAITED;
        selection->cases.ask(selection->cases.data);
    }
    if (selection->cases_state == CASES_AWAITED)
        return PLANS_AWAITED;
    selection->cases_state = CASES_UNASKED;
    if (is_before_run || selection->has_file_changed || selection->have_plans_changed) {
        read_file(selection);
        make_label(selection);
    }
    gboolean have_changed = selection->have_plans_changed;
    selection->have_plans_changed = FALSE;
    return have_changed ? PLANS_CHANGED : PLANS_SAME;
}

const char *selection_problem(const Selection *selection)
{
    return selection->problem;
}

const char *selection_label(const Selection *selection)
{
    return selection->label;
}

static gboolean has_plans(const Selection *selection)
{
    return selection->plans[SOURCE_FILE] || selection->plans[SOURCE_CASES];
}

gboolean selection_is_narrow(const Selection *selection)
{
    return selection->grep || has_plans(selection);
}

gboolean selection_has_no_cases(const Selection *selection)
{
    return selection->plans[SOURCE_CASES] && !plan_has_keys(selection->plans[SOURCE_CASES]);
}

CaseStyle selection_case_style(const Selection *selection, const RunnerSettings *settings)
{
    return (CaseStyle){selection->cases.omits_file ? NULL : settings->dir,
                       runner_has(settings, RUNNER_SPACES_TITLES)};
}

/* Asks every plan, so that each counts its entries as matched. */
static gboolean plans_admit(const Selection *selection, const RunnerSettings *settings,
                            const Node *test)
{
    gboolean admits = TRUE;
    for (int i = 0; i < SOURCE_COUNT; i++) {
        Plan *plan = selection->plans[i];
        admits &= !plan || runner_has(settings, RUNNER_CHECKS_TYPES) ||
                  plan_match(plan, test, selection_case_style(selection, settings));
    }
    return admits;
}

gboolean selection_admits(const Selection *selection, const RunnerSettings *settings,
                          const Node *test)
{
    return grep_admits(selection->grep, test) && plans_admit(selection, settings, test);
}

typedef struct {
    const Selection *selection;
    const RunnerSettings *settings;
    gboolean has_moved;
} FileWalk;

/* If `.only` or `file:line` leaves out a test that comes in, its run will say so. */
static gboolean sort_test(Node *node, gpointer data)
{
    FileWalk *walk = data;
    if (node->kind != NODE_TEST || node->left_out == LEFT_OUT_BY_ERROR)
        return TRUE;
    gboolean is_in = node->parent->kind == NODE_TEST
                         ? node->parent->left_out != LEFT_OUT_BY_FILTER
                         : selection_admits(walk->selection, walk->settings, node);
    if (is_in == (node->left_out == LEFT_OUT_BY_FILTER)) {
        tree_set_left_out(walk->selection->tree, node, is_in ? LEFT_IN : LEFT_OUT_BY_FILTER);
        node_expire(node);
        walk->has_moved = TRUE;
    }
    return TRUE;
}

gboolean selection_sort_tests(const Selection *selection, const RunnerSettings *settings,
                              Node *file)
{
    FileWalk walk = {selection, settings};
    node_walk(file, sort_test, &walk);
    return walk.has_moved;
}

static gboolean match_test(Node *node, gpointer data)
{
    const FileWalk *walk = data;
    if (node->kind == NODE_TEST)
        plans_admit(walk->selection, walk->settings, node);
    return node->kind != NODE_TEST || node->left_out == LEFT_IN;
}

/* NULL when there is nothing to say. */
static char *remark_on(const Selection *selection, PlanSource source)
{
    const Plan *plan = selection->plans[source];
    if (source == SOURCE_CASES && !plan_has_keys(plan) &&
        tally_total(&tree_root(selection->tree)->tally) == 0)
        return g_strdup("The Probara run has no automated case.");
    g_auto(GStrv) entries = plan_unmatched(plan, source == SOURCE_CASES);
    g_autofree char *list = g_strjoinv("\n  ", entries);
    const char *what = source == SOURCE_CASES ? "cases of the Probara run" : "entries of the plan";
    return *entries ? g_strdup_printf("No test matches these %s:\n  %s", what, list) : NULL;
}

void selection_check_entries(Selection *selection, SettingsFunc settings_of, gpointer data)
{
    if (!has_plans(selection))
        return;
    for (int i = 0; i < SOURCE_COUNT; i++) {
        if (selection->plans[i])
            plan_forget_matches(selection->plans[i]);
    }
    g_autoptr(GPtrArray) files = tree_list_files(selection->tree);
    for (guint i = 0; i < files->len; i++) {
        const Node *file = files->pdata[i];
        if (node_is_step(file))
            continue;
        if (file->file->stands_in)
            return; /* its tests are not known yet */
        node_walk(file, match_test, &(FileWalk){selection, settings_of(file, data)});
    }
    for (PlanSource source = 0; source < SOURCE_COUNT; source++) {
        g_autofree char *known = selection->remarks[source];
        char *remark = selection->plans[source] ? remark_on(selection, source) : NULL;
        selection->remarks[source] = remark;
        if (remark && g_strcmp0(known, remark) != 0)
            publish_log(selection->publisher, LOG_WARNING, "%s", remark);
    }
    guint matched =
        selection->plans[SOURCE_CASES] ? tally_total(&tree_root(selection->tree)->tally) : 0;
    if (matched > 0 && matched != selection->told_matches)
        publish_log(selection->publisher, LOG_NOTICE, "The Probara run matches %u test%s.", matched,
                    text_plural(matched));
    selection->told_matches = matched;
}
