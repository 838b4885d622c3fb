#include "config/outputs.h"

#include <string.h>
#include <unistd.h>

#include "base/os.h"

GStrv config_list_outputs(const Config *config)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_strv_builder_add(paths, config->cache_dir);
    if (config->coverage)
        g_strv_builder_add(paths, config->coverage_dir);
    for (char **reporter = config->reporters; *reporter; reporter++) {
        const char *file = strchr(*reporter, '=');
        if (file)
            g_strv_builder_add(paths, file + 1);
    }
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        g_autofree char *path = os_path_of_descriptor(fd);
        if (path && g_path_is_absolute(path))
            g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}
