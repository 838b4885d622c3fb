#include "base/text.h"
#include "ui/bars.h"
#include "ui/keymap.h"
#include "ui/state.h"

enum {
    HINT_GAP = 2
};

/* The action's first key if its hint belongs in the footer now, else NULL. */
static char *hint_key(Screen *screen, const Action *action)
{
    guint contexts = action->hint_contexts ? action->hint_contexts : action->contexts;
    if (!action->hint || !(contexts & screen_top_view(screen)->context) ||
        (action->applies && !action->applies(screen)))
        return NULL;
    g_autofree char *key = keymap_label(screen->keymap, action, 1);
    return *key ? g_steal_pointer(&key) : NULL;
}

static int hint_width(const Pen *pen, const char *key, const Action *action)
{
    return pen_measure(pen, key) + 1 + pen_measure(pen, action->hint);
}

static void draw_hint(Pen *pen, const char *key, const Action *action)
{
    pen_write(pen, ROLE_KEY, key);
    pen_space(pen, 1);
    pen_write(pen, ROLE_TEXT, action->hint);
    pen_space(pen, HINT_GAP);
}

static void draw_hints(Screen *screen, Pen pen)
{
    const Action *action = actions;
    while (action->name)
        action++;
    while (action > actions) {
        action--;
        g_autofree char *key = action->pinned ? hint_key(screen, action) : NULL;
        if (!key || hint_width(&pen, key, action) > pen_room(&pen))
            continue;
        Pen right = pen;
        right.x = pen.end - hint_width(&pen, key, action);
        pen.end = right.x - HINT_GAP;
        draw_hint(&right, key, action);
    }
    for (action = actions; action->name; action++) {
        g_autofree char *key = action->pinned ? NULL : hint_key(screen, action);
        if (key && hint_width(&pen, key, action) <= pen_room(&pen))
            draw_hint(&pen, key, action);
    }
}

static void draw_change(Pen *pen, NodeState state, guint count, const char *verb, const Node *first,
                        int width)
{
    if (count == 0)
        return;
    Pen part = *pen;
    part.end = MIN(pen->end, pen->x + width);
    pen_print(&part, (Role)state, "%s %u %s", pen->theme->glyphs[state], count, verb);
    if (first)
        pen_print(&part, ROLE_TEXT, ": %s", first->title);
    if (first && count > 1)
        pen_print(&part, ROLE_MUTED, " and %u more", count - 1);
    pen->x = part.x + HINT_GAP;
}

static void draw_last_run(const Screen *screen, Pen pen)
{
    const RunEnd *run = &screen->progress.last;
    int width = run->broke && run->fixed ? pen_room(&pen) / 2 - 1 : pen_room(&pen);
    if (run->cancelled)
        pen_write(&pen, ROLE_WARNING, "Cancelled.  ");
    draw_change(&pen, STATE_FAILED, run->unloaded,
                run->unloaded > 1 ? "files do not load" : "file does not load", NULL,
                pen_room(&pen));
    draw_change(&pen, STATE_FAILED, run->broke, "newly broke", follow_first_broken(screen->follow),
                width);
    draw_change(&pen, STATE_PASSED, run->fixed, "fixed", follow_first_fixed(screen->follow), width);
    draw_change(&pen, STATE_FLAKY, run->flipped, "flipped with no change", NULL, pen_room(&pen));
    if (run->cache && pen_room(&pen) > 20)
        pen_print(&pen, ROLE_MUTED, "cache: %s", run->cache);
}

static void draw_status(Screen *screen, Pen pen)
{
    const Progress *progress = &screen->progress;
    if (screen->mode.inspector) {
        pen_write(&pen, ROLE_WARNING, "Debugger: ");
        pen_write(&pen, ROLE_LOCATION, screen->mode.inspector);
    } else if (screen->slow_wait) {
        pen_write(&pen, ROLE_WARNING, screen->slow_wait);
    } else if (screen->mode.ending == ENDING_NOW) {
        pen_write(&pen, ROLE_WARNING, "Finishing.");
    } else if (screen->notice.text) {
        pen_write(&pen, screen->notice.role, screen->notice.text);
        screen->notice.seen = TRUE;
    } else if (screen->mode.ending == ENDING_WHEN_IDLE) {
        pen_write(&pen, ROLE_WARNING, "Finishing once the scope has run.");
    } else if (screen->mode.starting) {
        pen_write(&pen, ROLE_MUTED, screen->mode.starting);
    } else if (screen->mode.explaining) {
        pen_write(&pen, ROLE_RUNNING, screen->mode.explaining);
    } else if (screen->mode.round > 0) {
        pen_print(&pen, ROLE_RUNNING, "Repeating until a test fails: round %u", screen->mode.round);
    } else if (progress->running && progress->files == 0) {
        pen_print(&pen, ROLE_MUTED, "Running steps (%s)",
                  progress->reason ? progress->reason : "requested");
    } else if (progress->running) {
        pen_print(&pen, ROLE_MUTED, "Running %u file%s (%s)", progress->files,
                  text_plural(progress->files), progress->reason ? progress->reason : "requested");
    } else if (progress->has_ended) {
        draw_last_run(screen, pen);
    }
}

void footer_draw(Screen *screen, Rect *area)
{
    Rect rows = rect_inset(rect_cut_bottom(area, 2), 1);
    draw_status(screen, pen_at(screen->theme, rows, 0));
    rows.width++; /* at 80 columns that makes room for one more hint */
    draw_hints(screen, pen_at(screen->theme, rows, 1));
}
