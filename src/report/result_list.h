/* The scope's current results as one flat list, for the formats that are written whole. */
#pragma once

#include "report/text_buffer.h"

/* A suite, or a result. Where the verdict is not green and the failures do not explain why, the
 * last row is a failure with no node, so that no format can look green. */
typedef struct {
    const Node *node;     /* may be NULL */
    const Result *result; /* NULL for a suite */
    guint depth;          /* how many suites are around it */
    const char *title;
    char *suite;      /* the full title of what holds it; may be empty */
    char *full_title; /* both, joined by a space */
    const char *path; /* of its test file; may be empty */
} ResultRow;

typedef struct {
    GPtrArray *rows; /* ResultRow, in Mocha's order. A test is followed by its subtests */
    guint suites, passed, failed, pending;
    guint errors;   /* of failed, the rows that are no test */
    guint left_out; /* tests that a filter, a `.only` or the scope ruled out */
    double duration_ms;
    const Verdict *outcome;
    guint fixed, broke; /* by the last run */
    Result verdict;     /* of the row with no node */
} ResultList;

/* It borrows from the tree, so free it before the loop runs again. */
ResultList *result_list_new(const Tree *tree, const Verdict *verdict, const RunEnd *run);
void result_list_free(ResultList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ResultList, result_list_free)

/* A node's titles joined, after its file's name if it is an error of the whole file. The caller
 * frees it. */
char *result_list_title(const Node *node, const char *separator);

gboolean row_is_test(const ResultRow *row);
gboolean row_has_failed(const ResultRow *row);
gboolean row_has_passed(const ResultRow *row);

/* The failures of all attempts. A pass that has any is flaky. */
guint row_failure_count(const ResultRow *row);
const Failure *row_failure(const ResultRow *row, guint index);

/* The file is borrowed, and NULL for the row with no node. */
Place row_place(const ResultRow *row, const Failure *failure);

/* The caller frees each of these. They have no control characters but newlines and tabs. */
char *row_messages(const ResultRow *row); /* of all its failures */
char *row_stacks(const ResultRow *row);   /* the same; made up where there is none */
char *row_explain(const ResultRow *row, const Failure *failure); /* message, diff and stack */
