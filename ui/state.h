/* What the parts of the screen share. Only ui/ includes this. */
#pragma once

#include "event/command.h"
#include "event/event.h"
#include "event/file_coverage.h"
#include "ui/follow.h"
#include "ui/hooks.h"
#include "ui/progress.h"
#include "ui/terminal.h"
#include "ui/transcript.h"
#include "ui/view.h"

struct Screen {
    const Tree *tree;
    ScreenHooks hooks;

    Terminal *terminal;
    GSource *frame;            /* ready when the screen is due to be drawn */
    GHashTable *child_watches; /* the sources that wait for editors and pagers */
    char *project;

    /* From the config */
    Theme *theme;
    struct Keymap *keymap;
    char *editor;      /* may be NULL */
    gboolean measures; /* coverage is on */

    /* From events */
    guint64 events;     /* how many so far */
    Mode mode;          /* owns its texts */
    char *verdict_note; /* from when perch last caught up; may be NULL */
    char *slow_wait;    /* the sentence that names it; may be NULL */
    Progress progress;
    Transcript output, log;
    GPtrArray *coverage;       /* may be NULL */
    GHashTable *output_epochs; /* for each node, the epoch of its latest output */

    /* From the user */
    gboolean input_undrawn;
    Outline *outline;
    Follow *follow;
    GPtrArray *scope_history; /* GArray of TestId, oldest first */
    View *tests;              /* the page that is always there */
    View *page, *popup;       /* over it; either may be NULL */

    struct {
        char *text; /* NULL when there is none */
        Role role;
        gboolean seen;
    } notice;
};

void screen_send(Screen *screen, CommandKind kind);

/* The explanation of a node, which may be NULL, as the hook gives it. */
const cJSON *screen_describe(const Screen *screen, const Node *node);

/* Puts a line above the footer, until the next key or run. */
void screen_notify(Screen *screen, Role role, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The view that gets the keys. */
View *screen_top_view(const Screen *screen);

/* Each takes view, or NULL for none, and frees the one before. */
void screen_set_page(Screen *screen, View *view);
void screen_set_popup(Screen *screen, View *view);
void screen_free_views(Screen *screen);

/* Drops the notice, once it has been drawn. */
void screen_retire_notice(Screen *screen);

/* Copies mode's texts. */
void screen_set_mode(Screen *screen, Mode mode);

/* An InputFunc, whose data is the screen. */
void screen_input(const Input *input, gpointer data);

/* The source that draws. It is attached, and sleeps until a frame is scheduled. */
GSource *frame_source_new(Screen *screen);

/* Has a frame drawn after that long at most, and after the events that are already waiting. */
void frame_schedule(Screen *screen, gint64 delay_us);
void frame_draw(Screen *screen);
