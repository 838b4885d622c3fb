/* --shard I/N. */
#include "config/option_types.h"
#include "config/option_value.h"

static gboolean apply_shard(gpointer field, const OptionValue *given, GError **error)
{
    const char *text = cJSON_GetStringValue(given->value);
    g_auto(GStrv) parts = g_strsplit(text ? text : "", "/", 2);
    guint64 index = 0, total = 0;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, G_MAXINT, &total, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, total, &index, NULL)) {
        return option_value_fail(
            given, given->value, error,
            "expected I/N, with I from 1 to N\nThe first of three shards is 1/3.");
    }
    *(Shard *)field = (Shard){(int)index, (int)total};
    return TRUE;
}

const OptionType type_shard = {apply_shard};
