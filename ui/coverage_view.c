/* The page of files by coverage, beside the source of the chosen one. Those that have changed since
 * HEAD come first, and then the least covered. */

#include <string.h>

#include "base/path.h"
#include "ui/coverage_source.h"
#include "ui/state.h"
#include "ui/tally.h"

enum {
    WIDE = 110, /* columns from which the source goes beside the list */
    BAR_WIDTH = 8,
    PAN_COLUMNS = 8,
};

typedef struct {
    View view;
    GPtrArray *listed;   /* the screen's coverage when the rows were made; may be NULL */
    GPtrArray *rows;     /* FileCoverage, borrowed from it */
    GHashTable *changes; /* a FileCoverage to its changed lines, if it has any */
    Pane pane;
    CoverageSource source; /* its file is the chosen one */
    gboolean in_source;
} CoverageView;

static double percent_of(const FileCoverage *file, Measure measure)
{
    return ratio_percent(file->ratios[measure]);
}

static int compare_rows(gconstpointer a, gconstpointer b, gpointer changes)
{
    const FileCoverage *left = *(FileCoverage *const *)a, *right = *(FileCoverage *const *)b;
    int by_change = g_hash_table_contains(changes, right) - g_hash_table_contains(changes, left);
    if (by_change)
        return by_change;
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (percent_of(left, measure) != percent_of(right, measure))
            return percent_of(left, measure) < percent_of(right, measure) ? -1 : 1;
    }
    return strcmp(left->path, right->path);
}

static void choose(CoverageView *self)
{
    pane_show_cursor(&self->pane);
    const FileCoverage *file = self->rows->len ? self->rows->pdata[self->pane.cursor] : NULL;
    coverage_source_show(&self->source, file, g_hash_table_lookup(self->changes, file));
}

static void note_changes(gpointer file, gpointer data)
{
    const CoverageView *self = data;
    const ScreenHooks *hooks = &self->view.screen->hooks;
    g_autoptr(GArray) lines = hooks->list_changed_lines(((FileCoverage *)file)->path, hooks->data);
    if (lines->len > 0)
        g_hash_table_insert(self->changes, file, g_steal_pointer(&lines));
}

/* The cursor stays with its file, wherever that is now. */
static void refresh(CoverageView *self)
{
    GPtrArray *coverage = self->view.screen->coverage;
    if (self->listed == coverage)
        return;
    g_ptr_array_set_size(self->rows, 0);
    g_hash_table_remove_all(self->changes);
    g_clear_pointer(&self->listed, g_ptr_array_unref);
    if (coverage) {
        self->listed = g_ptr_array_ref(coverage);
        g_ptr_array_extend(self->rows, coverage, NULL, NULL);
        g_ptr_array_foreach(self->rows, note_changes, self);
        g_ptr_array_sort_with_data(self->rows, compare_rows, self->changes);
    }
    self->pane.count = (int)self->rows->len;
    for (guint i = 0; self->source.file && i < self->rows->len; i++) {
        if (strcmp(((FileCoverage *)self->rows->pdata[i])->path, self->source.file->path) == 0)
            self->pane.cursor = (int)i;
    }
    choose(self);
}

static void draw_row(const CoverageView *self, Pen pen, const FileCoverage *file)
{
    const Screen *screen = self->view.screen;
    double percent = percent_of(file, MEASURE_LINES);
    int done = (int)(percent * BAR_WIDTH / 100);
    pen_print(&pen, coverage_role(percent), "%3d%% ", (int)percent);
    pen_repeat(&pen, coverage_role(percent), GLYPH_BAR_DONE, done);
    pen_repeat(&pen, ROLE_BORDER, GLYPH_BAR_LEFT, BAR_WIDTH - done);
    pen_space(&pen, 1);
    Ratio lines = file->ratios[MEASURE_LINES];
    g_autofree char *count = g_strdup_printf("%u/%u", lines.covered, lines.total);
    g_autofree char *name = path_relative(file->path, tree_cwd(screen->tree));
    pen_write_right(&pen, ROLE_MUTED, count);
    if (g_hash_table_contains(self->changes, file))
        pen_write_right(&pen, ROLE_ACCENT, "changed");
    pen_write_tail(&pen, ROLE_TEXT, name);
}

static void draw_list(CoverageView *self, Rect frame, gboolean focused)
{
    const Screen *screen = self->view.screen;
    Pane *pane = &self->pane;
    pane_open(pane, screen->theme, frame, "Coverage", focused);
    pane_show_cursor(pane);
    for (int i = pane->top; i < pane_end(pane); i++)
        draw_row(self, pane_row_pen(pane, screen->theme, i, focused), self->rows->pdata[i]);
    g_autofree char *note =
        g_strdup_printf("lines %d%%, branches %d%%, functions %d%%",
                        (int)ratio_percent(coverage_total(self->listed, MEASURE_LINES)),
                        (int)ratio_percent(coverage_total(self->listed, MEASURE_BRANCHES)),
                        (int)ratio_percent(coverage_total(self->listed, MEASURE_FUNCTIONS)));
    pane_close(pane, screen->theme, note);
}

static void draw_nothing(CoverageView *self, Rect frame)
{
    static const char *const off[] = {"Coverage is off.", "Start perch with --coverage, or save",
                                      "\"coverage\": true in .perchrc."};
    static const char *const early[] = {"No coverage yet.", "It comes when the run ends.", ""};
    static const char *const empty[] = {"No file counts for coverage.",
                                        "Name some with --coverage-src.", ""};
    const Screen *screen = self->view.screen;
    const char *const *texts = self->listed ? empty : early;
    texts = screen->measures ? texts : off;
    pane_open(&self->pane, screen->theme, frame, "Coverage", !screen->popup);
    Rect rows = rect_centre(self->pane.area, G_N_ELEMENTS(off), self->pane.area.width);
    for (int i = 0; i < rows.height; i++) {
        Pen pen = pen_at(screen->theme, rows, i);
        pen_write_centred(&pen, i == 0 ? ROLE_HEADING : ROLE_MUTED, texts[i]);
    }
    pane_close(&self->pane, screen->theme, NULL);
}

static void draw(View *view, Rect area)
{
    CoverageView *self = (CoverageView *)view;
    const Screen *screen = view->screen;
    refresh(self);
    if (self->rows->len == 0) {
        draw_nothing(self, area);
        return;
    }
    int height = MIN(self->pane.count + 2, area.height * (self->in_source ? 20 : 40) / 100);
    Rect list = area.width >= WIDE ? rect_cut_left(&area, CLAMP(area.width * 2 / 5, 48, 70))
                                   : rect_cut_top(&area, MAX(height, 3));
    draw_list(self, list, !screen->popup && !self->in_source);
    g_autofree char *name = path_relative(self->source.file->path, tree_cwd(screen->tree));
    coverage_source_draw(&self->source, screen->theme, area, name,
                         !screen->popup && self->in_source);
}

static void move_in(CoverageView *self, gboolean in_source, Motion motion)
{
    refresh(self);
    pane_move_cursor(in_source ? &self->source.pane : &self->pane, motion);
    choose(self);
}

static void move(View *view, Motion motion)
{
    CoverageView *self = (CoverageView *)view;
    move_in(self, self->in_source, motion);
}

static void wheel(View *view, Motion motion, int y, int x)
{
    CoverageView *self = (CoverageView *)view;
    move_in(self, rect_holds(self->source.pane.frame, y, x), motion);
}

/* The source lies to the right of the list, and goes on to the right. */
static void sideways(View *view, int step)
{
    CoverageView *self = (CoverageView *)view;
    if (self->in_source && (step > 0 || self->source.pan > 0))
        self->source.pan += step * PAN_COLUMNS;
    else
        self->in_source = step > 0;
}

static void click(View *view, int y, int x)
{
    CoverageView *self = (CoverageView *)view;
    refresh(self);
    self->in_source = rect_holds(self->source.pane.frame, y, x);
    Pane *pane = self->in_source ? &self->source.pane : &self->pane;
    int index = pane_row_at(pane, y, x);
    if (index >= 0)
        pane->cursor = index;
    choose(self);
}

static void next_pane(View *view)
{
    CoverageView *self = (CoverageView *)view;
    self->in_source = !self->in_source;
}

static Place place(View *view)
{
    const CoverageSource *source = &((CoverageView *)view)->source;
    return (Place){source->file ? source->file->path : NULL, (guint)source->pane.cursor + 1};
}

void coverage_view_step(View *view, int step)
{
    CoverageView *self = (CoverageView *)view;
    refresh(self);
    if (coverage_source_step(&self->source, step))
        self->in_source = TRUE;
    else if (self->source.file)
        screen_notify(view->screen, ROLE_TEXT, "All of this file has run.");
}

static void destroy(View *view)
{
    CoverageView *self = (CoverageView *)view;
    coverage_source_clear(&self->source);
    g_ptr_array_unref(self->rows);
    g_hash_table_unref(self->changes);
    g_clear_pointer(&self->listed, g_ptr_array_unref);
}

static const ViewClass coverage_class = {
    .draw = draw,
    .move = move,
    .sideways = sideways,
    .next_pane = next_pane,
    .click = click,
    .wheel = wheel,
    .place = place,
    .destroy = destroy,
};

View *coverage_view_new(Screen *screen)
{
    CoverageView *self = g_new0(CoverageView, 1);
    self->view = (View){&coverage_class, screen, IN_COVERAGE};
    self->rows = g_ptr_array_new();
    self->changes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return &self->view;
}
