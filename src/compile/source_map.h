/* The `mappings` of a source map with one source. */
#pragma once

#include <glib.h>

typedef struct SourceMap SourceMap;

/* From 1, with columns in UTF-16 units, as V8 and editors count them. */
typedef struct {
    guint line, column;
} Position;

/* Reads as far as the text is well formed. */
SourceMap *source_map_new(const char *mappings);
void source_map_free(SourceMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceMap, source_map_free)

/* Where the code at a position in the emit came from. The compiler's own helpers give 1:1. */
Position source_map_to_source(const SourceMap *map, Position emitted);

/* Where the source token that starts at a position went; line 0 when nothing came from there. */
Position source_map_to_emit(const SourceMap *map, Position source);

/* Whether a token from the source starts at a position in the emit. */
gboolean source_map_has_token(const SourceMap *map, Position emitted);
