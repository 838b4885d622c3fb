/* From changed paths to the files that they may affect, which are called suspects. It also tells
 * the kept runners, asks for the scan that a change calls for, and knows which paths the tests
 * wrote themselves. */
#pragma once

#include "loop/files.h"
#include "loop/rescan.h"
#include "loop/watching.h"
#include "select/selection.h"

typedef struct Changes Changes;

typedef struct {
    Graph *graph;
    Pool *pool;
    Files *files;
    Rescan *rescan;
    Selection *selection;
    Watching *watching; /* NULL in a single run */
    Wakeup *wakeup;     /* woken by each change */
} ChangesParts;

Changes *changes_new(const ChangesParts *parts);
void changes_free(Changes *changes);

typedef enum {
    BY_USER,
    BY_TESTS, /* or by a global setup */
} Author;

/* Returns whether one of the paths is the plan's file, which no program holds. */
gboolean changes_take(Changes *changes, const GPtrArray *paths, Author author);
void changes_take_everything(Changes *changes, Author author);

/* Takes paths that a test or a step is known to have written, and remembers them. */
void changes_take_writes(Changes *changes, const GPtrArray *paths, Author author);

/* What has just been taken is no change to this program, where it is lenient. */
void changes_excuse(Program *program, const GPtrArray *paths);

/* Whether a kept runner has written it, as in a global setup. */
gboolean changes_runner_wrote(const Changes *changes, const char *path);

/* Whether that holds, or it is one of the paths above or lies beneath one. */
gboolean changes_test_wrote(const Changes *changes, const char *path);

/* Whether one of those is an entry of this folder. */
gboolean changes_test_wrote_in(const Changes *changes, const char *path);

/* The graph has been told of a loose change. */
void changes_note_loose(Changes *changes, Author author);

/* A job has ended whose record has a gap, so that its writes are not seen as its own. */
void changes_note_unseen_writes(Changes *changes);

/* No job runs, and the watcher has nothing more to tell. */
void changes_note_caught_up(Changes *changes);

/* Whether such writes may still be on their way. */
gboolean changes_expect_unseen_writes(const Changes *changes);

/* Grows with each change by the user. */
guint changes_count(const Changes *changes);

/* The file of settings that changed last, or NULL. "/" stands for any. */
const char *changes_last_setting(const Changes *changes);
void changes_forget_setting(Changes *changes);

typedef struct {
    TrackedFile *file;
    guint distance; /* in imports, from the change */
    Author author;  /* BY_TESTS only if all of its changes were */
} Suspect;

void changes_suspect(Changes *changes, const Suspect *suspect);
gboolean changes_have_suspects(const Changes *changes);

/* Calls check for each suspect that has a baseline, with its program loaded, and clears it. */
typedef void (*SuspectCheck)(const Suspect *suspect, gpointer data);
Wait changes_clear_suspects(Changes *changes, SuspectCheck check, gpointer data);
