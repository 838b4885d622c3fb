/* The page of failures by cause. A cause unfolds into its tests. */

#include <string.h>

#include "base/text.h"
#include "ui/causes.h"
#include "ui/details.h"
#include "ui/failures.h"
#include "ui/id_map.h"
#include "ui/state.h"
#include "ui/tree_row.h"

enum {
    MESSAGE_BYTES = 400
};

typedef struct {
    const Cause *cause;
    const Node *member; /* NULL for the cause's own row */
} Row;

typedef struct {
    View view;
    GPtrArray *causes;
    GArray *rows;
    guint64 version; /* the screen's count of events when they were made */
    GHashTable *unfolded;
    TestId chosen; /* the cursor's cause or member; 0 to stay at the top */
    Pane pane;
    Details details;
    gboolean in_details;
} CausesView;

static const Row *row_at(const CausesView *self, int row)
{
    return &g_array_index(self->rows, Row, row);
}

static TestId row_id(const Row *row)
{
    return row->member ? row->member->id : row->cause->id;
}

static void add_row(CausesView *self, Row row)
{
    if (row_id(&row) == self->chosen)
        self->pane.cursor = (int)self->rows->len;
    g_array_append_val(self->rows, row);
}

static void refresh(CausesView *self)
{
    const Screen *screen = self->view.screen;
    guint64 version = screen->events + tree_shape_version(screen->tree);
    if (self->causes && self->version == version)
        return;
    self->version = version;
    g_clear_pointer(&self->causes, g_ptr_array_unref);
    self->causes = causes_of(screen->tree);
    g_array_set_size(self->rows, 0);
    for (guint i = 0; i < self->causes->len; i++) {
        const Cause *cause = g_ptr_array_index(self->causes, i);
        guint listed = id_map_get(self->unfolded, cause->id) ? cause->members->len : 0;
        add_row(self, (Row){cause});
        for (guint j = 0; j < listed; j++)
            add_row(self, (Row){cause, g_ptr_array_index(cause->members, j)});
    }
    self->pane.count = (int)self->rows->len;
    pane_show_cursor(&self->pane);
}

static const Row *current(CausesView *self)
{
    refresh(self);
    return self->rows->len ? row_at(self, self->pane.cursor) : NULL;
}

static const Node *subject(View *view)
{
    const Row *row = current((CausesView *)view);
    if (!row)
        return NULL;
    return row->member ? row->member : g_ptr_array_index(row->cause->members, 0);
}

static void draw_cause(const CausesView *self, Pen pen, const Cause *cause, int digits)
{
    pen_space(&pen, 1);
    pen_glyph(&pen, ROLE_MUTED,
              id_map_get(self->unfolded, cause->id) ? GLYPH_UNFOLDED : GLYPH_FOLDED);
    pen_print(&pen, ROLE_FAILED, " %*u  ", digits, cause->members->len);
    if (cause->place.file) {
        g_autofree char *name = g_path_get_basename(cause->place.file);
        g_autofree char *place = g_strdup_printf("%s:%u", name, cause->place.line);
        pen_write_right(&pen, ROLE_LOCATION, cause->place.line ? place : name);
    }
    g_autofree char *message = g_strndup(cause->failure->message, MESSAGE_BYTES);
    *strchrnul(message, '\n') = '\0';
    pen_write(&pen, ROLE_TEXT, *message || !cause->failure->name ? message : cause->failure->name);
}

static void draw_list(CausesView *self, Rect frame, gboolean focused)
{
    const Screen *screen = self->view.screen;
    Pane *pane = &self->pane;
    guint failures = tree_root(screen->tree)->tally.failing;
    pane_open(pane, screen->theme, frame, "Causes", focused);
    pane_show_cursor(pane);
    int digits = g_snprintf(NULL, 0, "%u", failures);
    for (int i = pane->top; i < pane_end(pane); i++) {
        const Row *row = row_at(self, i);
        Pen pen = pane_row_pen(pane, screen->theme, i, focused);
        if (!row->member) {
            draw_cause(self, pen, row->cause, digits);
            continue;
        }
        pen_space(&pen, digits + 5);
        state_draw(&pen, row->member);
        titles_draw(&pen, row->member);
    }
    if (pane->count == 0)
        pane_placeholder(pane, screen->theme, "Nothing has failed.");
    g_autofree char *note =
        g_strdup_printf("%u failure%s, %u cause%s", failures, text_plural(failures),
                        self->causes->len, text_plural(self->causes->len));
    pane_close(pane, screen->theme, failures ? note : NULL);
}

static void draw(View *view, Rect area)
{
    CausesView *self = (CausesView *)view;
    const Screen *screen = view->screen;
    refresh(self);
    /* Messages need the whole width. */
    int height = MIN(self->pane.count + 2, area.height * (self->in_details ? 20 : 42) / 100);
    draw_list(self, rect_cut_top(&area, MAX(height, 3)), !screen->popup && !self->in_details);
    details_draw(&self->details, screen, subject(view), area, !screen->popup && self->in_details);
}

static void move_in(CausesView *self, gboolean in_details, Motion motion)
{
    if (in_details) {
        pane_scroll(&self->details.pane, motion);
    } else if (current(self)) {
        pane_move_cursor(&self->pane, motion);
        self->chosen = row_id(current(self));
    }
}

static void move(View *view, Motion motion)
{
    CausesView *self = (CausesView *)view;
    move_in(self, self->in_details, motion);
}

static void wheel(View *view, Motion motion, int y, int x)
{
    CausesView *self = (CausesView *)view;
    move_in(self, rect_holds(self->details.pane.frame, y, x), motion);
}

static void sideways(View *view, int step)
{
    CausesView *self = (CausesView *)view;
    const Row *row = current(self);
    if (!row || (row->member && step > 0))
        return;
    self->chosen = row->cause->id;
    id_map_set(self->unfolded, row->cause->id, step > 0);
    g_clear_pointer(&self->causes, g_ptr_array_unref);
}

static void click(View *view, int y, int x)
{
    CausesView *self = (CausesView *)view;
    refresh(self);
    self->in_details = rect_holds(self->details.pane.frame, y, x);
    int index = pane_row_at(&self->pane, y, x);
    if (index < 0)
        return;
    gboolean again = index == self->pane.cursor;
    const Row *row = row_at(self, index);
    self->pane.cursor = index;
    self->chosen = row_id(row);
    if (again && !row->member)
        sideways(view, id_map_get(self->unfolded, row->cause->id) ? -1 : 1);
}

static void next_pane(View *view)
{
    CausesView *self = (CausesView *)view;
    self->in_details = !self->in_details;
}

static void accept(View *view)
{
    Screen *screen = view->screen;
    const Node *node = subject(view);
    if (node)
        tests_view_show(screen->tests, node);
    screen_set_page(screen, NULL);
}

static void destroy(View *view)
{
    CausesView *self = (CausesView *)view;
    g_clear_pointer(&self->causes, g_ptr_array_unref);
    g_array_unref(self->rows);
    g_hash_table_unref(self->unfolded);
}

static const ViewClass causes_class = {
    .draw = draw,
    .move = move,
    .sideways = sideways,
    .next_pane = next_pane,
    .accept = accept,
    .click = click,
    .wheel = wheel,
    .subject = subject,
    .destroy = destroy,
};

View *causes_view_new(Screen *screen)
{
    CausesView *self = g_new0(CausesView, 1);
    self->view = (View){&causes_class, screen, IN_CAUSES};
    self->rows = g_array_new(FALSE, FALSE, sizeof(Row));
    self->unfolded = id_map_new();
    return &self->view;
}
