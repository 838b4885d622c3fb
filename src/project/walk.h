/* Finding the files that match a glob, and the rules on which folders that enters. */
#pragma once

#include "base/glob.h"
#include "git/repo.h"

typedef struct {
    Git *git;                /* NULL to take nothing as ignored by git */
    const GPtrArray *ignore; /* Glob: covers files and folders to leave out */
    GHashTable *closed;      /* the set of further folders to stay out of; may be NULL */
    GHashTable *named;       /* gains each folder entered by its name; may be NULL */
    GHashTable *unreadable;  /* gains each folder that could not be listed; may be NULL */
    GHashTable *left_out;    /* gains each match that git tracks in a skipped folder; may be NULL */
    gboolean is_runners;     /* a runner's own rules apply, which skip no such folder */
    gboolean enters_output;  /* folders named like build output are searched too */
} WalkRules;

typedef void (*WalkFunc)(const char *path, gpointer data);

/* Calls found for each file, in no order. It starts at the glob's prefix and never enters
 * node_modules or .git. In perch's own search, build output, git-ignored folders and links to
 * folders are entered only where the glob names them, so git is asked only about folders that a
 * wildcard leads into. */
void walk_glob(const Glob *glob, const WalkRules *rules, WalkFunc found, gpointer data);

/* Whether walk_glob would find path, were it a file. */
gboolean walk_would_find(const Glob *glob, const WalkRules *rules, const char *path);
