#include "store/texts.h"

#include <glib/gstdio.h>

#include "base/sealed.h"

static const SealedFormat format = {1, "s"};

static char *path_of(const char *cache_dir, Hash version)
{
    return g_build_filename(cache_dir, "texts", hash_hex(version).text, NULL);
}

char *texts_read_file(const char *path)
{
    GStatBuf status;
    g_autofree char *text = NULL;
    gsize length = 0;
    gboolean is_text = g_stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                       status.st_size <= TEXT_MOST_BYTES &&
                       g_file_get_contents(path, &text, &length, NULL) &&
                       g_utf8_validate_len(text, length, NULL);
    return is_text ? g_steal_pointer(&text) : NULL;
}

gboolean texts_have(const char *cache_dir, Hash version)
{
    g_autofree char *path = path_of(cache_dir, version);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

void texts_keep(const char *cache_dir, Hash version, const char *text)
{
    g_autofree char *path = path_of(cache_dir, version);
    sealed_write_private(path, &format, g_variant_new_string(text));
}

char *texts_find(const char *cache_dir, Hash version)
{
    g_autofree char *path = path_of(cache_dir, version);
    g_autoptr(GVariant) text = sealed_read(path, &format, NULL);
    return text ? g_variant_dup_string(text, NULL) : NULL;
}
