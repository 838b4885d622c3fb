/* Takes keys and the mouse to the view on top. */

#include "ui/handlers.h"
#include "ui/keymap.h"
#include "ui/state.h"

static gboolean type(View *view, Key key)
{
    if (!view->prompt || !prompt_edit(view->prompt, key))
        return FALSE;
    view->class->edited(view);
    return TRUE;
}

/* Once perch is finishing, a key could only start what it would then leave behind. */
static gboolean is_heeded(const Screen *screen, const Action *action)
{
    return screen->mode.ending != ENDING_NOW || action->act == act_suspend ||
           (action->act == act_send && action->argument == COMMAND_ABORT);
}

static void press(Screen *screen, View *view, Key key)
{
    screen_retire_notice(screen);
    if (type(view, key))
        return;
    const Action *action = keymap_find(screen->keymap, key, view->context);
    if (action && is_heeded(screen, action))
        action->act(screen, action->argument);
}

static void turn_wheel(View *view, Motion motion, const Input *input)
{
    if (view->class->wheel)
        view->class->wheel(view, motion, input->y, input->x);
    else
        view->class->move(view, motion);
}

void screen_input(const Input *input, gpointer data)
{
    Screen *screen = data;
    View *view = screen_top_view(screen);
    /* Moves and clicks depend on the layout, so those typed ahead wait for the one before to be
     * drawn. Text does not, and a burst of it costs one search. */
    gboolean is_text = input->kind == INPUT_PASTE || (view->prompt && key_is_text(input->key));
    if (screen->input_undrawn && !is_text && input->kind != INPUT_SETTLED)
        frame_draw(screen);
    screen->input_undrawn = TRUE;
    switch (input->kind) {
    case INPUT_KEY:
        press(screen, view, input->key);
        break;
    case INPUT_PASTE:
        type(view, key_is_text(input->key) ? input->key : ' ');
        break;
    case INPUT_CLICK:
        if (view->class->click && screen->mode.ending != ENDING_NOW)
            view->class->click(view, input->y, input->x);
        break;
    case INPUT_WHEEL_UP:
        turn_wheel(view, MOTION_WHEEL_UP, input);
        break;
    case INPUT_WHEEL_DOWN:
        turn_wheel(view, MOTION_WHEEL_DOWN, input);
        break;
    case INPUT_SETTLED:
        frame_draw(screen);
        break;
    case INPUT_STOP:
        act_suspend(screen, 0);
        break;
    case INPUT_LOST:
        screen_send(screen, COMMAND_ABORT);
        break;
    }
}
