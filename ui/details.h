/* The pane that tells all about one node. */
#pragma once

#include "ui/flow.h"
#include "ui/view.h"

typedef struct {
    Pane pane;
    TestId node; /* last drawn, so that another starts from the top */
} Details;

/* node may be NULL. */
void details_draw(Details *details, const Screen *screen, const Node *node, Rect frame,
                  gboolean focused);

/* The same pane with a text, for when there is no node. */
void details_draw_note(Details *details, const Theme *theme, const char *note, Rect frame,
                       gboolean focused);

/* Writes a Failure's diff, with the part of a line that changed picked out. */
void diff_write(Flow *flow, const char *diff);

/* "file", "suite", "test" and so on. */
const char *node_kind_name(const Node *node);
