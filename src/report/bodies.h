/* The source of tests' functions, for the formats that quote it. */
#pragma once

#include "report/result_list.h"

/* Remembers the last file read. Starts as {0}. */
typedef struct {
    const char *path;
    char *source;
} Bodies;

void bodies_clear(Bodies *bodies);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bodies, bodies_clear)

/* The body of the function in the call that declares row's test, as plain text without its braces
 * and indentation. Empty when there is none, or the file is gone. The caller frees it. */
char *bodies_find(Bodies *bodies, const ResultRow *row);
