/* `perch cache info` and `perch cache clear`. */

#include "store/cache.h"

#include <stdio.h>

#include "app/commands.h"
#include "base/error.h"
#include "base/text.h"
#include "config/load.h"

static void print_info(const char *dir)
{
    g_autoptr(GArray) sections = cache_measure(dir);
    g_autofree char *name = text_line(dir);
    printf("%s\n", name);
    for (guint i = 0; i < sections->len; i++) {
        const CacheSection *section = &g_array_index(sections, CacheSection, i);
        printf("  %6u  %8.1f KiB  %s\n", section->entries, (double)section->bytes / 1024,
               section->name);
    }
}

int command_cache(Config *config, const Invocation *invocation, GError **error)
{
    g_autoptr(Config) owned = config;
    const char *action = g_strv_length(owned->operands) == 1 ? owned->operands[0] : NULL;
    if (g_strcmp0(action, "info") == 0) {
        print_info(owned->cache_dir);
        return EXIT_GREEN;
    }
    if (g_strcmp0(action, "clear") != 0) {
        perch_fail(error, PERCH_ERROR_USAGE,
                   "`perch cache` needs one word.\nUse `perch cache info` or `perch cache clear`.");
        return EXIT_USAGE;
    }
    if (!cache_clear(owned->cache_dir, error))
        return EXIT_USAGE;
    g_autofree char *name = text_line(owned->cache_dir);
    printf("Cleared %s\n", name);
    return EXIT_GREEN;
}
