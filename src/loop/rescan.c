#include "loop/rescan.h"

#include <glib/gstdio.h>

#include "base/task.h"
#include "config/load.h"
#include "config/values.h"
#include "project/own_call.h"

typedef enum {
    SCAN_NONE,
    SCAN_SETTINGS,
    SCAN_LISTS,
    SCAN_SEARCH,
} ScanPhase;

/* The scan under way. While its task runs, all of it is the task's. */
typedef struct {
    RescanLevel level;
    Config *config;      /* until state takes it */
    ProjectState *state; /* NULL until it has been made */
    Knowledge *knowledge;
    GStrv scripts;
    gboolean drops_patterns;
    FirstRun *first_run;
    Scan *scan;
    GError *error;
} Draft;

struct Rescan {
    char *const *argv;
    gboolean runs, watching;
    Git *git;
    Pool *pool;
    Wakeup *wakeup;

    const Config *config;
    Scan *current;
    char *problem;
    Knowledge *knowledge;
    GStrv scripts;           /* that the user has added */
    gboolean drops_patterns; /* those of the command line */

    RescanLevel asked;
    gboolean has_doubt, catches_up;

    ScanPhase step;
    gboolean is_step_done;
    Task *task;
    Draft draft;
};

static void draft_clear(Draft *draft)
{
    g_clear_pointer(&draft->scan, scan_free);
    g_clear_pointer(&draft->first_run, first_run_free);
    g_clear_pointer(&draft->state, project_state_unref);
    g_clear_pointer(&draft->config, config_free);
    g_clear_pointer(&draft->knowledge, knowledge_free);
    g_clear_pointer(&draft->scripts, g_strfreev);
    g_clear_error(&draft->error);
}

Rescan *rescan_new(Config *config, char *const *argv, const ProjectUse *use, Git *git, Pool *pool,
                   Wakeup *wakeup)
{
    const Rescan rescan = {argv,
                           use->runs,
                           use->watching,
                           git,
                           pool,
                           wakeup,
                           config,
                           .knowledge = knowledge_new(),
                           .scripts = g_new0(char *, 1),
                           .asked = RESCAN_SETTINGS,
                           .draft.config = config};
    return g_memdup2(&rescan, sizeof rescan);
}

void rescan_free(Rescan *rescan)
{
    g_clear_pointer(&rescan->task, task_free);
    draft_clear(&rescan->draft);
    g_clear_pointer(&rescan->current, scan_free);
    g_free(rescan->problem);
    knowledge_free(rescan->knowledge);
    g_strfreev(rescan->scripts);
    g_free(rescan);
}

const Scan *rescan_current(const Rescan *rescan)
{
    return rescan->current;
}

const Config *rescan_config(const Rescan *rescan)
{
    return rescan->config;
}

const char *rescan_problem(const Rescan *rescan)
{
    return rescan->problem;
}

void rescan_ask(Rescan *rescan, RescanLevel level)
{
    rescan->asked = MAX(rescan->asked, level);
}

gboolean rescan_is_asked(const Rescan *rescan)
{
    return rescan->asked != RESCAN_NOTHING;
}

void rescan_catch_up(Rescan *rescan)
{
    rescan->catches_up = TRUE;
    rescan_ask(rescan, RESCAN_FILES);
}

void rescan_take_calls(Rescan *rescan, const RunnerSettings *wrapper, const GPtrArray *calls)
{
    knowledge_set_calls(rescan->knowledge, wrapper->script_dir, wrapper->variant, calls);
    rescan_ask(rescan, RESCAN_CALLS);
}

void rescan_set_coupled(Rescan *rescan, const RunnerSettings *call, gboolean is_coupled)
{
    if (knowledge_is_coupled(rescan->knowledge, call->dir, call->call) == is_coupled)
        return;
    knowledge_set_coupled(rescan->knowledge, call->dir, call->call, is_coupled);
    rescan_ask(rescan, RESCAN_CALLS);
}

void rescan_add_script(Rescan *rescan, const char *name)
{
    strv_take(&rescan->scripts, g_strdup(name));
    rescan_ask(rescan, RESCAN_CALLS);
}

void rescan_drop_patterns(Rescan *rescan)
{
    rescan->drops_patterns = TRUE;
    rescan_ask(rescan, RESCAN_CALLS);
}

gboolean rescan_note_change(Rescan *rescan, const char *path, gboolean was_file)
{
    gboolean is_setting = project_state_rests_on(rescan->current->state, path);
    if (is_setting)
        rescan_ask(rescan, RESCAN_SETTINGS);
    else if (!rescan_is_asked(rescan) &&
             (rescan->step != SCAN_NONE || scan_is_outdated_by(rescan->current, path, was_file)))
        rescan_ask(rescan, RESCAN_FILES);
    return is_setting;
}

void rescan_set_doubt(Rescan *rescan, gboolean has_doubt)
{
    rescan->has_doubt = has_doubt;
}

void rescan_note_save(Rescan *rescan)
{
    if (rescan->has_doubt)
        rescan_ask(rescan, RESCAN_FILES);
}

static void read_settings(gpointer data)
{
    Rescan *rescan = data;
    Draft *draft = &rescan->draft;
    if (!draft->config)
        draft->config = own_call_load_config(rescan->argv, &draft->error);
    if (draft->config && draft->drops_patterns) {
        g_strfreev(draft->config->patterns);
        draft->config->patterns = g_new0(char *, 1);
    }
    const ProjectUse use = {rescan->runs, rescan->watching, draft->knowledge, draft->scripts};
    if (draft->config)
        draft->state = project_state_new(&draft->config, &use, rescan->git, &draft->error);
    if (draft->state && !rescan->current) {
        draft->first_run =
            first_run_new(draft->state->config, rescan->git, rescan->watching, &draft->error);
    }
}

static void find_files(gpointer rescan)
{
    scan_find_files(((Rescan *)rescan)->draft.scan);
}

static void on_step_done(gpointer data)
{
    Rescan *rescan = data;
    g_clear_pointer(&rescan->task, task_free);
    rescan->is_step_done = TRUE;
    wakeup_now(rescan->wakeup);
}

static void begin_step(Rescan *rescan, ScanPhase step)
{
    Draft *draft = &rescan->draft;
    rescan->step = step;
    rescan->is_step_done = FALSE;
    if (step != SCAN_LISTS) {
        rescan->task =
            task_start(step == SCAN_SETTINGS ? read_settings : find_files, on_step_done, rescan);
        return;
    }
    if (draft->level == RESCAN_RUNNERS && rescan->current)
        pool_restart(rescan->pool);
    draft->scan = scan_new(draft->state);
    scan_ask_runners(draft->scan, rescan->pool, rescan->watching, on_step_done, rescan);
}

static void begin_scan(Rescan *rescan)
{
    Draft *draft = &rescan->draft;
    draft->level = rescan->asked;
    rescan->asked = RESCAN_NOTHING;

    /* The folder may have been deleted and made again. If it is gone, the config says so. */
    if (rescan->current && g_chdir(rescan->config->cwd) != 0)
        draft->level = MAX(draft->level, RESCAN_SETTINGS);
    if (rescan->current && rescan->catches_up) {
        rescan->catches_up = FALSE;
        if (!rescan->problem && project_state_is_outdated(rescan->current->state))
            draft->level = MAX(draft->level, RESCAN_SETTINGS);
    }
    if (draft->level == RESCAN_FILES && project_follows_disk(rescan->current->state->project))
        draft->level = RESCAN_CALLS;
    if (draft->level >= RESCAN_SETTINGS)
        knowledge_take_answers(rescan->knowledge, NULL);
    draft->knowledge = knowledge_copy(rescan->knowledge);
    draft->scripts = g_strdupv(rescan->scripts);
    draft->drops_patterns = rescan->drops_patterns;
    if (draft->level == RESCAN_FILES)
        draft->state = project_state_ref(rescan->current->state);
    begin_step(rescan, draft->state ? SCAN_LISTS : SCAN_SETTINGS);
}

static void end_scan(Rescan *rescan, RescanNews *news)
{
    Draft *draft = &rescan->draft;
    rescan->step = SCAN_NONE;
    *news = (RescanNews){.has_ended = TRUE, .has_failed = draft->error != NULL};
    knowledge_take_answers(rescan->knowledge, draft->knowledge);
    if (draft->level >= RESCAN_CALLS) {
        g_free(rescan->problem);
        rescan->problem = draft->error ? g_strdup(draft->error->message) : NULL;
    }
    if (!draft->error) {
        news->has_restarted = draft->level == RESCAN_RUNNERS;
        news->replaced = rescan->current;
        news->first_run = g_steal_pointer(&draft->first_run);
        rescan->current = g_steal_pointer(&draft->scan);
        rescan->config = rescan->current->state->config;
    }
    /* If the first has failed, its draft holds the only config. */
    if (rescan->current)
        draft_clear(draft);
}

Wait rescan_advance(Rescan *rescan, RescanNews *news)
{
    static const Wait waits[] = {[SCAN_NONE] = WAIT_NONE,
                                 [SCAN_SETTINGS] = WAIT_SETTINGS,
                                 [SCAN_LISTS] = WAIT_LISTS,
                                 [SCAN_SEARCH] = WAIT_SEARCH};
    if (rescan->step == SCAN_NONE && rescan_is_asked(rescan))
        begin_scan(rescan);
    while (rescan->step != SCAN_NONE && rescan->is_step_done) {
        if (rescan->step == SCAN_SEARCH || rescan->draft.error)
            end_scan(rescan, news);
        else
            begin_step(rescan, rescan->step + 1);
    }
    return waits[rescan->step];
}

void rescan_news_clear(RescanNews *news)
{
    g_clear_pointer(&news->replaced, scan_free);
    g_clear_pointer(&news->first_run, first_run_free);
}
