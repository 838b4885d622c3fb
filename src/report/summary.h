/* The closing lines of every text reporter. */
#pragma once

#include "report/text_buffer.h"

/* The counts, all that a green could hide, and the verdict's note. Then, unless run is NULL, the
 * time by phase and what the cache did. */
void summary_print(TextBuffer *buffer, const Verdict *verdict, const RunEnd *run);

/* Just the first of those lines. */
void summary_print_counts(TextBuffer *buffer, const Verdict *verdict);
