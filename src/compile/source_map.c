#include "compile/source_map.h"

#include <stdlib.h>
#include <string.h>

enum {
    VLQ_BITS = 5,
    VLQ_MORE = 1 << VLQ_BITS
};

/* Its first member is what an array of them is sorted by. */
typedef struct {
    Position from, to;
} Mapping;

struct SourceMap {
    GArray *forward;  /* Mapping, from the emit to the source */
    GArray *backward; /* made on first use */
};

/* Reads one base64 VLQ as a difference, which wraps when negative. */
static gboolean read_number(const char **text, guint *number)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    guint value = 0;
    for (guint shift = 0; shift < 32; shift += VLQ_BITS) {
        const char *found = **text ? strchr(digits, **text) : NULL;
        if (!found)
            return FALSE;
        (*text)++;
        guint digit = (guint)(found - digits);
        value |= (digit % VLQ_MORE) << shift;
        if (digit < VLQ_MORE) {
            *number = value & 1 ? -(value >> 1) : value >> 1;
            return TRUE;
        }
    }
    return FALSE;
}

SourceMap *source_map_new(const char *mappings)
{
    SourceMap *map = g_new0(SourceMap, 1);
    map->forward = g_array_new(FALSE, FALSE, sizeof(Mapping));
    Mapping at = {{1, 1}, {1, 1}};
    for (const char *text = mappings;; text++) {
        guint fields[5] = {0}; /* column, source, source line, source column, name */
        gsize count = 0;
        while (count < G_N_ELEMENTS(fields) && read_number(&text, &fields[count]))
            count++;
        at.from.column += fields[0];
        at.to.line += fields[2];
        at.to.column += fields[3];
        if (count >= 4)
            g_array_append_val(map->forward, at);
        if (*text == ';')
            at.from = (Position){at.from.line + 1, 1};
        else if (*text != ',')
            return map;
    }
}

void source_map_free(SourceMap *map)
{
    g_array_unref(map->forward);
    g_clear_pointer(&map->backward, g_array_unref);
    g_free(map);
}

static int compare_positions(const void *first, const void *second)
{
    const Position *a = first, *b = second;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return a->column < b->column ? -1 : a->column > b->column;
}

static const Mapping *last_not_after(const GArray *mappings, Position position)
{
    guint low = 0, high = mappings->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (compare_positions(&g_array_index(mappings, Mapping, middle).from, &position) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &g_array_index(mappings, Mapping, low - 1) : NULL;
}

static const Mapping *exactly_at(const GArray *mappings, Position position)
{
    const Mapping *mapping = last_not_after(mappings, position);
    return mapping && compare_positions(&mapping->from, &position) == 0 ? mapping : NULL;
}

Position source_map_to_source(const SourceMap *map, Position emitted)
{
    const Mapping *mapping = last_not_after(map->forward, emitted);
    return mapping ? mapping->to : (Position){1, 1};
}

Position source_map_to_emit(const SourceMap *map, Position source)
{
    if (!map->backward) {
        GArray *backward = g_array_copy(map->forward);
        for (guint i = 0; i < backward->len; i++) {
            Mapping *mapping = &g_array_index(backward, Mapping, i);
            *mapping = (Mapping){mapping->to, mapping->from};
        }
        g_array_sort(backward, compare_positions);
        ((SourceMap *)map)->backward = backward;
    }
    const Mapping *mapping = exactly_at(map->backward, source);
    return mapping ? mapping->to : (Position){0};
}

gboolean source_map_has_token(const SourceMap *map, Position emitted)
{
    return exactly_at(map->forward, emitted) != NULL;
}
