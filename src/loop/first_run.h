/* Which files run first: all, none, or those that --changed, --related or --failed lead to. */
#pragma once

#include "event/publisher.h"
#include "loop/files.h"
#include "loop/turn.h"

typedef struct FirstRun FirstRun;

/* It may ask git, so it is for a thread. */
FirstRun *first_run_new(const Config *config, Git *git, gboolean watching, GError **error);
void first_run_free(FirstRun *first);

/* Holds the files that are not chosen or, in a single run, removes them. Call it until it has
 * nothing to wait for. Then *is_unaffected says that a single run has no file left, since the
 * changes touch none. */
Wait first_run_choose(FirstRun *first, const Scan *scan, Files *files, Tree *tree, Graph *graph,
                      Publisher *publisher, gboolean *is_unaffected);

/* Those that changed or were named. Borrowed. */
char *const *first_run_paths(const FirstRun *first);
