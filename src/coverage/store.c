#include "coverage/store.h"

#include "base/sealed.h"

static const SealedFormat format = {1, "s"};

static char *file_in(const char *cache_dir)
{
    return g_build_filename(cache_dir, "state", "coverage", NULL);
}

void stored_coverage_save(const char *cache_dir, const char *root, const GPtrArray *coverage,
                          gboolean is_private)
{
    g_autofree char *path = file_in(cache_dir);
    g_autoptr(cJSON) files = coverage_describe(coverage, root);
    (is_private ? sealed_write_private
                : sealed_write)(path, &format, g_variant_new_take_string(json_print(files)));
}

void stored_coverage_make_private(const char *cache_dir)
{
    g_autofree char *path = file_in(cache_dir);
    sealed_make_private(path);
}

GPtrArray *stored_coverage_load(const char *cache_dir, const char *root)
{
    g_autofree char *path = file_in(cache_dir);
    g_autoptr(GVariant) text = sealed_read(path, &format, NULL);
    g_autoptr(cJSON) files = text ? cJSON_Parse(g_variant_get_string(text, NULL)) : NULL;
    return files ? coverage_parse(files, root) : NULL;
}
