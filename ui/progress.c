#include "ui/progress.h"

enum {
    FIRST_ESTIMATE_MS = 500
};

static void start(Progress *progress, const Tree *tree, const RunStart *run, gint64 now_us)
{
    progress_destroy(progress);
    *progress = (Progress){.running = TRUE,
                           .started_us = now_us,
                           .files = run->file_count,
                           .reason = g_strdup(run->reason)};
    for (guint i = 0; i < run->file_count; i++) {
        const Node *file = tree_find(tree, run->files[i]);
        progress->by_files |= file && node_child_count(file) == 0;
    }
}

void progress_event(Progress *progress, const Tree *tree, const Event *event, gint64 now_us)
{
    if (event->kind == EVENT_RUN_START) {
        start(progress, tree, &event->run_start, now_us);
    } else if (event->kind == EVENT_RUN_GROWS) {
        progress->files += event->run_start.file_count;
    } else if (event->kind == EVENT_TEST) {
        progress->tests_done++;
    } else if (event->kind == EVENT_FILE) {
        progress->files_done++;
    } else if (event->kind == EVENT_RUN_END) {
        g_free((char *)progress->last.cache);
        progress->last = event->run_end;
        progress->last.cache = g_strdup(event->run_end.cache);
        progress->running = FALSE;
        progress->has_ended = TRUE;
    }
}

void progress_destroy(Progress *progress)
{
    g_free(progress->reason);
    g_free((char *)progress->last.cache);
}

double progress_fraction(const Progress *progress, const Tree *tree)
{
    if (progress->by_files)
        return MIN((double)progress->files_done / progress->files, 1);
    const Tally *all = &tree_root(tree)->tally;
    return (double)progress->tests_done / MAX(progress->tests_done + all->queued + all->running, 1);
}

double progress_left_ms(const Progress *progress, const Tree *tree, gint64 now_us)
{
    double elapsed_ms = (double)(now_us - progress->started_us) / 1000;
    double fraction = progress_fraction(progress, tree);
    if (elapsed_ms < FIRST_ESTIMATE_MS || fraction <= 0)
        return -1;
    return elapsed_ms * (1 - fraction) / fraction;
}

DurationText duration_text(double ms)
{
    DurationText out;
    guint seconds = (guint)CLAMP(ms / 1000, 0, G_MAXINT);
    if (ms < 1)
        g_strlcpy(out.text, "<1 ms", sizeof out.text);
    else if (ms < 999.5)
        g_snprintf(out.text, sizeof out.text, "%.0f ms", ms);
    else if (seconds < 60)
        g_snprintf(out.text, sizeof out.text, "%.1f s", ms / 1000);
    else
        g_snprintf(out.text, sizeof out.text, "%u min %u s", seconds / 60, seconds % 60);
    return out;
}
