/* Knows which functions each test file ran, and so how likely it is to notice what has been edited
 * since. All of it is a guess, which may change an order but never a result. */
#pragma once

#include "git/repo.h"
#include "impact/functions.h"
#include "impact/usage.h"
#include "resolve/disk.h"

typedef struct Impact Impact;

Impact *impact_new(const char *root, const char *cache_dir, Disk *disk, Git *git);
void impact_free(Impact *impact);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Impact, impact_free)

/* Puts the file's present text into the cache, unless git ignores it. */
void impact_keep_text(Impact *impact, Entry *entry);

/* From a `functions` message about the files as they are now. */
Usage *impact_read_message(Impact *impact, const cJSON *message, LocateFunc locate, gpointer data);

/* Takes usage, as the test file's from now on. */
void impact_keep(Impact *impact, TestKey test, Usage *usage);

/* NULL if none is on record. Borrowed until the next impact_keep. */
const Usage *impact_usage(Impact *impact, TestKey test);

typedef enum {
    ODDS_MISSES, /* it ran none of the edited functions, and nothing else was edited */
    ODDS_UNKNOWN,
    ODDS_NAMES, /* its text names an edited declaration */
    ODDS_RUNS,  /* it ran an edited function */
    ODDS_HOLDS, /* its text holds a literal or a name that the edit took away */
} Odds;

typedef struct {
    Odds odds;
    const char *path; /* of the edited module, or NULL. Borrowed like a usage */
    const char *word; /* the function, name or literal; interned, and may be empty */
} Guess;

Guess impact_guess(Impact *impact, TestKey test);

/* Whether it ran the function around a line of the module as it is now, or with line 0 any of its
 * functions. The odds are ODDS_RUNS, ODDS_MISSES or, outside any function, ODDS_UNKNOWN. */
Guess impact_guess_line(Impact *impact, TestKey test, const char *path, guint line);

/* Merges a module's Function into those that other test files have told of. Returns FALSE if the
 * module has been edited since. */
gboolean impact_add_functions(Impact *impact, const ModuleUse *use, GArray *functions);

/* Lets go of the edits that have been worked out. */
void impact_rest(Impact *impact);
