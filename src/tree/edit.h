/* Changing a tree. Every change keeps the tallies right, at a cost that grows only with depth. */
#pragma once

#include "tree/tree.h"

typedef struct {
    const char *path; /* absolute */
    const char *project, *runner;
    const char *package; /* the row to put it under; NULL for none */
    gboolean in_every_scope;
    guint step_rank; /* 0 unless it is a step, whose command is then the project */
} FileSpec;

/* Returns the file's node, in path order. A new one has no list of tests yet; one that is there
 * already keeps its tests. */
Node *tree_add_file(Tree *tree, const FileSpec *spec);

/* Frees node and all beneath it. A scope within it falls back to its parent. */
void tree_remove(Tree *tree, Node *node);

/* Removes the children of node that were not declared in its file's latest run. */
void tree_remove_undeclared(Tree *tree, Node *node);

void tree_set_left_out(Tree *tree, Node *test, LeftOut left_out);

/* Takes what result holds. It is current unless its file has been outdated since the run began. */
void node_set_result(Node *node, Result *result, guint run);

/* Notes that its result has come now, after all earlier ones. */
void tree_note_order(Tree *tree, Node *node);
void tree_set_shuffled(Tree *tree, gboolean is_shuffled);

/* Adds runs that have left its result as it was, though nothing had changed. */
void node_count_runs(Node *node, guint runs, guint failures);

/* Makes its result stale for good. */
void node_expire(Node *node);

void node_set_position(Node *node, guint line, guint column);
void node_set_run(Node *node, guint run);
void node_set_activity(Node *node, Activity activity);

/* Output past the limit loses its middle. text is valid UTF-8. */
void node_add_output(Node *node, const char *text);
void node_clear_output(Node *node);

/* A run has told all that the file holds, or that may no longer be so. */
void file_take_listing(Node *file);
void file_expire_listing(Node *file);

void step_set_standing(Node *step, Standing standing);
void file_set_only(Node *file, gboolean has_only);
void file_set_duration(Node *file, double duration_ms);
void file_set_phases(Node *file, double start_ms, double import_ms);
void file_set_cached(Node *file, gboolean cached);
void file_set_reason(Node *file, const char *reason);

/* It lasts until the next reason. */
void file_set_lead(Node *file, const char *lead);

/* Makes all of the file's results stale, because an input changed. */
void file_outdate(Node *file);

/* The change was undone before the file ran again, so what was current is so again. */
void file_restore(Node *file);

/* Makes all of the file's results stale for good. */
void file_expire(Node *file);

/* Forgets every result in the file. */
void file_clear_results(Tree *tree, Node *file);
