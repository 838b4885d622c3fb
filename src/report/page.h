/* Text on its way to one output. Whatever goes through page_add is made plain first, so a title or
 * a message cannot move the cursor or change the colour. */
#pragma once

#include "event/event.h"
#include "report/options.h"
#include "tree/tree.h"

typedef struct {
    GString *text;
    gboolean color;
    const Tree *tree;
    const ReportOptions *options;
    gboolean is_terminal; /* and one whose cursor can be moved */
    int columns;
} Page;

/* Each is its SGR code. */
typedef enum {
    INK_PLAIN = 0,
    INK_BOLD = 1,
    INK_RED = 31,
    INK_GREEN = 32,
    INK_YELLOW = 33,
    INK_BLUE = 34,
    INK_MAGENTA = 35,
    INK_CYAN = 36,
    INK_FAINT = 90,
} Ink;

/* Newlines in the result become spaces. */
void page_add(Page *page, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same, and ends the line. */
void page_line(Page *page, Ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);
void page_end_line(Page *page);

/* Each line of text, after indent spaces. */
void page_block(Page *page, Ink ink, int indent, const char *text);

/* text, count times over. */
void page_repeat(Page *page, Ink ink, const char *text, int count);

/* text as XML or HTML, fit for content and for an attribute in double quotes. */
void page_markup(Page *page, const char *text);

typedef enum {
    SPEED_FAST,
    SPEED_MEDIUM, /* over half of --slow */
    SPEED_SLOW,
} Speed;

Speed page_speed(const Page *page, double duration_ms);

/* choice is 1 or 0, or -1 to go by FORCE_COLOR, NO_COLOR and the output. */
gboolean page_wants_color(int choice, gboolean is_terminal);

/* A page for stdout, or for a file. The caller frees its text. */
Page page_for_stdout(const Tree *tree, const ReportOptions *options);
Page page_for_file(const Tree *tree, const ReportOptions *options);

/* The width of the terminal at fd, or 0 when it is none or cannot move its cursor. */
int terminal_columns(int fd);
