#include "ui/coverage_source.h"

#include "base/text.h"

#include <glib/gstdio.h>
#include <string.h>

enum {
    MOST_BYTES = 4 << 20,
    HITS_WIDTH = 5,
    CONTEXT_LINES = 3, /* above a gap that is jumped to */
    MOST_COLUMNS = 4000,
};

typedef struct {
    const char *text;
    double hits;     /* of its most run statement; below 0 when none starts on it */
    gboolean begins; /* something that did not run starts on it */
    gboolean no_else;
    gboolean is_changed; /* since HEAD */
} Line;

static Line *line_at(const CoverageSource *source, int index)
{
    return &g_array_index(source->lines, Line, index);
}

static void split_lines(CoverageSource *source)
{
    char *rest = source->text + text_mark_length(source->text);
    while (*rest) {
        const Line line = {rest, -1};
        g_array_append_val(source->lines, line);
        char *end = rest + strcspn(rest, "\r\n");
        rest = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
    }
}

static void read_source(CoverageSource *source)
{
    GStatBuf info;
    g_autofree char *bytes = NULL;
    gsize length = 0;
    source->problem = "The file cannot be read.";
    if (g_stat(source->file->path, &info) != 0 || !S_ISREG(info.st_mode))
        return;
    if (info.st_size > MOST_BYTES) {
        source->problem = "The file is over 4 MiB, which is too large to show.";
    } else if (g_file_get_contents(source->file->path, &bytes, &length, NULL)) {
        source->problem = "The file is empty.";
        source->text = g_utf8_make_valid(bytes, (gssize)length);
        split_lines(source);
    }
}

static void mark_lines(CoverageSource *source)
{
    const FileCoverage *file = source->file;
    for (guint i = 0; i < file->spots->len; i++) {
        const Spot *spot = &g_array_index(file->spots, Spot, i);
        gboolean is_unwritten = spot->span.line == 0;
        guint number = is_unwritten ? spot->owner.line : spot->span.line;
        if (number > source->lines->len)
            continue;
        Line *line = line_at(source, (int)number - 1);
        if (spot->kind == MEASURE_STATEMENTS)
            line->hits = MAX(line->hits, file->hits[i]);
        line->begins |= file->hits[i] == 0;
        line->no_else |= file->hits[i] == 0 && is_unwritten;
    }
}

void coverage_source_clear(CoverageSource *source)
{
    g_clear_pointer(&source->file, file_coverage_unref);
    g_clear_pointer(&source->text, g_free);
    g_clear_pointer(&source->lines, g_array_unref);
    source->pane.count = 0;
}

/* Returns the index of the line to open at, or -1. */
static int mark_changes(const CoverageSource *source, const GArray *changed)
{
    int first = -1;
    for (guint i = 0; changed && i < changed->len; i++) {
        int index = (int)g_array_index(changed, guint, i) - 1;
        if (index >= (int)source->lines->len)
            break;
        line_at(source, index)->is_changed = TRUE;
        if (first < 0 || (line_at(source, index)->begins && !line_at(source, first)->begins))
            first = index;
    }
    return first;
}

void coverage_source_show(CoverageSource *source, const FileCoverage *file, const GArray *changed)
{
    if (source->file == file)
        return;
    gboolean is_other = !file || !source->file || strcmp(file->path, source->file->path) != 0;
    coverage_source_clear(source);
    if (!file)
        return;
    source->file = file_coverage_ref(file);
    source->lines = g_array_new(FALSE, FALSE, sizeof(Line));
    read_source(source);
    mark_lines(source);
    source->pane.count = (int)source->lines->len;
    int first = mark_changes(source, changed);
    if (!is_other)
        return;
    source->pan = 0;
    source->pane.top = MAX(first - CONTEXT_LINES, 0);
    source->pane.cursor = first;
    if (first < 0 && !coverage_source_step(source, 1))
        source->pane.cursor = 0;
}

/* A gap is a row of lines on which something that did not run starts. */
static gboolean starts_gap(const CoverageSource *source, int index)
{
    return line_at(source, index)->begins && (index == 0 || !line_at(source, index - 1)->begins);
}

gboolean coverage_source_step(CoverageSource *source, int step)
{
    Pane *pane = &source->pane;
    for (int distance = 1; distance <= pane->count; distance++) {
        int index = (pane->cursor + step * distance + 2 * pane->count) % pane->count;
        if (!starts_gap(source, index))
            continue;
        pane->cursor = index;
        if (index < pane->top || index >= pane->top + pane->area.height - CONTEXT_LINES)
            pane->top = MAX(index - CONTEXT_LINES, 0);
        return TRUE;
    }
    return FALSE;
}

/* Sets the role of each UTF-16 unit of a line. What did not run outranks a branch not taken. */
static void paint(const FileCoverage *file, guint number, Role *roles, guint width)
{
    for (guint column = 0; column < width; column++)
        roles[column] = ROLE_TEXT;
    for (guint i = 0; i < file->spots->len; i++) {
        const Spot *spot = &g_array_index(file->spots, Spot, i);
        gboolean is_branch = spot->kind == MEASURE_BRANCHES;
        Span span = spot->kind == MEASURE_FUNCTIONS ? spot->owner : spot->span;
        if (file->hits[i] > 0 || number < span.line || number > span.end_line ||
            (is_branch && strcmp(spot->name, "if") == 0))
            continue;
        guint end = number == span.end_line ? MIN(span.end_column, width) : width;
        for (guint column = number == span.line ? span.column : 0; column < end; column++)
            roles[column] = is_branch ? ROLE_WARNING : ROLE_FAILED;
    }
}

static void draw_code(const CoverageSource *source, Pen *pen, int index)
{
    const char *text = line_at(source, index)->text;
    guint width = (guint)strnlen(text, MOST_COLUMNS), column = 0;
    g_autofree Role *roles = g_new(Role, width + 1);
    paint(source->file, (guint)index + 1, roles, width);
    pen->skip = source->pan;
    while (*text && column < width) {
        const char *start = text;
        Role role = roles[column];
        for (; *text && column < width && roles[column] == role; text = g_utf8_next_char(text))
            column += g_utf8_get_char(text) > 0xFFFF ? 2 : 1;
        g_autofree char *part = g_strndup(start, (gsize)(text - start));
        pen_write(pen, role, part);
    }
}

static char *hits_text(double hits)
{
    if (hits <= 0)
        return g_strdup("");
    if (hits < 1e4)
        return g_strdup_printf("%.0fx", hits);
    return hits < 1e7 ? g_strdup_printf("%.0fk", hits / 1e3 - 0.499) : g_strdup("10M+");
}

static void draw_line(const CoverageSource *source, Pen pen, int index, int digits)
{
    const Line *line = line_at(source, index);
    g_autofree char *hits = hits_text(line->hits);
    pen_print(&pen, line->is_changed ? ROLE_ACCENT : ROLE_MUTED, "%*d%c", digits, index + 1,
              line->is_changed ? '+' : ' ');
    pen_print(&pen, ROLE_PASSED, "%*s ", HITS_WIDTH, hits);
    if (line->hits == 0)
        pen_glyph(&pen, ROLE_FAILED, GLYPH_FAILED);
    else if (line->begins)
        pen_glyph(&pen, ROLE_WARNING, GLYPH_SKIPPED);
    else
        pen_space(&pen, 1);
    pen_space(&pen, 1);
    draw_code(source, &pen, index);
    pen.skip = 0;
    if (line->no_else && line->hits > 0)
        pen_write(&pen, ROLE_WARNING, "  (always true)");
}

static char *describe_gaps(const FileCoverage *file)
{
    const Ratio *ratios = file->ratios;
    return g_strdup_printf("lines %u/%u, branches %u/%u, functions %u/%u",
                           ratios[MEASURE_LINES].covered, ratios[MEASURE_LINES].total,
                           ratios[MEASURE_BRANCHES].covered, ratios[MEASURE_BRANCHES].total,
                           ratios[MEASURE_FUNCTIONS].covered, ratios[MEASURE_FUNCTIONS].total);
}

void coverage_source_draw(CoverageSource *source, const Theme *theme, Rect frame, const char *title,
                          gboolean focused)
{
    Pane *pane = &source->pane;
    pane_open(pane, theme, frame, title, focused);
    pane_show_cursor(pane);
    int digits = g_snprintf(NULL, 0, "%d", pane->count);
    for (int i = pane->top; i < pane_end(pane); i++)
        draw_line(source, pane_row_pen(pane, theme, i, focused), i, digits);
    if (pane->count == 0)
        pane_placeholder(pane, theme, source->problem);
    g_autofree char *note = describe_gaps(source->file);
    pane_close(pane, theme, note);
}
