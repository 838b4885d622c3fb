/* The functions of one module that V8 told of in one run: those that ran, and those directly within
 * them that did not. Many runs give the same list, so it is kept as an interned text. */
#pragma once

#include "base/json.h"
#include "compile/source_map.h"

typedef struct {
    Position start;
    guint last_line;
    gboolean has_run;
    const char *name; /* interned; may be empty */
} Function;

typedef Position (*LocateFunc)(const char *path, Position emitted, gpointer data);

/* From a module of the `functions` message. The caller releases it. */
GRefString *functions_from_message(const cJSON *module, LocateFunc locate, gpointer data);

/* Function. The caller frees them. */
GArray *functions_list(const char *text);

/* The innermost one around a place, or NULL. With `named`, only those count that have a name. */
const Function *functions_find(const GArray *functions, Position place, gboolean named);
