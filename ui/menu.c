/* The popup of actions that have a menu entry in the key table, and of the package scripts whose
 * tests can be taken in. */

#include "ui/handlers.h"
#include "ui/keymap.h"
#include "ui/state.h"

enum {
    WIDTH = 36
};

typedef struct {
    View view;
    Pane pane;
    int actions;   /* the rows before those of the scripts */
    GStrv scripts; /* may be NULL */
} Menu;

/* NULL past the last. */
static const Action *entry(int row)
{
    for (const Action *action = actions; action->name; action++) {
        if (action->menu && row-- == 0)
            return action;
    }
    return NULL;
}

static void draw(View *view, Rect area)
{
    const Screen *screen = view->screen;
    Menu *self = (Menu *)view;
    Pane *pane = &self->pane;
    pane_open(pane, screen->theme, rect_centre(area, pane->count + 2, WIDTH), "Menu", TRUE);
    pane_show_cursor(pane);
    for (int row = pane->top; row < pane_end(pane); row++) {
        const Action *action = entry(row);
        Pen pen = pane_row_pen(pane, screen->theme, row, TRUE);
        pen_space(&pen, 1);
        if (!action) {
            pen_print(&pen, ROLE_TEXT, "Add the script %s", self->scripts[row - self->actions]);
            continue;
        }
        g_autofree char *keys = keymap_label(screen->keymap, action, 1);
        pen_write_right(&pen, ROLE_KEY, keys);
        pen_write(&pen, ROLE_TEXT, action->menu);
        if (action->act == act_next_theme)
            pen_print(&pen, ROLE_MUTED, " (now %s)", screen->theme->name);
    }
    pane_close(pane, screen->theme, NULL);
}

static void move(View *view, Motion motion)
{
    Pane *pane = &((Menu *)view)->pane;
    if (motion == MOTION_UP && pane->cursor == 0)
        motion = MOTION_LAST;
    else if (motion == MOTION_DOWN && pane->cursor == pane->count - 1)
        motion = MOTION_FIRST;
    pane_move_cursor(pane, motion);
}

static void accept(View *view)
{
    Screen *screen = view->screen;
    const Menu *self = (Menu *)view;
    const Action *action = entry(self->pane.cursor);
    if (!action) {
        g_autofree char *script = g_strdup(self->scripts[self->pane.cursor - self->actions]);
        screen_set_popup(screen, NULL);
        screen->hooks.send(&(Command){COMMAND_ADD_SCRIPT, .target = script}, screen->hooks.data);
        return;
    }
    /* The menu stays while themes are tried one after another. */
    if (action->act != act_next_theme)
        screen_set_popup(screen, NULL);
    action->act(screen, action->argument);
}

static void click(View *view, int y, int x)
{
    Pane *pane = &((Menu *)view)->pane;
    int row = pane_row_at(pane, y, x);
    if (row < 0) {
        screen_set_popup(view->screen, NULL);
        return;
    }
    pane->cursor = row;
    accept(view);
}

static void destroy(View *view)
{
    g_strfreev(((Menu *)view)->scripts);
}

static const ViewClass menu_class = {
    .destroy = destroy, .draw = draw, .move = move, .accept = accept, .click = click};

View *menu_new(Screen *screen)
{
    Menu *self = g_new0(Menu, 1);
    self->view = (View){&menu_class, screen, IN_MENU};
    while (entry(self->actions))
        self->actions++;
    self->scripts = g_strdupv((char **)screen->mode.other_scripts);
    self->pane.count = self->actions + (self->scripts ? (int)g_strv_length(self->scripts) : 0);
    return &self->view;
}
