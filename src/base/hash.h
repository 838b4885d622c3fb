/* Content hashes (XXH3-128) as plain values. The zero hash stands for "unknown". */
#pragma once

#include <glib.h>

typedef struct {
    guint64 low, high;
} Hash;

typedef struct {
    char text[33];
} HashHex;

Hash hash_bytes(const void *data, gsize length);

/* NULL hashes as the empty string. */
Hash hash_text(const char *text);

/* Each extends a hash by one more part. Order matters. */
Hash hash_join(Hash hash, Hash next);
Hash hash_join_text(Hash hash, const char *text);
Hash hash_join_int(Hash hash, gint64 number);
Hash hash_join_strv(Hash hash, char *const *texts);

/* For parts that come in no order. */
Hash hash_add(Hash sum, Hash part);

gboolean hash_equal(Hash a, Hash b);
HashHex hash_hex(Hash hash);
