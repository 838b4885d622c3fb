/* The terminal interface. It reads the tree and the events, and answers with commands. It lives on
 * the default main context. */
#pragma once

#include "config/config.h"
#include "event/event.h"
#include "tree/tree.h"
#include "ui/hooks.h"

typedef struct Screen Screen;

/* Takes over the terminal, unless the theme or a key binding is bad. It handles SIGWINCH, SIGTSTP
 * and SIGCONT; a lost terminal sends COMMAND_ABORT. config is read only during the call, and tree
 * must outlive it. */
Screen *screen_new(const Config *config, const Tree *tree, const ScreenHooks *hooks,
                   GError **error);

/* Restores the terminal. */
void screen_free(Screen *screen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Screen, screen_free)

/* Takes the theme, keys, editor and mouse of a config that was loaded again. On failure the old
 * ones stay. */
gboolean screen_configure(Screen *screen, const Config *config, GError **error);

/* Cheap: drawing happens later, once for a burst of events. */
void screen_handle(Screen *screen, const Event *event);

/* Whether an editor or a pager has the terminal. */
gboolean screen_is_lent(const Screen *screen);
