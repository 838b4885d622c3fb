/* Changing the scope, and going back. */
#pragma once

#include "ui/view.h"

/* Remembers the present scope first. No ids means everything. */
void scoping_set(Screen *screen, const TestId *ids, guint count);

/* The same, for the files that run the function at FILE:LINE. */
void scoping_set_to_callers(Screen *screen, const char *place);

/* Whether node is one of the scope's own nodes, and not merely beneath one. */
gboolean scoping_is_marked(const Tree *tree, const Node *node);

/* "all tests", "cart > totals" or "cart > totals and 2 more". The caller frees it. */
char *scoping_describe(const Tree *tree);

/* The cursor's node, or NULL. An error cannot be run, so it stands for what it broke. */
const Node *scoping_runnable_row(Screen *screen);

/* For the key table. */
void act_run_this(Screen *screen, int unused);
void act_toggle_scope(Screen *screen, int unused);
void act_clear_scope(Screen *screen, int unused);
void act_previous_scope(Screen *screen, int unused);
gboolean is_scoped(Screen *screen);

/* The same, or patterns leave files out. */
gboolean is_narrowed(Screen *screen);
