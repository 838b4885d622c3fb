#include <string.h>

#include "base/text.h"
#include "tree/verdict.h"
#include "ui/bars.h"
#include "ui/scoping.h"
#include "ui/state.h"
#include "ui/tally.h"

enum {
    BAR_MAX = 30,
    BAR_MIN = 6,
    NAME_MAX_WIDTH = 24,
    ROOMY_WIDTH = 100
};

static void write_limited(Pen *pen, Role role, const char *text)
{
    int end = pen->end;
    pen->end = MIN(end, pen->x + MIN(NAME_MAX_WIDTH, pen_room(pen) / 3));
    pen_write(pen, role, text);
    pen->end = end;
}

static void draw_toggle(Pen *pen, Role role, const char *text)
{
    pen_write_right(pen, role, text);
    pen->end--;
}

static void draw_identity(Screen *screen, Pen pen)
{
    const Mode *mode = &screen->mode;
    gboolean roomy = pen_room(&pen) >= ROOMY_WIDTH;
    pen_write(&pen, ROLE_BRAND, " perch ");
    pen_space(&pen, 1);
    if (outline_is_failed_only(screen->outline))
        draw_toggle(&pen, ROLE_ACCENT, "failed only");
    if (mode->focus)
        draw_toggle(&pen, ROLE_ACCENT, roomy ? "focus on failures" : "focus");
    if (!mode->auto_rerun)
        draw_toggle(&pen, ROLE_WARNING, "auto-rerun off");
    else if (pen_room(&pen) > 55)
        draw_toggle(&pen, ROLE_MUTED, "auto-rerun on");
    if (mode->target && pen_room(&pen) > 40)
        draw_toggle(&pen, ROLE_MUTED, mode->target);

    write_limited(&pen, ROLE_HEADING, screen->project);
    if (mode->branch) {
        g_autofree char *branch = g_strconcat(mode->branch, mode->dirty ? "*" : "", NULL);
        pen_space(&pen, 2);
        write_limited(&pen, ROLE_MUTED, branch);
    }
    g_autofree char *scope = scoping_describe(screen->tree);
    pen_write(&pen, ROLE_MUTED, "   scope: ");
    g_autoptr(GString) text = g_string_new(mode->plan);
    if (mode->patterns)
        g_string_append_printf(text, "%sfiles matching %s", text->len ? ", " : "", mode->patterns);
    gboolean is_narrow = text->len > 0 || is_scoped(screen);
    if (text->len == 0 || is_scoped(screen))
        g_string_append_printf(text, "%s%s", text->len ? ": " : "", scope);
    pen_write_tail(&pen, is_narrow ? ROLE_ACCENT : ROLE_TEXT, text->str);
}

static char *time_text(const Screen *screen)
{
    const Progress *progress = &screen->progress;
    if (!progress->running)
        return g_strdup(progress->has_ended ? duration_text(progress->last.total_ms).text : "");
    gint64 now_us = g_get_monotonic_time();
    double left_ms = progress_left_ms(progress, screen->tree, now_us);
    if (left_ms < 0)
        return g_strdup_printf("%.0f s", (double)(now_us - progress->started_us) / G_USEC_PER_SEC);
    if (left_ms < 60000)
        return g_strdup_printf("%d s left", (int)(left_ms / 1000) + 1);
    return g_strdup_printf("%.0f min left", left_ms / 60000);
}

static Role verdict_role(const Verdict *verdict)
{
    if (verdict->exit_code == EXIT_GREEN)
        return ROLE_PASSED;
    return verdict->exit_code == EXIT_STALE ? ROLE_STALE : ROLE_FAILED;
}

static void draw_bar(const Screen *screen, Pen pen, const Verdict *verdict)
{
    const Tally *tally = &verdict->tally;
    int width = MIN(pen_room(&pen), BAR_MAX);
    guint total = tally_total(tally);
    if (width < BAR_MIN || total == 0)
        return;
    gboolean running = screen->progress.running;
    double fraction = running ? progress_fraction(&screen->progress, screen->tree)
                              : 1 - (double)tally->stale / total;
    int done = (int)(fraction * width);
    pen.x = pen.end - width;
    pen_repeat(&pen, running && !tally->failed ? ROLE_RUNNING : verdict_role(verdict),
               GLYPH_BAR_DONE, done);
    pen_repeat(&pen, ROLE_BORDER, GLYPH_BAR_LEFT, width - done);
}

static void draw_coverage(const GPtrArray *coverage, Pen *pen)
{
    double percent = ratio_percent(coverage_total(coverage, MEASURE_LINES));
    pen_print(pen, coverage_role(percent), "%d%% covered  ", (int)percent);
}

static void draw_counts(const Screen *screen, Pen pen, const Verdict *verdict)
{
    g_autofree char *time = time_text(screen);
    int time_end = pen.end;
    pen_write_right(&pen, ROLE_TEXT, time);
    const Tally tests = tally_of_tests(&verdict->tally);
    tally_draw(&pen, &tests);
    const Tally *all = &verdict->tally;
    if (tally_total(&tests) == 0 && all->steps_passed + all->steps_failed > 0 && !verdict->note &&
        !screen->progress.running && verdict->exit_code != EXIT_STALE)
        pen_write(&pen, verdict_role(verdict),
                  all->steps_failed ? "The test script fails  " : "The test script passes  ");
    if (verdict->note && !screen->progress.running && screen->progress.has_ended)
        pen_print(&pen, verdict_role(verdict), "%.*s  ", (int)strcspn(verdict->note, "\n"),
                  verdict->note);
    else if (screen->mode.early_passes > 0 && screen->progress.running && tests.failed == 0)
        pen_write(&pen, ROLE_ACCENT, "Edited code passes so far  ");
    else if (screen->coverage && screen->coverage->len > 0)
        draw_coverage(screen->coverage, &pen);
    guint assertions = verdict->tally.assertions;
    if (assertions)
        pen_print(&pen, ROLE_MUTED, "%u assertion%s  ", assertions, text_plural(assertions));
    /* A fixed place, so that the bar does not shift as the time's text changes. */
    pen.end = MIN(pen.end, time_end - (int)strlen(" 59 s left"));
    draw_bar(screen, pen, verdict);
}

static gboolean collect_only(Node *node, gpointer files)
{
    if (node->file && node->file->has_only)
        g_ptr_array_add(files, node);
    return node->kind < NODE_FILE;
}

/* What a green could hide gets a row of its own, so that nothing crowds it out. */
static void draw_hidden(const Screen *screen, Rect *area, const Tally *outside)
{
    const Node *root = tree_root(screen->tree);
    g_autoptr(GPtrArray) only = g_ptr_array_new();
    node_walk(root, collect_only, only);
    if (!outside->failed && !outside->stale && !only->len)
        return;
    Pen pen = pen_at(screen->theme, rect_inset(rect_cut_top(area, 1), 1), 0);
    if (outside->failed || outside->stale) {
        pen_write(&pen, ROLE_WARNING, "Outside the scope: ");
        tally_draw(&pen, &(Tally){.failed = outside->failed, .stale = outside->stale});
    }
    if (only->len) {
        const Node *first = g_ptr_array_index(only, 0);
        pen_print(&pen, ROLE_WARNING, ".only leaves out %u test%s in %s", root->tally.only,
                  text_plural(root->tally.only), first->title);
    }
    if (only->len > 1)
        pen_print(&pen, ROLE_WARNING, " and %u more", only->len - 1);
}

static gboolean draw_step(Node *node, gpointer pen)
{
    const Tally *tally = &node->tally;
    if (node->file && tally->steps_failed + tally->steps_stale > 0) {
        NodeState state = node_state(node);
        state = state == STATE_NOT_RUN ? STATE_STALE : state;
        pen_print(pen, (Role)state, "%s ", ((Pen *)pen)->theme->glyphs[state]);
        write_limited(pen, (Role)state, node->file->project);
        pen_space(pen, 2);
    }
    return !node->file;
}

/* The row stays while there are steps, so that the tree does not jump with each save. */
static void draw_steps(const Screen *screen, Rect *area)
{
    const Node *root = tree_root(screen->tree);
    if (tally_steps(&root->tally) == 0)
        return;
    Pen pen = pen_at(screen->theme, rect_inset(rect_cut_top(area, 1), 1), 0);
    pen_write(&pen, ROLE_MUTED, "Steps: ");
    tally_draw(&pen, &(Tally){.passed = root->tally.steps_passed});
    node_walk(root, draw_step, &pen);
}

void header_draw(Screen *screen, Rect *area)
{
    g_autofree char *note = NULL;
    Verdict verdict = screen->hooks.judge(&note, screen->hooks.data);
    Rect rows = rect_inset(rect_cut_top(area, 2), 1);
    draw_identity(screen, pen_at(screen->theme, rows, 0));
    draw_counts(screen, pen_at(screen->theme, rows, 1), &verdict);
    draw_steps(screen, area);
    draw_hidden(screen, area, &verdict.outside);
}

char *header_window_title(const Screen *screen)
{
    Tally tally = verdict_of(screen->tree, NULL).tally;
    const Theme *theme = screen->theme;
    g_autoptr(GString) title = g_string_new(NULL);
    if (tally.failed)
        g_string_append_printf(title, "%s %u failed, ", theme->glyphs[GLYPH_FAILED], tally.failed);
    if (screen->progress.running)
        g_string_append_printf(title, "%s running", theme->glyphs[GLYPH_RUNNING]);
    else if (tally.stale)
        g_string_append_printf(title, "%s %u stale", theme->glyphs[GLYPH_STALE], tally.stale);
    else if (tally.failed || !tally.passed)
        g_string_append_printf(title, "%u passed", tally.passed);
    else
        g_string_append_printf(title, "%s %u passed", theme->glyphs[GLYPH_PASSED], tally.passed);
    return g_strdup_printf("%s - %s - perch", title->str, screen->project);
}
