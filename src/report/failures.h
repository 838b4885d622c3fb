/* Failures as text reporters print them. */
#pragma once

#include "report/text_buffer.h"

/* The tests and errors in the scope whose current result is a failure, in the tree's order. The
 * caller frees the array of Node. */
GPtrArray *failures_in_scope(const Tree *tree);

/* The failure's number and titles as in Mocha, then for each of its errors the message, diff,
 * place, code frame and the user's own stack frames. */
void failures_print(TextBuffer *buffer, const Node *node, guint number);

/* One line: the place and the full title. */
void failures_print_brief(TextBuffer *buffer, const Node *node);

/* One line for each failed attempt of a test that passed in the end. */
void failures_print_attempts(TextBuffer *buffer, const Node *node, int indent);

/* Its name and message. The caller frees it. */
char *failure_headline(const Failure *failure);
