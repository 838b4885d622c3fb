/* What a TypeScript file declares, as far as a quick look at its text can tell. It only decides
 * which compiler is used, so a name too many costs time and nothing else. */
#pragma once

#include <glib.h>

typedef enum {
    DECLARED_TYPE = 1 << 0,
    DECLARED_VALUE = 1 << 1,
    DECLARED_CONST_ENUM = 1 << 2,
    DECLARED_AMBIENT_ENUM = 1 << 3, /* a const enum of which nothing exists at run time */
} NameKinds;

/* Each name at the top level, to its NameKinds bits. The caller unrefs it. */
GHashTable *declarations_scan(const char *path, const char *text);

/* The same for const enums alone, at a small part of the cost. */
GHashTable *declarations_scan_enums(const char *path, const char *text);

/* Whether it has `import.meta` or a top-level `await`, and so only runs as an ES module. */
gboolean declarations_need_module(const char *text);

/* Whether it has a name that only CommonJS gives it, such as `require` or `__dirname`. */
gboolean declarations_use_commonjs(const char *text);
