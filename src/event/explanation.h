/* What perch has found out about a failure. It is a JSON object, as "The control socket" in
 * docs/dev/protocol.md describes it, and this lays it out for the screen and for a shell. */
#pragma once

#include "base/json.h"

typedef enum {
    SECTION_FINDING = 1 << 0, /* with the edits if they are guilty, and the notes */
    SECTION_VALUES = 1 << 1,
    SECTION_CHANGES = 1 << 2, /* the edits if they are not */
} Section;

typedef enum {
    LINE_FINDING,
    LINE_HEADING,
    LINE_PLACE,
    LINE_REMOVED,
    LINE_ADDED,
    LINE_TEXT,
    LINE_REMARK,
} LineKind;

typedef void (*LineFunc)(LineKind kind, const char *text, gpointer data);

/* Calls write with each line of those sections. Paths are shown from cwd. explanation may be NULL.
 */
void explanation_lay_out(const cJSON *explanation, Section sections, const char *cwd,
                         LineFunc write, gpointer data);

/* All sections. The caller frees it. */
char *explanation_text(const cJSON *explanation, const char *cwd);
