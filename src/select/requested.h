/* Which tests a Request means, as the tree and its scope stand now. */
#pragma once

#include "schedule/request.h"
#include "tree/tree.h"

gboolean request_takes_test(const Request *request, const Tree *tree, const Node *test);

/* Whether it means every test of the file, those that are not known yet included. */
gboolean request_takes_file(const Request *request, const Tree *tree, const Node *file);

/* Whether it would run anything in the file. */
gboolean request_applies(const Request *request, const Tree *tree, const Node *file);
