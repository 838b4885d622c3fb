#include "impact/usage.h"

#include "base/path.h"
#include "base/sealed.h"

/* Whether it is opaque, and each module's path, version and functions. */
static const SealedFormat format = {1, "(ba(ay(tt)s))"};

static void clear_use(gpointer data)
{
    ModuleUse *use = data;
    g_ref_string_release(use->path);
    g_ref_string_release(use->functions);
}

Usage *usage_new(void)
{
    const Usage usage = {g_array_new(FALSE, FALSE, sizeof(ModuleUse))};
    g_array_set_clear_func(usage.modules, clear_use);
    return g_memdup2(&usage, sizeof usage);
}

void usage_free(Usage *usage)
{
    if (usage)
        g_array_unref(usage->modules);
    g_free(usage);
}

const ModuleUse *usage_find(const Usage *usage, const char *path)
{
    for (guint i = 0; i < usage->modules->len; i++) {
        const ModuleUse *use = &g_array_index(usage->modules, ModuleUse, i);
        if (g_str_equal(use->path, path))
            return use;
    }
    return NULL;
}

static char *path_of(TestKey test, const char *root, const char *cache_dir)
{
    g_autofree char *name = path_relative(test.path, root);
    Hash key = hash_join_text(hash_text(test.project), name);
    return g_build_filename(cache_dir, "functions", hash_hex(key).text, NULL);
}

void usage_save(const Usage *usage, TestKey test, const char *root, const char *cache_dir)
{
    GVariantBuilder modules;
    g_variant_builder_init(&modules, G_VARIANT_TYPE("a(ay(tt)s)"));
    for (guint i = 0; i < usage->modules->len; i++) {
        const ModuleUse *use = &g_array_index(usage->modules, ModuleUse, i);
        g_autofree char *name = path_relative(use->path, root);
        g_variant_builder_add(&modules, "(^ay(tt)s)", name, use->version.low, use->version.high,
                              use->functions);
    }
    g_autofree char *path = path_of(test, root, cache_dir);
    sealed_write(path, &format, g_variant_new(format.type, usage->is_opaque, &modules));
}

Usage *usage_restore(TestKey test, const char *root, const char *cache_dir)
{
    g_autofree char *path = path_of(test, root, cache_dir);
    g_autoptr(GVariant) stored = sealed_read(path, &format, NULL);
    if (!stored)
        return NULL;
    Usage *usage = usage_new();
    g_autoptr(GVariantIter) modules = NULL;
    g_variant_get(stored, format.type, &usage->is_opaque, &modules);
    const char *name = NULL, *functions = NULL;
    for (Hash version; g_variant_iter_next(modules, "(^&ay(tt)&s)", &name, &version.low,
                                           &version.high, &functions);) {
        g_autofree char *module = g_canonicalize_filename(name, root);
        const ModuleUse use = {g_ref_string_new_intern(module), version,
                               g_ref_string_new_intern(functions)};
        g_array_append_val(usage->modules, use);
    }
    return usage;
}
