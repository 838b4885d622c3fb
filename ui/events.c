/* Keeps what the screen needs from each event. */

#include "base/text.h"
#include "ui/id_map.h"
#include "ui/screen.h"
#include "ui/state.h"

enum {
    FRAME_US = 16000
};

static void add_to_log(Screen *screen, LogLevel level, const char *text)
{
    Origin origin = {.level = level, .time_s = g_get_real_time() / G_USEC_PER_SEC};
    transcript_add(&screen->log, origin, text);
}

static void note_output(Screen *screen, const Event *event)
{
    const Node *file = node_file(tree_find(screen->tree, event->node));
    if (!file)
        return;
    Origin origin = {event->node, file->file->epoch};
    g_autofree char *name = event->place.file ? g_path_get_basename(event->place.file) : NULL;
    origin.file = g_intern_string(name);
    origin.line = event->place.line;
    id_map_set(screen->output_epochs, origin.node, origin.epoch);
    transcript_add(&screen->output, origin, event->text);
}

static void log_run_start(Screen *screen, const Event *event)
{
    const RunStart *run = &event->run_start;
    g_autofree char *text = g_strdup_printf("Run %u: %u file%s (%s)", event->run, run->file_count,
                                            text_plural(run->file_count), run->reason);
    add_to_log(screen, LOG_DETAIL, text);
}

static void log_run_end(Screen *screen, const Event *event)
{
    const RunEnd *run = &event->run_end;
    g_autofree char *text =
        g_strdup_printf("Run %u %s after %s: %u passed, %u failed%s%s", event->run,
                        run->cancelled ? "was cancelled" : "ended",
                        duration_text(run->total_ms).text, run->tally.passed, run->tally.failed,
                        run->cache ? "; cache: " : "", run->cache ? run->cache : "");
    add_to_log(screen, LOG_DETAIL, text);
}

void screen_handle(Screen *screen, const Event *event)
{
    screen->events++;
    outline_note_results(screen->outline);
    progress_event(&screen->progress, screen->tree, event, g_get_monotonic_time());
    gboolean urgent = follow_event(screen->follow, event);
    switch (event->kind) {
    case EVENT_RUN_START:
        screen_retire_notice(screen);
        log_run_start(screen, event);
        break;
    case EVENT_RUN_END:
        log_run_end(screen, event);
        urgent = TRUE;
        break;
    case EVENT_OUTPUT:
        note_output(screen, event);
        break;
    case EVENT_COVERAGE:
        g_clear_pointer(&screen->coverage, g_ptr_array_unref);
        screen->coverage = event->coverage ? g_ptr_array_ref(event->coverage) : NULL;
        break;
    case EVENT_MODE:
        screen_set_mode(screen, event->mode);
        break;
    case EVENT_LOG:
        add_to_log(screen, event->level, event->text);
        if (event->level != LOG_DETAIL)
            screen_notify(screen, event->level == LOG_WARNING ? ROLE_WARNING : ROLE_TEXT, "%s",
                          event->text);
        break;
    case EVENT_IDLE:
        g_free(screen->verdict_note);
        screen->verdict_note = g_strdup(event->verdict.note);
        break;
    case EVENT_WAIT:
        g_free(screen->slow_wait);
        screen->slow_wait = g_strdup(event->text);
        if (event->text)
            add_to_log(screen, LOG_DETAIL, event->text);
        break;
    case EVENT_TREE:
    case EVENT_TEST:
    case EVENT_FILE:
    case EVENT_STEP:
    case EVENT_RUN_GROWS:
        break;
    }
    /* Other news waits a frame, so that drawing "running" never delays a quick run's result. */
    frame_schedule(screen, urgent ? 0 : FRAME_US);
}
