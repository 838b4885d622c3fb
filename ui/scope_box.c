/* The popup that searches every file, suite and test for the next scope. */

#include "base/path.h"
#include "ui/details.h"
#include "ui/scoping.h"
#include "ui/state.h"
#include "ui/tree_row.h"

enum {
    MAX_WIDTH = 120,
    MAX_HEIGHT = 32,
    PROMPT_ROWS = 2
};

typedef struct {
    View view;
    Prompt prompt;
    Query *query;
    GPtrArray *rows; /* Node; NULL when they must be found again */
    guint64 shape;
    Pane pane;
    TestId chosen; /* the cursor's node once the user has moved, since rows come and go in a run */
    GArray *marks; /* TestId, in the order marked */
} ScopeBox;

static void refresh(ScopeBox *self)
{
    const Tree *tree = self->view.screen->tree;
    if (self->rows && self->shape == tree_shape_version(tree))
        return;
    g_clear_pointer(&self->rows, g_ptr_array_unref);
    self->rows = query_tree(self->query, tree);
    self->shape = tree_shape_version(tree);
    if (query_is_empty(self->query))
        g_ptr_array_insert(self->rows, 0, tree_root(tree));
    guint row = 0;
    if (self->chosen)
        g_ptr_array_find(self->rows, tree_find(tree, self->chosen), &row);
    self->pane.count = (int)self->rows->len;
    self->pane.cursor = (int)row;
}

static const Node *current(ScopeBox *self)
{
    refresh(self);
    return self->rows->len ? g_ptr_array_index(self->rows, self->pane.cursor) : NULL;
}

/* FILE:LINE, where no row has such a title. */
static gboolean names_place(const ScopeBox *self)
{
    guint line = 0;
    g_free(path_split_line(self->prompt.text, &line));
    return line > 0 && self->rows->len == 0 && self->marks->len == 0;
}

static int mark_index(const ScopeBox *self, const Node *node)
{
    for (guint i = 0; i < self->marks->len; i++) {
        if (g_array_index(self->marks, TestId, i) == node->id)
            return (int)i;
    }
    return -1;
}

static void draw_row(const ScopeBox *self, Pen pen, const Node *node)
{
    if (mark_index(self, node) >= 0)
        pen_glyph(&pen, ROLE_ACCENT, GLYPH_MARK);
    else
        pen_space(&pen, 1);
    pen_print(&pen, ROLE_MUTED, " %-7s ", node_kind_name(node));
    state_draw(&pen, node);
    if (node->kind == NODE_ROOT) {
        pen_write(&pen, ROLE_TEXT, "All tests");
        return;
    }
    pen.matching = self->query;
    if (node->kind > NODE_FILE) {
        Pen file = pen;
        const char *path = node_file(node)->title;
        file.x = pen.end - MIN(pen_measure(&pen, path), pen_room(&pen) / 3);
        pen.end = file.x - 2;
        pen_write_tail(&file, ROLE_MUTED, path);
    }
    titles_draw(&pen, node);
}

static void draw_prompt(ScopeBox *self, Rect rows)
{
    const Screen *screen = self->view.screen;
    Pen pen = pen_at(screen->theme, rect_inset(rows, 1), 0);
    prompt_draw(&self->prompt, &pen, "words from a path or a title, in any order");
    terminal_place_cursor(screen->terminal, pen.y, pen.x);
    pen = pen_at(screen->theme, rows, 1);
    pen_repeat(&pen, ROLE_BORDER, GLYPH_HORIZONTAL, rows.width);
}

static void draw(View *view, Rect area)
{
    ScopeBox *self = (ScopeBox *)view;
    const Theme *theme = view->screen->theme;
    Pane *pane = &self->pane;
    refresh(self);
    pane_open(pane, theme, rect_centre(area, MAX_HEIGHT, MAX_WIDTH), "Scope", TRUE);
    draw_prompt(self, rect_cut_top(&pane->area, PROMPT_ROWS));
    pane_show_cursor(pane);
    for (int row = pane->top; row < pane_end(pane); row++)
        draw_row(self, pane_row_pen(pane, theme, row, TRUE), g_ptr_array_index(self->rows, row));
    if (pane->count == 0)
        pane_placeholder(pane, theme,
                         names_place(self) ? "Enter scopes to the files that run that function."
                                           : "Nothing matches, which means all tests.");

    g_autoptr(GString) note = g_string_new(NULL);
    if (self->marks->len)
        g_string_printf(note, "%u marked, ", self->marks->len);
    g_string_append_printf(note, "%d found", pane->count - query_is_empty(self->query));
    pane_close(pane, theme, note->str);
}

static void move(View *view, Motion motion)
{
    ScopeBox *self = (ScopeBox *)view;
    if (!current(self))
        return;
    pane_move_cursor(&self->pane, motion);
    self->chosen = current(self)->id;
}

static void edited(View *view)
{
    ScopeBox *self = (ScopeBox *)view;
    g_clear_pointer(&self->query, query_free);
    g_clear_pointer(&self->rows, g_ptr_array_unref);
    self->query = query_new(self->prompt.text);
    self->chosen = 0;
}

static void accept(View *view)
{
    ScopeBox *self = (ScopeBox *)view;
    Screen *screen = view->screen;
    const Node *node = current(self);
    if (names_place(self)) {
        g_autofree char *place = g_strdup(self->prompt.text);
        screen_set_popup(screen, NULL);
        scoping_set_to_callers(screen, place);
        return;
    }
    g_autoptr(GArray) ids = g_array_ref(self->marks);
    if (ids->len == 0 && node && node->parent)
        g_array_append_val(ids, node->id);
    screen_set_popup(screen, NULL);

    scoping_set(screen, (const TestId *)(void *)ids->data, ids->len);
    const Node *first = ids->len ? tree_find(screen->tree, g_array_index(ids, TestId, 0)) : NULL;
    if (first)
        tests_view_show(screen->tests, first);
    else if (ids->len == 0)
        screen_notify(screen, ROLE_TEXT, "%s scope is all tests.",
                      node ? "The" : "Nothing matched, so the");
}

static void click(View *view, int y, int x)
{
    ScopeBox *self = (ScopeBox *)view;
    refresh(self);
    int row = pane_row_at(&self->pane, y, x);
    if (row == self->pane.cursor) {
        accept(view);
    } else if (row >= 0) {
        self->pane.cursor = row;
        self->chosen = current(self)->id;
    }
}

static void destroy(View *view)
{
    ScopeBox *self = (ScopeBox *)view;
    query_free(self->query);
    g_clear_pointer(&self->rows, g_ptr_array_unref);
    g_array_unref(self->marks);
}

static const ViewClass scope_box_class = {
    .draw = draw,
    .move = move,
    .accept = accept,
    .edited = edited,
    .click = click,
    .destroy = destroy,
};

View *scope_box_new(Screen *screen)
{
    ScopeBox *self = g_new0(ScopeBox, 1);
    self->view = (View){&scope_box_class, screen, IN_SCOPE_BOX, &self->prompt};
    self->marks = g_array_new(FALSE, FALSE, sizeof(TestId));
    edited(&self->view);
    return &self->view;
}

void scope_box_mark(View *view)
{
    ScopeBox *self = (ScopeBox *)view;
    const Node *node = current(self);
    int index = node ? mark_index(self, node) : -1;
    if (index >= 0)
        g_array_remove_index(self->marks, (guint)index);
    else if (node && node->parent)
        g_array_append_val(self->marks, node->id);
    move(view, MOTION_DOWN);
}
