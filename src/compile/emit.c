#include "compile/emit.h"

#include <string.h>

static void clear_import(gpointer import)
{
    g_free(((Import *)import)->specifier);
}

static Emit *new_empty(void)
{
    Emit *emit = g_rc_box_new0(Emit);
    emit->imports = g_array_new(FALSE, FALSE, sizeof(Import));
    g_array_set_clear_func(emit->imports, clear_import);
    return emit;
}

static const SourceMap *map_of(const Emit *emit)
{
    if (!emit->map)
        ((Emit *)emit)->map = source_map_new(emit->mappings ? emit->mappings : "");
    return emit->map;
}

Emit *emit_new(Format format, const char *code, const char *mappings)
{
    Emit *emit = new_empty();
    emit->format = format;
    emit->code = format == FORMAT_AS_IS ? NULL : g_strdup(code);
    emit->mappings = g_strdup(mappings);
    emit->hash = hash_join_int(hash_text(code), format);
    g_autoptr(SourceMap) map = source_map_new(mappings); /* most are never needed again */
    imports_scan(code, map, emit->imports);
    return emit;
}

Emit *emit_new_error(const char *message, Position position)
{
    Emit *emit = new_empty();
    emit->error = g_strdup(message);
    emit->error_position = position;
    emit->hash = hash_join_text(hash_bytes(&position, sizeof position), message);
    return emit;
}

Emit *emit_ref(const Emit *emit)
{
    return g_rc_box_acquire((Emit *)emit);
}

static void clear_emit(gpointer data)
{
    Emit *emit = data;
    g_free(emit->code);
    g_free(emit->mappings);
    g_free(emit->error);
    g_array_unref(emit->imports);
    g_clear_pointer(&emit->map, source_map_free);
}

void emit_unref(Emit *emit)
{
    g_rc_box_release_full(emit, clear_emit);
}

Position emit_locate(const Emit *emit, Position reported)
{
    return emit && emit->code ? source_map_to_source(map_of(emit), reported) : reported;
}

Position emit_follow(const Emit *before, const Emit *after, Position source)
{
    Position emitted = source_map_to_emit(map_of(before), source);
    return emitted.line ? source_map_to_source(map_of(after), emitted) : emitted;
}

/* Code and mappings are stored as bytes, since GVariant's checks of a string cost more than all
 * else in reading an entry. */
static GVariant *text_to_variant(const char *text)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, text, text ? strlen(text) : 0, 1);
}

static char *text_from_variant(GVariant *bytes)
{
    gsize length = 0;
    const char *text = g_variant_get_fixed_array(bytes, &length, 1);
    return g_strndup(length > 0 ? text : "", length);
}

GVariant *emit_to_variant(const Emit *emit)
{
    GVariantBuilder imports;
    g_variant_builder_init(&imports, G_VARIANT_TYPE("a(sbuu)"));
    for (guint i = 0; i < emit->imports->len; i++) {
        const Import *import = &g_array_index(emit->imports, Import, i);
        g_variant_builder_add(&imports, "(sbuu)", import->specifier, import->is_require,
                              import->position.line, import->position.column);
    }
    return g_variant_new("(u@ay@aytta(sbuu))", emit->format, text_to_variant(emit->code),
                         text_to_variant(emit->mappings), emit->hash.low, emit->hash.high,
                         &imports);
}

Emit *emit_from_variant(GVariant *variant)
{
    Emit *emit = new_empty();
    guint format = 0;
    g_autoptr(GVariantIter) imports = NULL;
    g_autoptr(GVariant) code = NULL, mappings = NULL;
    g_variant_get(variant, "(u@ay@aytta(sbuu))", &format, &code, &mappings, &emit->hash.low,
                  &emit->hash.high, &imports);
    emit->format = MIN(format, FORMAT_COMMONJS);
    emit->code = emit->format == FORMAT_AS_IS ? NULL : text_from_variant(code);
    emit->mappings = text_from_variant(mappings);
    for (Import import;
         g_variant_iter_next(imports, "(sbuu)", &import.specifier, &import.is_require,
                             &import.position.line, &import.position.column);)
        g_array_append_val(emit->imports, import);
    return emit;
}
