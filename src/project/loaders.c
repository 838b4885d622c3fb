#include "project/loaders.h"

#include <string.h>

#include "base/path.h"
#include "config/values.h"

#define MODULES "node_modules/"

static const char *const packages[] = {
    "tsx",
    "ts-node",
    "tsm",
    "tsimp",
    "jiti/register",
    "esbuild-register",
    "sucrase/register",
    "ts-blank-space/register",
    "@esbuild-kit",
    "@oxc-node/core/register",
    "@swc-node/register",
    "@swc/register",
    "tsconfig-paths/register",
    "source-map-support/register",
};

static const char *const loading_flags[] = {
    "-r", "--require", "--import", "--loader", "--experimental-loader", NULL};

static const char *const needless_flags[] = {
    "--experimental-strip-types", "--no-experimental-strip-types",  "--no-strip-types",
    "--enable-source-maps",       "--experimental-transform-types", NULL};

gboolean loader_is_needless(const char *module)
{
    const char *installed = g_strrstr(module, MODULES);
    g_autofree char *name = g_strdup(installed ? installed + strlen(MODULES) : module);
    if (g_str_has_suffix(name, ".js"))
        *strrchr(name, '.') = '\0';
    for (gsize i = 0; i < G_N_ELEMENTS(packages); i++) {
        if (path_is_within(name, packages[i]))
            return TRUE;
    }
    return FALSE;
}

gboolean loader_flag_loads(const char *flag)
{
    return g_strv_contains(loading_flags, flag);
}

char *loader_split_flag(char *const *args, const char **value)
{
    const char *attached = strchr(*args, '=');
    *value = attached ? attached + 1 : args[1];
    return g_strndup(*args, strcspn(*args, "="));
}

void loader_filter_args(char *const *args, GStrv *kept)
{
    for (; *args; args++) {
        const char *module = NULL;
        g_autofree char *flag = loader_split_flag(args, &module);
        if (loader_flag_loads(flag) && module && loader_is_needless(module))
            args += module == args[1];
        else if (!g_strv_contains(needless_flags, flag))
            strv_take(kept, g_strdup(*args));
    }
}

/* Cutting and joining at single spaces leaves quoted values as they were. */
char *loader_filter_node_options(const char *options)
{
    g_auto(GStrv) args = g_strsplit(options, " ", -1);
    g_auto(GStrv) kept = g_new0(char *, 1);
    loader_filter_args(args, &kept);
    return g_strjoinv(" ", kept);
}
