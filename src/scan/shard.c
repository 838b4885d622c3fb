#include "scan/shard.h"

#include <string.h>

#include "base/path.h"
#include "project/project.h"

Hash shard_keep_own(const Config *config, GPtrArray *files)
{
    Hash whole = {0};
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func((GDestroyNotify)test_file_free);
    const char *last = "";
    guint paths = 0, kept = 0;
    for (guint i = 0; i < files->len; i++) {
        TestFile *file = g_steal_pointer(&files->pdata[i]);
        if (strcmp(file->path, last) != 0) { /* a file's several projects stay together */
            g_autofree char *name = path_relative(file->path, config->root);
            whole = hash_join_text(whole, name);
            last = file->path;
            paths++;
        }
        if ((int)((paths - 1) % (guint)config->shard.total) == config->shard.index - 1)
            files->pdata[kept++] = file;
        else
            g_ptr_array_add(others, file);
    }
    files->len = kept;
    return whole;
}
