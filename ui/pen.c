#include "ui/pen.h"

#include <string.h>

#include "ui/terminal.h"

gboolean rect_holds(Rect rect, int y, int x)
{
    return y >= rect.y && y < rect.y + rect.height && x >= rect.x && x < rect.x + rect.width;
}

Rect rect_cut_top(Rect *rect, int height)
{
    Rect part = {rect->y, rect->x, MIN(height, rect->height), rect->width};
    rect->y += part.height;
    rect->height -= part.height;
    return part;
}

Rect rect_cut_bottom(Rect *rect, int height)
{
    height = MIN(height, rect->height);
    rect->height -= height;
    return (Rect){rect->y + rect->height, rect->x, height, rect->width};
}

Rect rect_cut_left(Rect *rect, int width)
{
    Rect part = {rect->y, rect->x, rect->height, MIN(width, rect->width)};
    rect->x += part.width;
    rect->width -= part.width;
    return part;
}

Rect rect_inset(Rect rect, int margin)
{
    return (Rect){rect.y, rect.x + margin, rect.height, MAX(rect.width - 2 * margin, 0)};
}

Rect rect_centre(Rect rect, int height, int width)
{
    height = MIN(height, rect.height);
    width = MIN(width, rect.width);
    return (Rect){rect.y + (rect.height - height) / 2, rect.x + (rect.width - width) / 2, height,
                  width};
}

Pen pen_at(const Theme *theme, Rect area, int row)
{
    return (Pen){theme, area.y + row, area.x, area.x + area.width};
}

int pen_room(const Pen *pen)
{
    return MAX(pen->end - pen->x, 0);
}

int pen_measure(const Pen *pen, const char *text)
{
    return cells_width(cells_of(text, -1, pen->theme->unicode), pen_room(pen));
}

static Style final_style(const Pen *pen, Style style)
{
    const Style *styles = pen->theme->styles;
    if (!pen->selected)
        return style_over(styles[ROLE_TEXT], style);
    /* A selection that sets the text's colour does so because others cannot be read on it. */
    Style selection = styles[ROLE_SELECTION];
    if (selection.fg || (selection.attributes & STYLE_REVERSE))
        style = (Style){.attributes = style.attributes & STYLE_UNDERLINE};
    return style_over(style_over(styles[ROLE_TEXT], style), selection);
}

void pen_cell(Pen *pen, Style style, const Cell *cell)
{
    terminal_put(pen->y, pen->x, final_style(pen, style), cell);
    pen->x += cell->width;
}

void pen_repeat(Pen *pen, Role role, Glyph glyph, int count)
{
    Cell cell = {{(wchar_t)g_utf8_get_char(pen->theme->glyphs[glyph])}, 1};
    for (; count > 0 && pen->x < pen->end; count--)
        pen_cell(pen, pen->theme->styles[role], &cell);
}

void pen_glyph(Pen *pen, Role role, Glyph glyph)
{
    pen_repeat(pen, role, glyph, 1);
}

void pen_space(Pen *pen, int count)
{
    Cell blank = {{' '}, MIN(count, pen_room(pen))};
    if (blank.width > 0)
        pen_cell(pen, (Style){0}, &blank);
}

void pen_fill(const Pen *pen)
{
    Pen rest = *pen;
    pen_space(&rest, pen_room(pen));
}

/* The next match that ends after the place being drawn. */
typedef struct {
    const char *start;
    gsize length;
} Highlight;

static gboolean is_highlighted(const Pen *pen, Highlight *match, const char *at)
{
    while (match->start && at >= match->start + match->length)
        match->start = query_find(pen->matching, match->start + match->length, &match->length);
    return match->start && at >= match->start;
}

void pen_write(Pen *pen, Role role, const char *text)
{
    const Style *styles = pen->theme->styles;
    Cells cells = cells_of(text, -1, pen->theme->unicode);
    Highlight match = {pen->matching ? text : NULL};
    for (Cell cell; pen->x < pen->end && cells_next(&cells, &cell);) {
        if (pen->skip > 0) {
            pen->skip -= cell.width;
            continue;
        }
        int after = pen->end - pen->x - cell.width;
        if (after < 0 || (after == 0 && cells_width(cells, 0) > 0)) {
            pen_glyph(pen, role, GLYPH_ELLIPSIS);
            pen_space(pen, pen_room(pen));
            return;
        }
        Style style = styles[role];
        if (is_highlighted(pen, &match, cells.at - 1))
            style = styles[ROLE_MATCH];
        else if (pen->coloured && pen->theme->coloured)
            style = style_over(style, cells.style);
        pen_cell(pen, style, &cell);
    }
}

void pen_print(Pen *pen, Role role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    pen_write(pen, role, text);
}

void pen_write_tail(Pen *pen, Role role, const char *text)
{
    Cells cells = cells_of(text, -1, pen->theme->unicode);
    int excess = cells_width(cells, G_MAXINT / 2) - pen_room(pen);
    if (excess > 0) {
        pen_glyph(pen, role, GLYPH_ELLIPSIS);
        for (Cell cell; excess >= 0 && cells_next(&cells, &cell);)
            excess -= cell.width;
    }
    pen_write(pen, role, cells.at);
}

void pen_write_centred(Pen *pen, Role role, const char *text)
{
    pen->x += MAX(pen_room(pen) - pen_measure(pen, text), 0) / 2;
    pen_write(pen, role, text);
}

void pen_write_right(Pen *pen, Role role, const char *text)
{
    Pen right = *pen;
    right.x = MAX(pen->end - pen_measure(pen, text), pen->x);
    right.matching = NULL;
    pen->end = right.x - 1;
    pen_write(&right, role, text);
}
