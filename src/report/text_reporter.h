/* What the reporters for people share: results file by file in Mocha's order, then Mocha's counts,
 * the numbered failures and the closing lines. A style gives the look. */
#pragma once

#include "report/text_buffer.h"

typedef struct TextReporter TextReporter;

/* A test or an error, as it is listed. */
typedef struct {
    const Node *node;
    int indent;
    guint index;  /* among the run's entries, from 0 */
    guint number; /* of a failure, from 1 */
} ListedResult;

/* How far a run has come. */
typedef struct {
    Tally tally;
    guint results;
    double done; /* from 0 to 1 */
    gboolean is_red;
} Score;

/* Whole lines. A terminal shows them again and again during a run, and any output once at its end.
 */
typedef void (*PictureFunc)(TextBuffer *buffer, const Score *score);

typedef struct {
    void (*result)(TextBuffer *buffer, const ListedResult *entry); /* may be NULL */
    PictureFunc picture;                                           /* may be NULL */
    gboolean is_nested;   /* suites have lines of their own */
    gboolean is_one_line; /* result does not end its line */
    gboolean has_remarks; /* result calls text_reporter_print_remarks */
    gboolean clears;      /* a terminal, before each run */
} TextStyle;

TextReporter *text_reporter_new(const TextStyle *style);
void text_reporter_free(TextReporter *text_reporter);

void text_reporter_handle(TextReporter *text_reporter, TextBuffer *buffer, const Event *event);

/* All that follows the results. run is NULL when there has been none since the last call. */
void text_reporter_close(TextReporter *text_reporter, TextBuffer *buffer, const Verdict *verdict,
                         const RunEnd *run);

/* Ends the line of a pass, saying whether it was reused or flaky, and lists its failed attempts. */
void text_reporter_print_remarks(TextBuffer *buffer, const Node *node, int indent);
