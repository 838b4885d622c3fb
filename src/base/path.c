#include "base/path.h"

#include <stdlib.h>
#include <string.h>

#include "base/os.h"

gboolean path_is_within(const char *path, const char *dir)
{
    gsize length = strlen(dir);
    if (length == 1)
        return TRUE;
    return strncmp(path, dir, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

char *path_relative(const char *path, const char *base)
{
    g_autofree char *common = g_strdup(base);
    GString *relative = g_string_new(NULL);
    while (!path_is_within(path, common) && path_climb(common))
        g_string_append(relative, "../");

    const char *rest = path + strlen(common);
    g_string_append(relative, *rest == '/' ? rest + 1 : rest);
    if (relative->len == 0)
        g_string_append_c(relative, '.');
    else if (relative->str[relative->len - 1] == '/')
        g_string_truncate(relative, relative->len - 1);
    return g_string_free(relative, FALSE);
}

gboolean path_is_installed(const char *path)
{
    return strstr(path, "/node_modules/") != NULL;
}

gboolean path_is_tool_cache(const char *path)
{
    return strstr(path, "/node_modules/.cache") || strstr(path, "/node_modules/.vite") ||
           strstr(path, "/node_modules/.tmp");
}

gboolean path_climb(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash || strcmp(path, "/") == 0)
        return FALSE;
    slash[slash == path ? 1 : 0] = '\0';
    return TRUE;
}

char *path_real(const char *path)
{
    g_autofree char *existing = g_strdup(path);
    g_autofree char *real = realpath(existing, NULL);
    while (!real && path_climb(existing))
        real = realpath(existing, NULL);
    return g_build_filename(real ? real : existing, path + strlen(existing), NULL);
}

char *path_of_libexec(const char *name)
{
    static char *libexec;
    if (g_once_init_enter(&libexec)) {
        g_autofree char *self = os_own_path();
        g_once_init_leave(&libexec, g_canonicalize_filename("../../libexec/perch", self));
    }
    return g_build_filename(libexec, name, NULL);
}

int path_compare(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

gboolean paths_overlap(const char *a, const char *b)
{
    return path_is_within(a, b) || path_is_within(b, a);
}

char *path_split_line(const char *text, guint *line)
{
    const char *colon = strrchr(text, ':');
    guint64 number = 0;
    gboolean has_line =
        colon && g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXINT, &number, NULL);
    *line = (guint)number;
    return has_line ? g_strndup(text, (gsize)(colon - text)) : g_strdup(text);
}
