#include "report/ticker.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tree/scope.h"

enum {
    FRAME_MS = 100,
    QUIET_FRAMES = 10, /* a run that ends sooner needs no line */
    MS_PER_S = 1000,
};

struct Ticker {
    TextBuffer buffer;
    PictureFunc picture;
    guint source;
    guint files, ended, results, frames; /* of the run */
    guint lines;                         /* on the terminal now */
    gboolean is_line_open;
};

Ticker *ticker_new(const Tree *tree, const ReportOptions *options, PictureFunc picture)
{
    struct stat out;
    gboolean is_piped =
        fstat(STDOUT_FILENO, &out) != 0 || S_ISFIFO(out.st_mode) || S_ISSOCK(out.st_mode);
    if (options->has_screen || is_piped || terminal_columns(STDERR_FILENO) == 0)
        return NULL;
    Ticker *ticker = g_new(Ticker, 1);
    *ticker = (Ticker){buffer_for_stdout(tree, options), picture};
    return ticker;
}

/* Puts the text in the place of the last one. Wrapping is off, or the lines could not be counted.
 */
static void show(Ticker *ticker)
{
    GString *text = ticker->buffer.text;
    g_autoptr(GString) frame = g_string_new(NULL);
    if (ticker->lines > 0)
        g_string_printf(frame, "\r\033[%uA\033[J", ticker->lines);
    if (text->len > 0)
        g_string_append_printf(frame, "\033[?7l%s\033[?7h", text->str);
    (void)fputs(frame->str, stderr);
    ticker->lines = 0;
    for (gsize i = 0; i < text->len; i++)
        ticker->lines += text->str[i] == '\n';
    g_string_truncate(text, 0);
}

static void stop(Ticker *ticker)
{
    g_clear_handle_id(&ticker->source, g_source_remove);
    show(ticker);
}

void ticker_free(Ticker *ticker)
{
    if (!ticker)
        return;
    stop(ticker);
    g_string_free(ticker->buffer.text, TRUE);
    g_free(ticker);
}

static void draw_line(Ticker *ticker, const Tally *tally)
{
    TextBuffer *buffer = &ticker->buffer;
    buffer_add(buffer, INK_FAINT, "  %u of %u files, %u passed", ticker->ended, ticker->files,
               tally->passed);
    if (tally->failed)
        buffer_add(buffer, INK_RED, ", %u failed", tally->failed);
    buffer_line(buffer, INK_FAINT, " (%u s)", ticker->frames * FRAME_MS / MS_PER_S);
}

static gboolean on_frame(gpointer data)
{
    Ticker *ticker = data;
    Tally tally = scope_tally(ticker->buffer.tree);
    ticker->frames++;
    if (ticker->is_line_open)
        return G_SOURCE_CONTINUE;
    double done = (double)ticker->ended / MAX(ticker->files, 1);
    if (ticker->picture)
        ticker->picture(&ticker->buffer, &(Score){tally, ticker->results, done, tally.failed > 0});
    else if (ticker->frames >= QUIET_FRAMES)
        draw_line(ticker, &tally);
    show(ticker);
    return G_SOURCE_CONTINUE;
}

void ticker_handle(Ticker *ticker, const Event *event)
{
    if (!ticker)
        return;
    if (event->kind == EVENT_RUN_START || event->kind == EVENT_RUN_END)
        stop(ticker);
    if (event->kind == EVENT_RUN_START) {
        ticker->files = event->run_start.file_count;
        ticker->ended = ticker->results = ticker->frames = 0;
        ticker->source = g_timeout_add(FRAME_MS, on_frame, ticker);
    }
    ticker->files += event->kind == EVENT_RUN_GROWS ? event->run_start.file_count : 0;
    ticker->results += event->kind == EVENT_TEST;
    ticker->ended += event->kind == EVENT_FILE;
    ticker->files = MAX(ticker->files, ticker->ended);
}

void ticker_make_way(Ticker *ticker, const char *text)
{
    if (!ticker || !*text)
        return;
    show(ticker);
    ticker->is_line_open = !g_str_has_suffix(text, "\n");
}
