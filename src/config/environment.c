#include "config/environment.h"

#include "base/path.h"

static GStrv add_package_tools(GStrv env, const char *package_dir)
{
    g_autoptr(GString) search = g_string_new(NULL);
    g_autofree char *dir = g_strdup(package_dir);
    do {
        g_autofree char *tools = g_build_filename(dir, "node_modules", ".bin", NULL);
        if (g_file_test(tools, G_FILE_TEST_IS_DIR))
            g_string_append_printf(search, "%s:", tools);
    } while (path_climb(dir));
    const char *inherited = g_environ_getenv(env, "PATH");
    if (!inherited || search->len == 0)
        return env;
    return g_environ_setenv(env, "PATH", g_string_append(search, inherited)->str, TRUE);
}

GStrv environment_for(const char *dir, char *const *changes)
{
    GStrv env = g_environ_unsetenv(g_get_environ(), "PERCH_WARM");
    env = add_package_tools(g_environ_setenv(env, "PWD", dir, TRUE), dir);
    for (; *changes; changes++) {
        g_auto(GStrv) parts = g_strsplit(*changes, "=", 2);
        env = parts[1] ? g_environ_setenv(env, parts[0], parts[1], TRUE)
                       : g_environ_unsetenv(env, parts[0]);
    }
    return env;
}
