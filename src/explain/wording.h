/* Puts a diagnosis into the sentences of an explanation. */
#pragma once

#include "explain/diagnosis.h"
#include "explain/edits.h"
#include "tree/tree.h"

typedef struct {
    const Tree *tree;
    const Node *test;
    const GArray *others; /* TestId. That of a file stands for its loading */
    const Edits *edits;
    gboolean has_passed;       /* the edits are since then, and not since HEAD */
    gboolean starts_processes; /* which read the disk */
    const char *flags;         /* that a command needs to show the same, each after a space */
    const char *stop;          /* a sentence on why it has ended early, or NULL */
} Subject;

/* The form is in event/explanation.h. Without a diagnosis it has just the edits. */
cJSON *wording_explain(const Subject *subject, const Diagnosis *diagnosis);
