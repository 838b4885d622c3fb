/* Draws one row of the screen from left to right. Any text is safe: it is cut to fit, and none of
 * its control sequences gets through. */
#pragma once

#include "tree/query.h"
#include "ui/cells.h"
#include "ui/theme.h"

typedef struct {
    int y, x, height, width;
} Rect;

gboolean rect_holds(Rect rect, int y, int x);

/* Each takes that part off *rect and returns it. */
Rect rect_cut_top(Rect *rect, int height);
Rect rect_cut_bottom(Rect *rect, int height);
Rect rect_cut_left(Rect *rect, int width);

/* Narrower by margin at each side. */
Rect rect_inset(Rect rect, int margin);

/* In the middle of rect, and no larger. */
Rect rect_centre(Rect rect, int height, int width);

typedef struct {
    const Theme *theme;
    int y, x, end;         /* end is one past the last column */
    gboolean selected;     /* draws over the selection's style */
    gboolean coloured;     /* redraws the text's own colours */
    int skip;              /* columns of text to pass over first */
    const Query *matching; /* highlights its terms; may be NULL */
} Pen;

/* At the start of a row of area. */
Pen pen_at(const Theme *theme, Rect area, int row);

int pen_room(const Pen *pen);

/* The columns that text would take, counted only a little further than there is room. */
int pen_measure(const Pen *pen, const char *text);

/* Text that does not fit ends in an ellipsis. */
void pen_write(Pen *pen, Role role, const char *text);
void pen_print(Pen *pen, Role role, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Text that does not fit loses its start instead, as suits a path. */
void pen_write_tail(Pen *pen, Role role, const char *text);

void pen_write_centred(Pen *pen, Role role, const char *text);

/* Writes at the right end, and keeps later text a column away from it. */
void pen_write_right(Pen *pen, Role role, const char *text);

void pen_glyph(Pen *pen, Role role, Glyph glyph);
void pen_repeat(Pen *pen, Role role, Glyph glyph, int count);
void pen_space(Pen *pen, int count);

/* Blanks the rest of the row without moving. */
void pen_fill(const Pen *pen);

/* Draws one cell, which must fit. */
void pen_cell(Pen *pen, Style style, const Cell *cell);
