/* What the rows of the key table do. The table says what each argument is. */
#pragma once

#include "ui/view.h"

typedef enum {
    OPEN_CAUSES,
    OPEN_COVERAGE,
    OPEN_OUTPUT,
    OPEN_SCOPE_BOX,
    OPEN_MENU,
    OPEN_HELP,
    OPEN_UPDATE,
} Openable;

/* Opens that view, or closes it if it is open. */
void act_open(Screen *screen, int openable);

void act_send(Screen *screen, int command);
void act_toggle(Screen *screen, int command); /* sends the opposite of the mode */
void act_move(Screen *screen, int motion);
void act_sideways(Screen *screen, int step);
void act_step_failure(Screen *screen, int step);
void act_step_gap(Screen *screen, int step);

void act_accept(Screen *screen, int unused);
void act_accept_and_run(Screen *screen, int unused);
void act_back(Screen *screen, int unused);
void act_clear_log(Screen *screen, int unused);
void act_copy(Screen *screen, int unused);
void act_debug(Screen *screen, int unused);
void act_edit(Screen *screen, int unused);
void act_explain(Screen *screen, int unused);
void act_failed_only(Screen *screen, int unused);
void act_fold_all(Screen *screen, int unused);
void act_mark(Screen *screen, int unused);
void act_next_pane(Screen *screen, int unused);
void act_next_theme(Screen *screen, int unused);
void act_page(Screen *screen, int unused);
void act_redraw(Screen *screen, int unused);
void act_search(Screen *screen, int unused);
void act_suspend(Screen *screen, int unused);
void act_toggle_log(Screen *screen, int unused);

gboolean is_running(Screen *screen);
gboolean has_coverage(Screen *screen);
gboolean has_failures(Screen *screen);
gboolean has_failed_tests(Screen *screen);
gboolean shows_snapshot_failure(Screen *screen);
