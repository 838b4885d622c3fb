#include "loop/surveying.h"

#include "base/path.h"
#include "base/task.h"
#include "config/load.h"
#include "exec/job.h"
#include "loop/fixtures.h"
#include "loop/intake.h"
#include "loop/runs.h"
#include "loop/start.h"
#include "loop/units.h"

typedef struct Expedition {
    Loop *loop;
    gboolean is_first, restarts;
    Config *config;   /* the first, which the loop goes on reading meanwhile */
    Setting *setting; /* NULL until it has been made */
    struct Start *start;
    Survey *survey;
    GError *error;
    Task *task; /* the step that is in a thread, if any */
    gboolean is_halted;
} Expedition;

static void expedition_free(Expedition *expedition)
{
    g_clear_pointer(&expedition->task, task_free);
    g_clear_pointer(&expedition->survey, survey_free);
    g_clear_pointer(&expedition->start, start_free);
    g_clear_pointer(&expedition->setting, setting_unref);
    g_clear_pointer(&expedition->config, config_free);
    g_clear_error(&expedition->error);
    g_free(expedition);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expedition, expedition_free)

static void read_settings(gpointer data)
{
    Expedition *expedition = data;
    const Loop *loop = expedition->loop;
    GError **error = &expedition->error;
    if (!expedition->config)
        expedition->config = config_load(loop->options.argv, error);
    if (expedition->config)
        expedition->setting = setting_new(&expedition->config, loop->git, error);
    if (expedition->setting && expedition->is_first) {
        expedition->start =
            start_new(expedition->setting->config, loop->git, loop->options.watching, error);
    }
}

static void find_files(gpointer expedition)
{
    survey_find_files(((Expedition *)expedition)->survey);
}

static void on_compiled(gpointer data)
{
    Loop *loop = data;
    for (guint i = 0; i < loop->running->len; i++)
        job_resume_import(((Unit *)loop->running->pdata[i])->job);
    fixtures_resume_imports(loop);
    loop_advance(loop);
}

static void watch_path(const char *path, gpointer data)
{
    const Loop *loop = data;
    if (loop->watcher)
        watcher_add_path(loop->watcher, path);
}

/* A config file that is missing above the project is not waited for, since that would mean watching
 * busy folders such as /tmp. */
static void watch_sources(Loop *loop, const Setting *setting)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, setting->sources);
    for (const char *path; g_hash_table_iter_next(&each, (gpointer *)&path, NULL);) {
        if (path_is_within(path, loop->root) || g_file_test(path, G_FILE_TEST_EXISTS))
            watcher_add_path(loop->watcher, path);
    }
}

static gboolean is_news(const char *text, char *const *old)
{
    return !old || !g_strv_contains((const char *const *)old, text);
}

static void take_news(Loop *loop, const Survey *survey, const Survey *old)
{
    for (char **warning = survey->warnings; *warning; warning++) {
        if (is_news(*warning, old ? old->warnings : NULL))
            loop_log(loop, LOG_WARNING, "%s", *warning);
    }
    for (char **dir = survey->named_folders; loop->watcher && *dir; dir++) {
        if (is_news(*dir, old ? old->named_folders : NULL)) {
            watcher_add_path(loop->watcher, *dir);
            watcher_add_tree(loop->watcher, *dir);
            loop->watches_ready = FALSE;
        }
    }
}

static void take_setting(Loop *loop, const Setting *setting, const Setting *old)
{
    const Config *config = loop->config = setting->config;
    for (char **warning = config->warnings; *warning; warning++)
        loop_log(loop, LOG_WARNING, "%s", *warning);
    if (config->shuffle && !old)
        loop_log(loop, LOG_NOTICE, "Shuffled with seed %u. Repeat it with --shuffle=%u",
                 config->seed, config->seed);
    if (loop->watcher)
        watch_sources(loop, setting);

    GraphOptions options = setting_graph_options(setting);
    options.watch = watch_path;
    options.compiled = on_compiled;
    options.warn = loop_warn;
    options.data = loop;
    if (!old) {
        loop->graph = graph_new(&options);
        return;
    }
    graph_configure(loop->graph, &options);
    if (loop->options.on_config)
        loop->options.on_config(config, loop->options.data);
}

static void take_failure(Loop *loop, const GError *error)
{
    if (!loop->survey) {
        loop_finish(loop, &(Verdict){.exit_code = EXIT_USAGE, .note = error->message});
        return;
    }
    g_free(loop->broken);
    loop->broken = g_strdup(error->message);
    loop_log(loop, LOG_WARNING, "%s", error->message);
}

static char *list_files(const Loop *loop, const Survey *survey)
{
    GString *list = g_string_new("Test files:");
    for (guint i = 0; survey && i < survey->files->len; i++) {
        g_autofree char *name =
            loop_show_path(loop, ((const TestFile *)survey->files->pdata[i])->path);
        g_string_append_printf(list, "\n%s", name);
    }
    return g_string_free(list, FALSE);
}

static void show_files(Loop *loop, const Survey *old)
{
    g_autofree char *before = list_files(loop, old), *now = list_files(loop, loop->survey);
    if (!g_str_equal(before, now))
        loop_log(loop, LOG_NOTICE, "%s", now);
}

static void take_survey(Loop *loop, Expedition *expedition)
{
    g_autoptr(Survey) old = loop->survey;
    loop->survey = g_steal_pointer(&expedition->survey);
    if (!old || old->setting != loop->survey->setting) {
        g_clear_pointer(&loop->broken, g_free);
        take_setting(loop, loop->survey->setting, old ? old->setting : NULL);
    }
    take_news(loop, loop->survey, old);
    if (loop->config->show_files)
        show_files(loop, old);
    const Shard shard = loop->config->shard;
    if (expedition->is_first && shard.total > 0 && loop->survey->files->len == 0)
        loop_log(loop, LOG_NOTICE, "Shard %d/%d is empty.", shard.index, shard.total);
    if (expedition->is_first)
        loop->start = g_steal_pointer(&expedition->start);
    intake_survey(loop);
    survey_dismiss_runners(loop->survey, loop->pool);
    if (expedition->restarts) {
        loop_begin_batch(loop, "reload");
        runs_request(loop, WISH_ALL);
    }
}

static void arrive(gpointer data)
{
    Loop *loop = ((Expedition *)data)->loop;
    g_autoptr(Expedition) expedition = g_steal_pointer(&loop->expedition);
    loop->doubts_survey = loop->watcher && watcher_is_pending(loop->watcher);
    if (expedition->error)
        take_failure(loop, expedition->error);
    else
        take_survey(loop, expedition);
    loop->owes_idle = TRUE;
    loop_advance(loop);
}

static void on_runners_asked(gpointer data)
{
    Expedition *expedition = data;
    g_clear_pointer(&expedition->task, task_free);
    if (!expedition->is_halted)
        expedition->task = task_start(find_files, arrive, expedition);
}

static void ask_runners(gpointer data)
{
    Expedition *expedition = data;
    Loop *loop = expedition->loop;
    if (expedition->error) {
        arrive(expedition);
        return;
    }
    if (expedition->restarts && !expedition->is_first)
        pool_restart(loop->pool);
    expedition->survey = survey_new(expedition->setting);
    survey_ask_runners(expedition->survey, loop->pool, loop->options.watching, on_runners_asked,
                       expedition);
}

static void set_out(Loop *loop)
{
    Expedition *expedition = loop->expedition = g_new0(Expedition, 1);
    *expedition = (Expedition){loop, !loop->survey, loop->renewal == RENEW_RUNNERS,
                               g_steal_pointer(&loop->first_config)};
    gboolean reloads = loop->renewal >= RENEW_SETTINGS;
    loop->renewal = RENEW_NOTHING;
    if (expedition->is_first)
        loop_publish_mode(loop);
    if (reloads) {
        expedition->task = task_start(read_settings, ask_runners, expedition);
    } else {
        expedition->setting = setting_ref(loop->survey->setting);
        ask_runners(expedition);
    }
}

gboolean surveying_continue(Loop *loop)
{
    if (loop->renewal != RENEW_NOTHING && !loop->expedition)
        set_out(loop);
    return loop->expedition != NULL;
}

void surveying_halt(Loop *loop)
{
    if (!loop->expedition)
        return;
    loop->expedition->is_halted = TRUE;
    g_clear_pointer(&loop->expedition->task, task_free);
}

void surveying_free(Loop *loop)
{
    g_clear_pointer(&loop->expedition, expedition_free);
    g_clear_pointer(&loop->first_config, config_free);
}
