/* The main page: the tree, the details and the runner log. */

#include "ui/details.h"
#include "ui/state.h"
#include "ui/tree_row.h"

enum {
    WIDE = 100,
    TREE_MAX_WIDTH = 76
};

typedef enum {
    FOCUS_TREE,
    FOCUS_DETAILS,
    FOCUS_LOG,
} Focus;

typedef struct {
    View view;
    Focus focus;
    Details details;
    Pane log;
    gboolean log_open;
} TestsView;

static const char *why_empty(const Screen *screen)
{
    if (tally_total(&tree_root(screen->tree)->tally) > 0)
        return "Nothing has failed.";
    if (screen->mode.starting)
        return screen->mode.starting;
    return screen->progress.running ? "Looking for tests." : "No tests yet. perch is watching.";
}

/* *first is the first file's runner, once one has been seen. */
static gboolean has_other_runner(const Node *node, const char **first)
{
    if (node->file) {
        if (node_is_step(node))
            return FALSE;
        *first = *first ? *first : node->file->runner;
        return !g_str_equal(*first, node->file->runner);
    }
    for (guint i = 0; i < node_child_count(node); i++) {
        if (has_other_runner(node_child(node, i), first))
            return TRUE;
    }
    return FALSE;
}

static void draw_tree(TestsView *self, Rect frame, gboolean focused)
{
    Screen *screen = self->view.screen;
    Pane *pane = outline_pane(screen->outline);
    pane_open(pane, screen->theme, frame, "Tests", focused);
    pane_show_cursor(pane);
    const char *runner = NULL;
    gboolean mixed = has_other_runner(tree_root(screen->tree), &runner);
    for (int row = pane->top; row < pane_end(pane); row++) {
        Pen pen = pane_row_pen(pane, screen->theme, row, focused);
        tree_row_draw(&pen, screen->tree, screen->outline, outline_row(screen->outline, row),
                      mixed);
    }
    if (pane->count == 0)
        pane_placeholder(pane, screen->theme, why_empty(screen));
    g_autofree char *position = g_strdup_printf("%d of %d", pane->cursor + 1, pane->count);
    pane_close(pane, screen->theme, pane->count > pane->area.height ? position : NULL);
}

static void draw_log(TestsView *self, Rect frame, gboolean focused)
{
    static const Role roles[] = {
        [LOG_DETAIL] = ROLE_TEXT, [LOG_NOTICE] = ROLE_ACCENT, [LOG_WARNING] = ROLE_WARNING};
    const Screen *screen = self->view.screen;
    Pane *pane = &self->log;
    gboolean follows = pane_is_at_end(pane);
    pane_open(pane, screen->theme, frame, "Runner log", focused);
    pane->count = (int)screen->log.lines->len;
    pane_scroll_to(pane, follows ? pane->count : pane->top);
    for (int row = pane->top; row < pane_end(pane); row++) {
        const TranscriptLine *line = g_ptr_array_index(screen->log.lines, row);
        g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(line->origin.time_s);
        g_autofree char *clock = g_date_time_format(time, "%H:%M:%S  ");
        Pen pen = pen_at(screen->theme, rect_inset(pane->area, 1), row - pane->top);
        pen_write(&pen, ROLE_MUTED, clock);
        pen_write(&pen, roles[line->origin.level], line->text);
    }
    if (pane->count == 0)
        pane_placeholder(pane, screen->theme, "The log is empty.");
    pane_close(pane, screen->theme, NULL);
}

/* The tree's part of the area. Stacked, the details get more while they have the focus. */
static Rect cut_tree(const TestsView *self, Rect *area)
{
    if (area->width >= WIDE)
        return rect_cut_left(area, MIN(area->width * 44 / 100, TREE_MAX_WIDTH));
    return rect_cut_top(area,
                        MAX(area->height * (self->focus == FOCUS_DETAILS ? 20 : 42) / 100, 3));
}

static void draw(View *view, Rect area)
{
    TestsView *self = (TestsView *)view;
    Screen *screen = view->screen;
    int focus = screen->popup ? -1 : (int)self->focus;
    if (self->log_open)
        draw_log(self, rect_cut_bottom(&area, MAX(area.height * 3 / 10, 3)), focus == FOCUS_LOG);
    draw_tree(self, cut_tree(self, &area), focus == FOCUS_TREE);
    const Node *subject = follow_subject(screen->follow);
    if (!subject && screen->verdict_note && !screen->progress.running)
        details_draw_note(&self->details, screen->theme, screen->verdict_note, area,
                          focus == FOCUS_DETAILS);
    else
        details_draw(&self->details, screen, subject, area, focus == FOCUS_DETAILS);
}

static void move_in(TestsView *self, Focus focus, Motion motion)
{
    Screen *screen = self->view.screen;
    if (focus == FOCUS_TREE) {
        outline_move(screen->outline, motion);
        follow_note_move(screen->follow);
    } else if (focus == FOCUS_DETAILS) {
        pane_scroll(&self->details.pane, motion);
        follow_note_reading(screen->follow);
    } else {
        pane_scroll(&self->log, motion);
    }
}

static void move(View *view, Motion motion)
{
    TestsView *self = (TestsView *)view;
    move_in(self, self->focus, motion);
}

static void choose(Screen *screen, const Node *node)
{
    outline_choose(screen->outline, node);
    follow_note_move(screen->follow);
}

static void sideways(View *view, int step)
{
    Screen *screen = view->screen;
    const Node *node = outline_current(screen->outline);
    if (!node)
        return;
    gboolean unfolded = outline_is_unfolded(screen->outline, node);
    if (step > 0 && unfolded) {
        move_in((TestsView *)view, FOCUS_TREE, MOTION_DOWN);
    } else if (step > 0 ? node_child_count(node) > 0 : unfolded) {
        outline_set_unfolded(screen->outline, node, step > 0);
        choose(screen, node);
    } else if (step < 0 && node->parent->parent) {
        choose(screen, node->parent);
    }
}

static void next_pane(View *view)
{
    TestsView *self = (TestsView *)view;
    self->focus = (self->focus + 1) % (self->log_open ? FOCUS_LOG + 1 : FOCUS_LOG);
}

static Focus pane_at(const TestsView *self, int y, int x)
{
    if (self->log_open && rect_holds(self->log.frame, y, x))
        return FOCUS_LOG;
    return rect_holds(self->details.pane.frame, y, x) ? FOCUS_DETAILS : FOCUS_TREE;
}

static void click(View *view, int y, int x)
{
    TestsView *self = (TestsView *)view;
    Outline *outline = view->screen->outline;
    self->focus = pane_at(self, y, x);
    const Pane *pane = outline_pane(outline);
    int row = pane_row_at(pane, y, x);
    if (row < 0)
        return;
    const Node *node = outline_row(outline, row);
    if (node->children && (row == pane->cursor || x < pane->area.x + tree_row_fold_end(node)))
        outline_set_unfolded(outline, node, !outline_is_unfolded(outline, node));
    choose(view->screen, node);
}

static void wheel(View *view, Motion motion, int y, int x)
{
    TestsView *self = (TestsView *)view;
    move_in(self, pane_at(self, y, x), motion);
}

static const Node *subject(View *view)
{
    return follow_subject(view->screen->follow);
}

static const ViewClass tests_class = {
    .draw = draw,
    .move = move,
    .sideways = sideways,
    .next_pane = next_pane,
    .click = click,
    .wheel = wheel,
    .subject = subject,
};

View *tests_view_new(Screen *screen)
{
    TestsView *self = g_new0(TestsView, 1);
    self->view = (View){&tests_class, screen, IN_TESTS};
    return &self->view;
}

void tests_view_toggle_log(View *view)
{
    TestsView *self = (TestsView *)view;
    self->log_open = !self->log_open;
    if (self->focus == FOCUS_LOG)
        self->focus = FOCUS_TREE;
}

void tests_view_show(View *view, const Node *node)
{
    outline_reveal(view->screen->outline, node);
    choose(view->screen, node);
}
