#include "ui/pane.h"

enum {
    WHEEL_ROWS = 3
};

void pane_open(Pane *pane, const Theme *theme, Rect frame, const char *title, gboolean focused)
{
    Role role = focused ? ROLE_FOCUS : ROLE_BORDER;
    pane->frame = frame;
    pane->area = (Rect){frame.y + 1, frame.x + 1, MAX(frame.height - 2, 0), frame.width - 2};
    if (frame.height < 2)
        return;

    Pen pen = pen_at(theme, frame, 0);
    pen_glyph(&pen, role, GLYPH_TOP_LEFT);
    pen_glyph(&pen, role, GLYPH_HORIZONTAL);
    pen.end--;
    pen_print(&pen, focused ? ROLE_HEADING : ROLE_MUTED, " %s ", title);
    pen_repeat(&pen, role, GLYPH_HORIZONTAL, pen_room(&pen));
    pen.end++;
    pen_glyph(&pen, role, GLYPH_TOP_RIGHT);

    for (int row = 1; row < frame.height - 1; row++) {
        pen = pen_at(theme, frame, row);
        pen_glyph(&pen, role, GLYPH_VERTICAL);
        pen_space(&pen, frame.width - 2);
        pen_glyph(&pen, role, GLYPH_VERTICAL);
    }

    pen = pen_at(theme, frame, frame.height - 1);
    pen_glyph(&pen, role, GLYPH_BOTTOM_LEFT);
    pen_repeat(&pen, role, GLYPH_HORIZONTAL, frame.width - 2);
    pen_glyph(&pen, role, GLYPH_BOTTOM_RIGHT);
}

static void draw_thumb(const Pane *pane, const Theme *theme)
{
    int height = pane->area.height;
    int size = MAX(height * height / pane->count, 1);
    int start = (int)((gint64)(height - size) * pane->top / (pane->count - height));
    Rect edge = {pane->area.y, pane->frame.x + pane->frame.width - 1, height, 1};
    for (int row = start; row < MIN(start + size, height); row++) {
        Pen pen = pen_at(theme, edge, row);
        pen_glyph(&pen, ROLE_ACCENT, GLYPH_THUMB);
    }
}

void pane_close(const Pane *pane, const Theme *theme, const char *note)
{
    if (pane->area.height == 0)
        return;
    if (pane->count > pane->area.height)
        draw_thumb(pane, theme);
    if (note) {
        g_autofree char *padded = g_strconcat(" ", note, " ", NULL);
        Pen pen = pen_at(theme, rect_inset(pane->frame, 2), pane->frame.height - 1);
        pen_write_right(&pen, ROLE_MUTED, padded);
    }
}

void pane_scroll_to(Pane *pane, int top)
{
    pane->top = MAX(MIN(top, pane->count - pane->area.height), 0);
}

void pane_show_cursor(Pane *pane)
{
    pane->cursor = MAX(MIN(pane->cursor, pane->count - 1), 0);
    pane_scroll_to(pane, MIN(MAX(pane->top, pane->cursor - pane->area.height + 1), pane->cursor));
}

static int distance(const Pane *pane, Motion motion)
{
    int page = MAX(pane->area.height, 2);
    const int sizes[] = {1, page / 2, page - 1, pane->count, WHEEL_ROWS};
    return motion % 2 ? sizes[motion / 2] : -sizes[motion / 2];
}

void pane_scroll(Pane *pane, Motion motion)
{
    pane_scroll_to(pane, pane->top + distance(pane, motion));
}

void pane_move_cursor(Pane *pane, Motion motion)
{
    if (motion != MOTION_UP && motion != MOTION_DOWN)
        pane_scroll(pane, motion);
    if (motion == MOTION_WHEEL_UP || motion == MOTION_WHEEL_DOWN)
        pane->cursor = MAX(MIN(pane->cursor, pane_end(pane) - 1), pane->top);
    else
        pane->cursor += distance(pane, motion);
    pane_show_cursor(pane);
}

gboolean pane_is_at_end(const Pane *pane)
{
    return pane_end(pane) == pane->count;
}

int pane_end(const Pane *pane)
{
    return MIN(pane->top + pane->area.height, pane->count);
}

int pane_row_at(const Pane *pane, int y, int x)
{
    int row = pane->top + y - pane->area.y;
    return rect_holds(pane->area, y, x) && row < pane->count ? row : -1;
}

Pen pane_row_pen(const Pane *pane, const Theme *theme, int row, gboolean focused)
{
    Pen pen = pen_at(theme, pane->area, row - pane->top);
    if (row == pane->cursor)
        pen_glyph(&pen, ROLE_ACCENT, GLYPH_CURSOR);
    else
        pen_space(&pen, 1);
    pen.selected = focused && row == pane->cursor;
    if (pen.selected)
        pen_fill(&pen);
    pen.end--;
    return pen;
}

void pane_placeholder(const Pane *pane, const Theme *theme, const char *text)
{
    if (pane->area.height == 0)
        return;
    Pen pen = pen_at(theme, pane->area, (pane->area.height - 1) / 2);
    pen_write_centred(&pen, ROLE_MUTED, text);
}
