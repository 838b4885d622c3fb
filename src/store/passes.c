#include "store/passes.h"

#include "base/sealed.h"

static const SealedFormat pass_format = {2, "(astt" ROWS_TYPE ")"};

static char *pass_path(const char *cache_dir, Hash identity)
{
    return g_build_filename(cache_dir, "passes", hash_hex(identity).text, NULL);
}

void pass_record(const char *cache_dir, Hash identity, const Node *file, char *const *variables,
                 Hash values)
{
    g_autofree char *path = pass_path(cache_dir, identity);
    sealed_write(
        path, &pass_format,
        g_variant_new("(^astt@*)", variables, values.low, values.high, rows_pack(file, FALSE)));
}

Pass *pass_find(const char *cache_dir, Hash identity)
{
    g_autofree char *path = pass_path(cache_dir, identity);
    g_autoptr(GVariant) entry = sealed_read(path, &pass_format, NULL);
    if (!entry)
        return NULL;
    Pass *pass = g_new0(Pass, 1);
    g_variant_get(entry, "(^astt@*)", &pass->variables, &pass->values.low, &pass->values.high,
                  &pass->storage);
    pass->nodes = rows_unpack(pass->storage);
    return pass;
}

void pass_free(Pass *pass)
{
    g_strfreev(pass->variables);
    g_array_unref(pass->nodes);
    g_variant_unref(pass->storage);
    g_free(pass);
}
