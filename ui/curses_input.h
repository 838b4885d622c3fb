/* Reads keys, pasted text and the mouse from ncurses, for terminal.c. */
#pragma once

#include "ui/terminal_input.h"

/* Call once, after newterm. */
void curses_input_prepare(void);

typedef struct {
    gboolean is_open;
    guint end_seen; /* how many characters of the marker that closes it */
} Paste;

/* FALSE when nothing more is waiting. *paste carries over from one call to the next. */
gboolean curses_input_read(Input *input, Paste *paste);
