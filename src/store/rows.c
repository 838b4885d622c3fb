#include "store/rows.h"

#include <string.h>

enum {
    MOST_MESSAGE_BYTES = 200
};

/* Laid out as GVariant's (duuuuyy). Each has two texts in the block, ended by NUL. */
typedef struct {
    double duration_ms;
    guint32 parent, line, column, assertions;
    guint8 kind, status; /* letters, so that the enums may change */
    guint8 padding[6];
} Packed;

static const guint8 kind_letters[] = {[NODE_SUITE] = 's', [NODE_TEST] = 't', [NODE_ERROR] = 'e'};
static const guint8 status_letters[] = {[STATUS_NOT_RUN] = 'n',
                                        [STATUS_PASSED] = 'p',
                                        [STATUS_FAILED] = 'f',
                                        [STATUS_SKIPPED] = 's',
                                        [STATUS_TODO] = 't'};

static const char plain_error_title[] = "error";

static void add_text(GString *texts, const char *text)
{
    g_string_append_len(texts, text, (gssize)strlen(text) + 1);
}

static void pack_children(GArray *rows, GString *texts, const Node *parent, gboolean with_failures)
{
    guint number = rows->len;
    for (guint i = 0; i < node_child_count(parent); i++) {
        const Node *node = node_child(parent, i);
        const Result *result = &node->result;
        const Packed row = {result->duration_ms,
                            number,
                            node->line,
                            node->column,
                            result->assertions,
                            kind_letters[node->kind],
                            status_letters[result->status]};
        g_array_append_val(rows, row);

        const GPtrArray *failures = with_failures ? result->failures : NULL;
        const char *text = failures ? ((Failure *)failures->pdata[0])->message : "";
        g_autofree char *message =
            g_utf8_make_valid(text, (gssize)MIN(strcspn(text, "\n"), MOST_MESSAGE_BYTES));
        add_text(texts,
                 with_failures || node->kind != NODE_ERROR ? node->title : plain_error_title);
        add_text(texts, message);
        pack_children(rows, texts, node, with_failures);
    }
}

GVariant *rows_pack(const Node *file, gboolean with_failures)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Packed));
    g_autoptr(GString) texts = g_string_new(NULL);
    pack_children(rows, texts, file, with_failures);
    GVariant *parts[] = {
        g_variant_new_fixed_array(G_VARIANT_TYPE("(duuuuyy)"), rows->data, rows->len,
                                  sizeof(Packed)),
        g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, texts->str, texts->len, 1),
    };
    return g_variant_new_tuple(parts, G_N_ELEMENTS(parts));
}

static guint index_of(const guint8 *letters, gsize count, guint8 letter, guint fallback)
{
    const guint8 *found = letter ? memchr(letters, letter, count) : NULL;
    return found ? (guint)(found - letters) : fallback;
}

/* Returns NULL when no whole, valid text is left. */
static const char *take_text(const char **rest, gsize *left)
{
    const char *text = *rest, *end = *left > 0 ? memchr(text, '\0', *left) : NULL;
    if (!end || !g_utf8_validate(text, -1, NULL))
        return NULL;
    *rest = end + 1;
    *left -= (gsize)(*rest - text);
    return text;
}

GArray *rows_unpack(GVariant *packed)
{
    g_autoptr(GVariant) numbers = g_variant_get_child_value(packed, 0);
    g_autoptr(GVariant) block = g_variant_get_child_value(packed, 1);
    gsize count = 0, left = 0;
    const Packed *each = g_variant_get_fixed_array(numbers, &count, sizeof *each);
    const char *texts = g_variant_get_fixed_array(block, &left, 1);

    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(StoredNode), (guint)count);
    for (; rows->len < count; each++) {
        StoredNode row = {
            each->parent,
            index_of(kind_letters, sizeof kind_letters, each->kind, NODE_TEST),
            index_of(status_letters, sizeof status_letters, each->status, STATUS_NOT_RUN),
            each->line,
            each->column,
            each->assertions,
            each->duration_ms > 0 ? MIN(each->duration_ms, G_MAXINT) : 0};
        row.title = take_text(&texts, &left);
        row.message = take_text(&texts, &left);
        if (!row.message || row.parent > rows->len)
            break;
        g_array_append_val(rows, row);
    }
    return rows;
}

GVariant *rows_drop_failures(GVariant *packed)
{
    g_autoptr(GArray) rows = rows_unpack(packed);
    g_autoptr(GString) texts = g_string_new(NULL);
    for (guint i = 0; i < rows->len; i++) {
        const StoredNode *row = &g_array_index(rows, StoredNode, i);
        add_text(texts, row->kind == NODE_ERROR ? plain_error_title : row->title);
        add_text(texts, "");
    }
    g_autoptr(GVariant) numbers = g_variant_get_child_value(packed, 0);
    g_autoptr(GVariant) block = g_variant_get_child_value(packed, 1);
    if (g_variant_get_size(block) == texts->len &&
        (texts->len == 0 || memcmp(g_variant_get_data(block), texts->str, texts->len) == 0))
        return NULL;
    return g_variant_new("(@*@*)", numbers,
                         g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, texts->str, texts->len, 1));
}
