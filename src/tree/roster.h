/* One run's list of what a file holds. It matches declared titles to the nodes of earlier runs,
 * which keep their ids and results, and at the end removes the nodes that have gone. */
#pragma once

#include "tree/tree.h"

typedef struct Roster Roster;

/* Starts the file's next epoch. The file must outlive the roster, and lose no node meanwhile. */
Roster *roster_new(Tree *tree, Node *file);
void roster_free(Roster *roster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roster, roster_free)

/* Returns the next child of parent, which is the file or a node from this roster. */
Node *roster_declare(Roster *roster, Node *parent, NodeKind kind, const char *title);

/* All beneath a test counts as declared: an earlier job of the same run has found it. */
void roster_keep(Roster *roster, Node *test);

/* The run read the whole file. Subtests are known only by running their parent, so those of a test
 * that has no result from run stay. */
void roster_complete(Roster *roster, guint run);

/* The file did not load. Its earlier tests are left out, but kept for when it is mended. */
void roster_fail(Roster *roster);
