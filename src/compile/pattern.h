/* Regular expressions over source text, which need not be valid UTF-8. */
#pragma once

#include <glib.h>

/* pattern is a string literal, in which ^ and $ match at each line. It is compiled on first use and
 * kept. */
gboolean pattern_finds(const char *pattern, const char *text);

/* The first match, to step through with g_match_info_next. The caller frees it. */
GMatchInfo *pattern_match(const char *pattern, const char *text);

/* NOLINTBEGIN(bugprone-macro-parentheses): match is a declarator */
#define PATTERN_EACH(match, pattern, text)                                                        \
    for (g_autoptr(GMatchInfo) match = pattern_match(pattern, text); g_match_info_matches(match); \
         g_match_info_next(match, NULL))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Where name stands in text as a whole identifier, or NULL. */
const char *pattern_find_word(const char *text, const char *name);
