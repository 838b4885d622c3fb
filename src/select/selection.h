/* Which tests count at all, whatever the scope: those that --grep admits, that --plan lists, and
 * that a Probara run holds. A test has to pass each of the three. */
#pragma once

#include "base/json.h"
#include "config/config.h"
#include "config/runner_settings.h"
#include "event/publisher.h"
#include "tree/case_key.h"

typedef struct Selection Selection;

/* A service that selects tests, as a plan does. */
typedef struct {
    /* Called before each run, which waits for selection_take_cases. May be NULL. */
    void (*ask)(gpointer data);
    gpointer data;
    gboolean omits_file; /* from keys */
} CaseSource;

Selection *selection_new(Tree *tree, Publisher *publisher, CaseSource cases);
void selection_free(Selection *selection);

/* Returns whether --grep now admits other tests. */
gboolean selection_configure(Selection *selection, const Config *config);

/* Answers CaseSource.ask. cases may be NULL, for all tests. */
void selection_take_cases(Selection *selection, const cJSON *cases);

/* Returns whether path is, or holds, the plan's file. */
gboolean selection_note_change(Selection *selection, const char *path);

typedef enum {
    PLANS_SAME,
    PLANS_CHANGED,
    PLANS_AWAITED, /* call again after selection_take_cases */
} PlanNews;

/* Reads the plan's file again if it has changed. Before a run it does so anyway, and asks for the
 * cases. While the file cannot be used, the last plan stays. */
PlanNews selection_refresh(Selection *selection, gboolean is_before_run);

/* Why the plan's file cannot be used, or NULL. */
const char *selection_problem(const Selection *selection);

/* For the header: "plan smoke.txt", or NULL. */
const char *selection_label(const Selection *selection);

/* Whether it may leave any test out. */
gboolean selection_is_narrow(const Selection *selection);

/* Whether someone else dealt a share with no automated case in it. */
gboolean selection_has_no_cases(const Selection *selection);

/* settings are those of the test's file, here and below. */
gboolean selection_admits(const Selection *selection, const RunnerSettings *settings,
                          const Node *test);
CaseStyle selection_case_style(const Selection *selection, const RunnerSettings *settings);

/* Leaves out the file's known tests that it does not admit, and lets the others in, as stale.
 * Returns whether any has moved. */
gboolean selection_sort_tests(const Selection *selection, const RunnerSettings *settings,
                              Node *file);

/* Warns, once, of the entries that match no test in the tree. */
typedef const RunnerSettings *(*SettingsFunc)(const Node *file, gpointer data);
void selection_check_entries(Selection *selection, SettingsFunc settings_of, gpointer data);
