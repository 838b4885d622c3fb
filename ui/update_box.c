/* The popup that shows what updating a row's snapshots would change, and asks before doing it. */

#include <string.h>

#include "base/text.h"
#include "ui/details.h"
#include "ui/failures.h"
#include "ui/scoping.h"
#include "ui/state.h"

enum {
    WIDTH = 100,
    MAX_HEIGHT = 40,
    MAX_SHOWN = 20
};

typedef struct {
    View view;
    Pane pane;
    TestId node;
} UpdateBox;

static gboolean is_about_snapshot(const Failure *failure)
{
    g_autofree char *opening = g_strndup(failure->message, strcspn(failure->message, "\n"));
    return strcasestr(opening, "snapshot") ||
           (failure->name && strcasestr(failure->name, "snapshot"));
}

static void write_change(Flow *flow, const Node *node, const Failure *failure)
{
    g_autofree char *title = node_full_title(node, " > ");
    flow_paragraph(flow);
    flow_write(flow, ROLE_HEADING, title);
    flow_break(flow);
    if (failure->diff)
        diff_write(flow, failure->diff);
    else
        flow_block(flow, ROLE_TEXT, failure->message);
}

/* Returns how many there are. With no flow, it only counts. */
static guint write_changes(Flow *flow, const Node *row)
{
    g_autoptr(GPtrArray) nodes = failures_within(row);
    guint count = 0;
    for (guint i = 0; i < nodes->len; i++) {
        const Node *node = g_ptr_array_index(nodes, i);
        const GPtrArray *failures = node->result.failures;
        for (guint j = 0; failures && j < failures->len; j++) {
            const Failure *failure = g_ptr_array_index(failures, j);
            if (is_about_snapshot(failure) && ++count <= MAX_SHOWN && flow)
                write_change(flow, node, failure);
        }
    }
    return count;
}

static void write_box(Flow *flow, gconstpointer data)
{
    const Node *row = data;
    if (!row) {
        flow_write(flow, ROLE_MUTED, "The row is gone.");
        return;
    }
    g_autofree char *title = node_full_title(row, " > ");
    guint count = write_changes(NULL, row);
    flow_write(flow, ROLE_ACCENT, title);
    flow_break(flow);
    if (count)
        flow_print(flow, ROLE_WARNING, "%u snapshot%s will take the actual value. ", count,
                   text_plural(count));
    else
        flow_write(flow, ROLE_TEXT, "No snapshot differed in the last run. ");
    flow_write(flow, ROLE_TEXT, "New snapshots get written too.");
    flow_break(flow);
    if (row->tally.stale) {
        flow_print(flow, ROLE_WARNING,
                   "%u stale test%s may change snapshots that are not shown here.",
                   row->tally.stale, text_plural(row->tally.stale));
        flow_break(flow);
    }
    if (write_changes(flow, row) > MAX_SHOWN) {
        flow_paragraph(flow);
        flow_print(flow, ROLE_WARNING, "And %u more.", count - MAX_SHOWN);
    }
}

static void draw(View *view, Rect area)
{
    UpdateBox *self = (UpdateBox *)view;
    const Screen *screen = view->screen;
    pane_open(&self->pane, screen->theme, rect_centre(area, MAX_HEIGHT, WIDTH), "Update snapshots",
              TRUE);
    flow_draw(&self->pane, screen->theme, write_box, tree_find(screen->tree, self->node));
    pane_close(&self->pane, screen->theme, pane_is_at_end(&self->pane) ? NULL : "more below");
}

static void move(View *view, Motion motion)
{
    pane_scroll(&((UpdateBox *)view)->pane, motion);
}

static void accept(View *view)
{
    Screen *screen = view->screen;
    TestId id = ((UpdateBox *)view)->node;
    screen_set_popup(screen, NULL);
    if (tree_find(screen->tree, id))
        screen->hooks.send(&(Command){COMMAND_UPDATE, &id, 1}, screen->hooks.data);
}

static const ViewClass update_class = {.draw = draw, .move = move, .accept = accept};

View *update_box_new(Screen *screen)
{
    const Node *row = scoping_runnable_row(screen);
    if (!row)
        return NULL;
    UpdateBox *self = g_new0(UpdateBox, 1);
    self->view = (View){&update_class, screen, IN_UPDATE};
    self->node = row->id;
    return &self->view;
}
