/* What the compiler made of one source file. Immutable and counted. */
#pragma once

#include "base/hash.h"
#include "compile/imports.h"
#include "compile/source_map.h"

/* The values are stored. */
typedef enum {
    FORMAT_AS_IS, /* JavaScript, which Node loads from disk. Its code is only hashed and scanned */
    FORMAT_MODULE,
    FORMAT_COMMONJS,
} Format;

typedef struct {
    Format format;
    char *code;      /* with no comments or layout; NULL when as is, or when there is an error */
    char *mappings;  /* from that code to the source */
    Hash hash;       /* of what the module does: its code and format, or its error */
    GArray *imports; /* Import, in order */
    char *error;     /* why it does not compile, or NULL */
    Position error_position;
    SourceMap *map; /* made from mappings on first use */
} Emit;

Emit *emit_new(Format format, const char *code, const char *mappings);
Emit *emit_new_error(const char *message, Position position);
Emit *emit_ref(const Emit *emit);
void emit_unref(Emit *emit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Emit, emit_unref)

/* The source position of what V8 reports in a module that was loaded from emit. */
Position emit_locate(const Emit *emit, Position reported);

/* Where a source position of `before` is in `after`, when the two differ only in comments, layout
 * or types. The line is 0 when that cannot be told. */
Position emit_follow(const Emit *before, const Emit *after, Position source);

/* The form in which the cache holds an emit that has no error. */
#define EMIT_VARIANT_TYPE "(uayaytta(sbuu))"
GVariant *emit_to_variant(const Emit *emit);
Emit *emit_from_variant(GVariant *variant);
