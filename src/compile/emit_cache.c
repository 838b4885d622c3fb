#include "compile/emit_cache.h"

#include "base/sealed.h"

/* emit/KEY holds an emit. latest/PATH holds the key that a path was last compiled under, only so
 * that a miss can be explained. */
static const SealedFormat emit_format = {2, EMIT_VARIANT_TYPE};
static const SealedFormat latest_format = {1, "((tt)(tt))"};

static char *emit_path(const char *dir, const ModuleKey *key)
{
    return g_build_filename(dir, "emit", hash_hex(hash_bytes(key, sizeof *key)).text, NULL);
}

static char *latest_path(const char *dir, const ModuleKey *key)
{
    return g_build_filename(dir, "latest", hash_hex(key->path).text, NULL);
}

static EmitMiss explain_absence(const char *dir, const ModuleKey *key)
{
    g_autofree char *path = latest_path(dir, key);
    g_autoptr(GVariant) latest = sealed_read(path, &latest_format, NULL);
    if (!latest)
        return EMIT_MISS_NEW;
    Hash source, options;
    g_variant_get(latest, latest_format.type, &source.low, &source.high, &options.low,
                  &options.high);
    if (!hash_equal(source, key->source))
        return EMIT_MISS_SOURCE;
    return hash_equal(options, key->options) ? EMIT_MISS_NEW : EMIT_MISS_OPTIONS;
}

Emit *emit_cache_lookup(const char *dir, const ModuleKey *key, EmitMiss *miss)
{
    *miss = EMIT_MISS_OFF;
    if (!dir)
        return NULL;
    g_autofree char *path = emit_path(dir, key);
    SealedMiss why = SEALED_ABSENT;
    g_autoptr(GVariant) entry = sealed_read(path, &emit_format, &why);
    if (entry)
        return emit_from_variant(entry);
    if (why == SEALED_ABSENT)
        *miss = explain_absence(dir, key);
    else
        *miss = why == SEALED_FOREIGN ? EMIT_MISS_FOREIGN : EMIT_MISS_DAMAGED;
    return NULL;
}

void emit_cache_store(const char *dir, const ModuleKey *key, const Emit *emit)
{
    if (!dir || emit->error)
        return;
    g_autofree char *path = emit_path(dir, key);
    g_autofree char *latest = latest_path(dir, key);
    sealed_write(path, &emit_format, emit_to_variant(emit));
    sealed_write(latest, &latest_format,
                 g_variant_new("((tt)(tt))", key->source.low, key->source.high, key->options.low,
                               key->options.high));
}

char *emit_miss_describe(EmitMiss miss, const char *name)
{
    switch (miss) {
    case EMIT_MISS_OFF:
        return g_strdup("the cache is off");
    case EMIT_MISS_NEW:
        return g_strdup_printf("%s was not in the cache", name);
    case EMIT_MISS_SOURCE:
        return g_strdup_printf("%s changed", name);
    case EMIT_MISS_OPTIONS:
        return g_strdup_printf("the compiler options for %s changed", name);
    case EMIT_MISS_FOREIGN:
        return g_strdup_printf("the entry for %s is from another version of perch", name);
    case EMIT_MISS_DAMAGED:
        return g_strdup_printf("the entry for %s was damaged", name);
    }
    g_assert_not_reached();
}
