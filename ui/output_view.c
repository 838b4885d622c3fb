/* The page of console output: each line with its test, in the order written. */

#include "base/text.h"
#include "ui/id_map.h"
#include "ui/state.h"
#include "ui/tree_row.h"

enum {
    LABEL_MAX_WIDTH = 48,
    PAN_COLUMNS = 16,
    MAX_PAN = 2000,
    MOST_PAGED_BYTES = 16 << 20,
};

typedef struct {
    View view;
    Prompt prompt;
    Query *query;
    GPtrArray *rows; /* TranscriptLine; NULL when they must be found again */
    guint64 version;
    Pane pane;
    gboolean scrolled_back; /* otherwise it stays at the end as lines arrive */
    int pan;
} OutputView;

/* NULL for a line that a later run has replaced. */
static const Node *writer_of(const Screen *screen, const TranscriptLine *line)
{
    const Node *node = tree_find(screen->tree, line->origin.node);
    if (!node || !node->output || id_map_get(screen->output_epochs, node->id) != line->origin.epoch)
        return NULL;
    return node;
}

static void refresh(OutputView *self)
{
    const Screen *screen = self->view.screen;
    guint64 version = screen->events + tree_shape_version(screen->tree);
    if (self->rows && self->version == version)
        return;
    self->version = version;
    g_clear_pointer(&self->rows, g_ptr_array_unref);
    self->rows = g_ptr_array_new();
    for (guint i = 0; i < screen->output.lines->len; i++) {
        TranscriptLine *line = g_ptr_array_index(screen->output.lines, i);
        const Node *node = writer_of(screen, line);
        if (node && query_matches(self->query, line->text, node))
            g_ptr_array_add(self->rows, line);
    }
    self->pane.count = (int)self->rows->len;
}

static void draw_label(Pen pen, const Node *node)
{
    static const char *const sources[NODE_ERROR + 1] = {
        [NODE_FILE] = "(file)", [NODE_SUITE] = "(hook)"};
    state_draw(&pen, node);
    if (sources[node->kind])
        pen_write_right(&pen, ROLE_MUTED, sources[node->kind]);
    titles_draw(&pen, node);
}

static void draw_line(const OutputView *self, int row)
{
    const Screen *screen = self->view.screen;
    const TranscriptLine *line = g_ptr_array_index(self->rows, row);
    Rect area = rect_inset(self->pane.area, 1);
    Pen label =
        pen_at(screen->theme, rect_cut_left(&area, MIN(area.width * 36 / 100, LABEL_MAX_WIDTH)),
               row - self->pane.top);
    label.matching = self->query;
    draw_label(label, writer_of(screen, line));

    Pen pen = pen_at(screen->theme, area, row - self->pane.top);
    pen_print(&pen, ROLE_BORDER, " %s ", screen->theme->glyphs[GLYPH_VERTICAL]);
    g_autofree char *place =
        g_strdup_printf("%s:%u", line->origin.file ? line->origin.file : "", line->origin.line);
    if (line->origin.file && self->pan == 0)
        pen_write_right(&pen, ROLE_MUTED, place);
    if (line->repeats > 0)
        pen_print(&pen, ROLE_ACCENT, "%ux ", line->repeats + 1);
    pen.matching = self->query;
    pen.coloured = TRUE;
    pen.skip = self->pan;
    pen_write(&pen, ROLE_TEXT, line->text);
}

static void draw(View *view, Rect area)
{
    OutputView *self = (OutputView *)view;
    const Screen *screen = view->screen;
    Pane *pane = &self->pane;
    refresh(self);
    pane_open(pane, screen->theme, area, "Output", !screen->popup);
    if (view->prompt || *self->prompt.text) {
        Pen pen = pen_at(screen->theme, rect_inset(rect_cut_top(&pane->area, 1), 1), 0);
        prompt_draw(&self->prompt, &pen, "words from a line or its test");
        if (view->prompt)
            terminal_place_cursor(screen->terminal, pen.y, pen.x);
    }
    pane_scroll_to(pane, self->scrolled_back ? pane->top : pane->count);
    for (int row = pane->top; row < pane_end(pane); row++)
        draw_line(self, row);
    if (pane->count == 0)
        pane_placeholder(pane, screen->theme,
                         *self->prompt.text ? "No line matches." : "No test has written anything.");
    g_autofree char *note =
        g_strdup_printf("%d line%s%s", pane->count, text_plural((guint)pane->count),
                        screen->output.dropped ? ", the oldest dropped" : "");
    pane_close(pane, screen->theme, note);
}

static void move(View *view, Motion motion)
{
    OutputView *self = (OutputView *)view;
    pane_scroll(&self->pane, motion);
    self->scrolled_back = !pane_is_at_end(&self->pane);
}

static void sideways(View *view, int step)
{
    OutputView *self = (OutputView *)view;
    self->pan = CLAMP(self->pan + step * PAN_COLUMNS, 0, MAX_PAN);
}

static void edited(View *view)
{
    OutputView *self = (OutputView *)view;
    g_clear_pointer(&self->query, query_free);
    g_clear_pointer(&self->rows, g_ptr_array_unref);
    self->query = query_new(self->prompt.text);
}

static void accept(View *view)
{
    view->context = IN_OUTPUT;
    view->prompt = NULL;
}

static gboolean back(View *view)
{
    OutputView *self = (OutputView *)view;
    gboolean searching = view->prompt || *self->prompt.text;
    self->prompt = (Prompt){0};
    edited(view);
    accept(view);
    return searching;
}

static char *text(View *view)
{
    OutputView *self = (OutputView *)view;
    g_autoptr(GString) all = g_string_new(NULL);
    const Node *previous = NULL;
    refresh(self);
    for (guint i = 0; i < self->rows->len; i++) {
        const TranscriptLine *line = g_ptr_array_index(self->rows, i);
        const Node *node = writer_of(view->screen, line);
        if (node != previous) {
            g_autofree char *title = node->file ? g_strdup("") : node_full_title(node, " > ");
            g_string_append_printf(all, "%s# %s%s%s\n", previous ? "\n" : "",
                                   node_file(node)->title, *title ? " > " : "", title);
        }
        for (guint copy = 0; copy <= line->repeats && all->len < MOST_PAGED_BYTES; copy++)
            g_string_append_printf(all, "%s\n", line->text);
        previous = node;
    }
    return text_plain(all->str);
}

static void destroy(View *view)
{
    OutputView *self = (OutputView *)view;
    query_free(self->query);
    g_clear_pointer(&self->rows, g_ptr_array_unref);
}

static const ViewClass output_class = {
    .draw = draw,
    .move = move,
    .sideways = sideways,
    .accept = accept,
    .back = back,
    .edited = edited,
    .text = text,
    .destroy = destroy,
};

View *output_view_new(Screen *screen)
{
    OutputView *self = g_new0(OutputView, 1);
    self->view = (View){&output_class, screen, IN_OUTPUT};
    edited(&self->view);
    return &self->view;
}

void output_view_search(View *view)
{
    view->context = IN_SEARCH;
    view->prompt = &((OutputView *)view)->prompt;
}
