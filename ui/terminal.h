/* The terminal itself, through ncurses: its modes, its input and its cells. There is only one. */
#pragma once

#include "ui/cells.h"
#include "ui/terminal_input.h"

typedef struct Terminal Terminal;

/* Adopts the user's character encoding, and says whether it is UTF-8. */
gboolean terminal_use_locale(void);

/* Takes over standard input and output. on_input is called from the default main context. */
Terminal *terminal_open(InputFunc on_input, gpointer data, GError **error);

/* Puts the terminal back as it was found. */
void terminal_close(Terminal *terminal);

void terminal_set_mouse(Terminal *terminal, gboolean on);

/* Lends the terminal to another program until terminal_reclaim. */
void terminal_lend(Terminal *terminal);
void terminal_reclaim(Terminal *terminal);
gboolean terminal_is_lent(const Terminal *terminal);

/* Stops perch's job as Ctrl-Z would, and returns once it is continued. */
void terminal_suspend(Terminal *terminal);

/* Starts a blank frame and gives its size. FALSE while the terminal is lent or lost. */
gboolean terminal_begin_frame(Terminal *terminal, Style background, int *height, int *width);
void terminal_put(int y, int x, Style style, const Cell *cell);

/* Shows the text cursor there, in this frame. */
void terminal_place_cursor(Terminal *terminal, int y, int x);

/* Sends what differs from the last frame. title is for the window. */
void terminal_end_frame(Terminal *terminal, const char *title);

/* Makes the next frame be sent whole. */
void terminal_invalidate(Terminal *terminal);

/* Puts text on the clipboard, where the terminal allows it. */
void terminal_copy(Terminal *terminal, const char *text);
