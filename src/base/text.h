/* Users' text: making it safe to show, and finding the name that they meant. */
#pragma once

#include <glib.h>

enum {
    TEXT_MARK_BYTES = 3
};

/* Valid UTF-8 with no escape sequence, and no control character but newline and tab. The caller
 * frees it. */
char *text_plain(const char *text);

/* The same on one line: newlines and tabs become spaces. */
char *text_line(const char *text);

/* The entry of the NULL-ended names that is most like word, or NULL when there are none. */
const char *text_nearest(const char *word, const char *const *names);

/* The length of the byte-order mark that text starts with, or 0. text is NUL-ended, or has at least
 * TEXT_MARK_BYTES. */
gsize text_mark_length(const char *text);

/* "s" unless count is 1. */
const char *text_plural(guint count);
