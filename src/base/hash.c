#include "base/hash.h"

#include <string.h>
#include <xxhash.h>

Hash hash_bytes(const void *data, gsize length)
{
    XXH128_hash_t hash = XXH3_128bits(data, length);
    return (Hash){hash.low64, hash.high64};
}

Hash hash_text(const char *text)
{
    return hash_bytes(text, text ? strlen(text) : 0);
}

Hash hash_join(Hash hash, Hash next)
{
    Hash pair[] = {hash, next};
    return hash_bytes(pair, sizeof pair);
}

Hash hash_join_text(Hash hash, const char *text)
{
    return hash_join(hash, hash_text(text));
}

Hash hash_join_int(Hash hash, gint64 number)
{
    return hash_join(hash, (Hash){.low = (guint64)number});
}

Hash hash_join_strv(Hash hash, char *const *texts)
{
    gint64 count = 0;
    for (; texts && texts[count]; count++)
        hash = hash_join_text(hash, texts[count]);
    return hash_join_int(hash, count);
}

Hash hash_add(Hash sum, Hash part)
{
    return (Hash){sum.low + part.low, sum.high + part.high};
}

gboolean hash_equal(Hash a, Hash b)
{
    return a.low == b.low && a.high == b.high;
}

HashHex hash_hex(Hash hash)
{
    HashHex hex;
    g_snprintf(hex.text, sizeof hex.text, "%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x",
               hash.high, hash.low);
    return hex;
}
