#include "project/loaders.h"

#include <string.h>

#include "base/path.h"
#include "config/values.h"
#include "script/variables.h"

#define MODULES "node_modules/"

/* Each is more than those before it. */
typedef enum {
    LOADER_NONE,
    LOADER_HELPS,      /* it does something for a compiler that perch's does by itself */
    LOADER_IMPORTS,    /* it is esbuild, as perch's compiler is, but only for `import` */
    LOADER_EQUIVALENT, /* for `require` too */
    LOADER_COMPILES,   /* in a way of its own */
    LOADER_UNKNOWN,    /* perch cannot stand in for it at all */
} LoaderKind;

static const struct {
    const char *name;
    LoaderKind kind;
} loaders[] = {
    {"source-map-support/register", LOADER_HELPS},
    {"tsconfig-paths/register", LOADER_HELPS},
    {"tsx/esm", LOADER_IMPORTS},
    {"tsx", LOADER_EQUIVALENT},
    {"esbuild-register/loader", LOADER_IMPORTS},
    {"esbuild-register", LOADER_EQUIVALENT},
    {"@esbuild-kit/esm-loader", LOADER_IMPORTS},
    {"@esbuild-kit", LOADER_EQUIVALENT},
    {"ts-node", LOADER_COMPILES},
    {"ts-mocha", LOADER_COMPILES},
    {"tsm", LOADER_COMPILES},
    {"tsimp", LOADER_COMPILES},
    {"jiti/register", LOADER_COMPILES},
    {"sucrase/register", LOADER_COMPILES},
    {"ts-blank-space/register", LOADER_COMPILES},
    {"@oxc-node/core/register", LOADER_COMPILES},
    {"@swc-node/register", LOADER_COMPILES},
    {"@swc/register", LOADER_COMPILES},
    {"@babel/register", LOADER_UNKNOWN},
    {"babel-register", LOADER_UNKNOWN},
    {"babel-core/register", LOADER_UNKNOWN},
};

static const char *const loading_flags[] = {
    "-r", "--require", "--import", "--loader", "--experimental-loader", NULL};

/* They only tell Node how to read TypeScript. */
static const char *const helping_flags[] = {
    "--experimental-strip-types", "--no-experimental-strip-types",  "--no-strip-types",
    "--enable-source-maps",       "--experimental-transform-types", NULL};

/* perch's resolver does not follow these. */
static const char *const resolving_flags[] = {"-C", "--conditions", "--preserve-symlinks", NULL};

/* module is a package's name, a part of one, or a path into node_modules. */
static LoaderKind kind_of_module(const char *module)
{
    const char *installed = g_strrstr(module, MODULES);
    g_autofree char *name = g_strdup(installed ? installed + strlen(MODULES) : module);
    if (g_str_has_suffix(name, ".js"))
        *strrchr(name, '.') = '\0';
    for (gsize i = 0; i < G_N_ELEMENTS(loaders); i++) {
        if (path_is_within(name, loaders[i].name))
            return loaders[i].kind;
    }
    return LOADER_NONE;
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

/* Of the flag that args start with. *length is how many words it has. */
static LoaderKind kind_of_flag(char *const *args, guint *length)
{
    const char *module = NULL;
    g_autofree char *flag = loader_split_flag(args, &module);
    gboolean loads = loader_flag_loads(flag) && module;
    *length = loads && module == args[1] ? 2 : 1;
    if (!loads)
        return g_strv_contains(helping_flags, flag) ? LOADER_HELPS : LOADER_NONE;
    LoaderKind kind = kind_of_module(module);
    return kind == LOADER_NONE && g_str_has_suffix(flag, "loader") ? LOADER_UNKNOWN : kind;
}

/* Cutting and joining at single spaces leaves quoted values as they were. */
static GStrv split_node_options(const RunnerSettings *settings)
{
    const char *options = variables_get(settings->env, "NODE_OPTIONS");
    return g_strsplit(options ? options : "", " ", -1);
}

static LoaderKind find_greatest(const RunnerSettings *settings, gboolean *changes_resolution)
{
    LoaderKind greatest = LOADER_NONE;
    for (char **module = settings->require; *module; module++)
        greatest = MAX(greatest, kind_of_module(*module));
    g_auto(GStrv) args = split_node_options(settings);
    strv_add_all(&args, settings->node_args);
    guint length = 1;
    for (char **arg = args; *arg; arg += length) {
        LoaderKind kind = kind_of_flag(arg, &length);
        greatest = MAX(greatest, kind);
        g_autofree char *flag = g_strndup(*arg, strcspn(*arg, "="));
        *changes_resolution |= g_strv_contains(resolving_flags, flag);
    }
    return greatest;
}

static gboolean is_replaceable(LoaderKind kind)
{
    return kind != LOADER_NONE && kind != LOADER_UNKNOWN;
}

/* Moves from *args to *removed the flags that perch replaces. */
static void remove_flags(GStrv *args, GStrv *removed)
{
    g_auto(GStrv) all = *args;
    *args = g_new0(char *, 1);
    guint length = 1;
    for (char **arg = all; *arg; arg += length) {
        GStrv *list = is_replaceable(kind_of_flag(arg, &length)) ? removed : args;
        for (guint i = 0; i < length; i++)
            strv_take(list, g_strdup(arg[i]));
    }
}

void loaders_replace_all(RunnerSettings *settings)
{
    settings->loading = LOADING_BY_PERCH;
    g_auto(GStrv) require = settings->require;
    settings->require = g_new0(char *, 1);
    for (char **module = require; *module; module++) {
        if (!is_replaceable(kind_of_module(*module)))
            strv_take(&settings->require, g_strdup(*module));
    }
    remove_flags(&settings->node_args, &settings->inherited);

    g_auto(GStrv) options = split_node_options(settings), removed = g_new0(char *, 1);
    remove_flags(&options, &removed);
    if (!*removed)
        return;
    g_autofree char *kept = g_strjoinv(" ", options);
    g_autofree char *own = g_strconcat("NODE_OPTIONS=", kept, NULL);
    g_autofree char *children =
        g_strconcat("PERCH_NODE_OPTIONS=", variables_get(settings->env, "NODE_OPTIONS"), NULL);
    variables_change(&settings->env, own);
    variables_change(&settings->env, children);
}

/* These ask for perch's own compiler. Coverage is counted in what that emits. */
static gboolean config_chooses_compiler(const Config *config)
{
    return config->coverage || config->project || config->compiler_options ||
           config->isolated_transpile >= 0;
}

void loaders_settle(RunnerSettings *settings, const Config *config, LoaderFacts facts)
{
    gboolean is_beyond_perch = facts.needs_own;
    LoaderKind kind = find_greatest(settings, &is_beyond_perch);
    gboolean runs = kind == LOADER_COMPILES || (kind >= LOADER_IMPORTS && is_beyond_perch);
    settings->allows_commonjs = kind == LOADER_EQUIVALENT && facts.requires_modules;
    if (kind == LOADER_UNKNOWN || (runs && facts.is_called && !config_chooses_compiler(config)))
        settings->loading = LOADING_BY_LOADER;
    else if (kind <= LOADER_HELPS && facts.is_called && !config_chooses_compiler(config))
        settings->loading = LOADING_BY_NODE;
    else
        loaders_replace_all(settings);
}
