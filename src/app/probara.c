#include "app/probara.h"

#include <stdio.h>

#include "base/text.h"
#include "report/probara.h"

struct ProbaraLink {
    ProbaraSettings *settings; /* NULL when problem is not */
    GError *problem;
    LoopOptions options;
    Loop *loop;
    Probara *probara; /* may be NULL */
    gboolean is_finishing;
};

ProbaraLink *probara_link_new(void)
{
    g_auto(GStrv) env = g_get_environ();
    ProbaraLink link = {0};
    link.settings = probara_settings_read(env, &link.problem);
    if (link.settings) {
        /* No test can print the token, and no runner's own Probara reporter reports again. */
        g_unsetenv("PROBARA_API_TOKEN");
        g_setenv("PROBARA_ENABLED", "false", TRUE);
    }
    return link.settings || link.problem ? g_memdup2(&link, sizeof link) : NULL;
}

void probara_link_free(ProbaraLink *link)
{
    g_clear_pointer(&link->probara, probara_free);
    g_clear_pointer(&link->settings, probara_settings_free);
    g_clear_error(&link->problem);
    g_free(link);
}

static void ask(gpointer link)
{
    probara_ask_cases(((ProbaraLink *)link)->probara);
}

void probara_link_configure(ProbaraLink *link, LoopOptions *options)
{
    const ProbaraSettings *settings = link->settings;
    if (settings) {
        options->cases = (CaseSource){settings->selects && settings->has_run ? ask : NULL, link,
                                      settings->omits_file};
    }
    link->options = *options;
}

static void on_cases(const cJSON *cases, gpointer link)
{
    loop_take_cases(((ProbaraLink *)link)->loop, cases);
}

static void say(LogLevel level, const char *text, gpointer data)
{
    const ProbaraLink *link = data;
    g_autofree char *plain = text_plain(text);
    if (link->is_finishing)
        (void)fprintf(stderr, "%s%s\n", level == LOG_WARNING ? "warning: " : "", plain);
    else
        link->options.on_event(&(Event){EVENT_LOG, .text = plain, .level = level},
                               link->options.data);
}

void probara_link_start(ProbaraLink *link, Loop *loop)
{
    link->loop = loop;
    if (link->problem) {
        say(LOG_WARNING, link->problem->message, link);
        return;
    }
    if (link->settings->selects && !link->settings->has_run)
        say(LOG_WARNING, "PROBARA_RUN_CASES_ONLY needs PROBARA_RUN_ULID, so every test runs.",
            link);
    link->probara = probara_new(link->settings, &(ProbaraHooks){on_cases, say, link});
}

void probara_link_handle(ProbaraLink *link, const Event *event)
{
    if (!link->probara)
        return;
    if (event->kind == EVENT_FILE && !event->screen_only) {
        const Node *file = tree_find(loop_tree(link->loop), event->node);
        if (!file->file->in_every_scope) /* a type check is no case */
            probara_add_file(link->probara, file, loop_case_style(link->loop, file));
    } else if (event->kind == EVENT_RUN_END && link->options.watching) {
        probara_flush(link->probara);
    }
}

/* Warns of each file that failed before it could name all its tests. */
static gboolean has_unlisted_cases(ProbaraLink *link)
{
    g_autoptr(GPtrArray) files = tree_list_files(loop_tree(link->loop));
    gboolean has_any = FALSE;
    for (guint i = 0; i < files->len; i++) {
        const Node *file = files->pdata[i];
        if (node_is_step(file) || file->file->in_every_scope || file->tally.failed == 0 ||
            tally_total(&file->tally) > file->tally.errors)
            continue;
        g_autofree char *text = g_strdup_printf(
            "%s did not load, so its cases have no result and the Probara run stays open.",
            file->title);
        say(LOG_WARNING, text, link);
        has_any = TRUE;
    }
    return has_any;
}

void probara_link_finish(ProbaraLink *link, ExitCode code)
{
    link->is_finishing = TRUE;
    if (link->probara)
        probara_finish(link->probara, code <= EXIT_RED && !has_unlisted_cases(link));
}
