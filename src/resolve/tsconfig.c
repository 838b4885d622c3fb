#include "resolve/tsconfig.h"

#include <string.h>

#include "base/glob.h"
#include "base/path.h"
#include "resolve/subpath.h"

enum {
    MOST_EXTENDS_DEPTH = 32
};

typedef struct {
    Tsconfig *tsconfig;
    char *dir; /* of the outermost file, which ${configDir} stands for */
    ClaimFunc claim;
    ReadJsonFunc read_json;
    gpointer data;
} Reading;

static char *expand(const Reading *reading, const char *text, const char *dir)
{
    g_autoptr(GString) path = g_string_new(text);
    g_string_replace(path, "${configDir}", reading->dir, 1);
    return g_canonicalize_filename(path->str, dir);
}

static char *first_file(const Reading *reading, const char *stem)
{
    static const char *const endings[] = {"", ".json", "/tsconfig.json"};
    for (gsize i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *path = g_strconcat(stem, endings[i], NULL);
        if ((g_str_has_suffix(path, ".json") || g_file_test(path, G_FILE_TEST_IS_REGULAR)) &&
            reading->claim(path, reading->data))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* A package may name its config files in `exports`. */
static char *exported_file(const Reading *reading, const char *modules, const char *name)
{
    const char *scope_end = *name == '@' ? strchr(name, '/') : NULL;
    const char *subpath = strchrnul(scope_end ? scope_end + 1 : name, '/');
    g_autofree char *dir = g_strdup_printf("%s/%.*s", modules, (int)(subpath - name), name);
    g_autofree char *manifest = g_build_filename(dir, "package.json", NULL);
    g_autoptr(cJSON) json = reading->claim(manifest, reading->data)
                                ? reading->read_json(manifest, reading->data, NULL)
                                : NULL;
    g_autofree char *key = g_strconcat(".", subpath, NULL);
    g_autofree char *exported = subpath_target(json_get(json, "exports"), key, TRUE);
    const char *target = exported && g_str_has_suffix(exported, ".json") ? exported : NULL;
    if (!target && !*subpath)
        target = json_string(json, "tsconfig");
    g_autofree char *path = target ? g_canonicalize_filename(target, dir) : NULL;
    return path ? first_file(reading, path) : NULL;
}

static char *find_extended(const Reading *reading, const char *name, const char *from)
{
    g_autofree char *dir = g_strdup(from);
    if (*name == '.' || *name == '/') {
        g_autofree char *stem = g_canonicalize_filename(name, dir);
        return first_file(reading, stem);
    }
    g_autofree char *found = NULL;
    do {
        g_autofree char *modules = g_build_filename(dir, "node_modules", NULL);
        g_autofree char *stem = g_canonicalize_filename(name, modules);
        found = exported_file(reading, modules, name);
        found = found ? found : first_file(reading, stem);
    } while (!found && path_climb(dir));
    /* What a linked package extends in turn lies around the link's target, as it does for tsc. */
    g_autofree char *real = found ? path_real(found) : NULL;
    return real ? first_file(reading, real) : NULL;
}

static void lay_options(Reading *reading, const cJSON *options, const char *dir)
{
    Tsconfig *tsconfig = reading->tsconfig;
    JSON_EACH (option, cJSON_IsObject(options) ? options : NULL) {
        cJSON_DeleteItemFromObjectCaseSensitive(tsconfig->options, option->string);
        if (!cJSON_IsNull(option))
            cJSON_AddItemToObject(tsconfig->options, option->string, cJSON_Duplicate(option, TRUE));
    }
    static const char *const folders[] = {"outDir", "rootDir"};
    for (gsize i = 0; i < G_N_ELEMENTS(folders); i++) {
        const char *name = json_string(options, folders[i]);
        g_autofree char *path = name ? expand(reading, name, dir) : NULL;
        if (path)
            cJSON_ReplaceItemInObjectCaseSensitive(tsconfig->options, folders[i],
                                                   cJSON_CreateString(path));
    }
    if (json_get(options, "baseUrl")) {
        const char *base_url = json_string(options, "baseUrl");
        g_free(tsconfig->base_url);
        tsconfig->base_url = base_url ? expand(reading, base_url, dir) : NULL;
    }
    if (json_get(options, "paths")) {
        g_free(tsconfig->paths_dir);
        tsconfig->paths_dir = g_strdup(dir);
    }
}

/* A pattern also takes in what lies beneath a folder that it matches. */
static void lay_globs(GPtrArray **globs, const Reading *reading, const cJSON *list, const char *dir)
{
    if (!cJSON_IsArray(list))
        return;
    g_clear_pointer(globs, g_ptr_array_unref);
    *globs = glob_list_new();
    JSON_EACH (item, list) {
        const char *pattern = cJSON_IsString(item) ? item->valuestring : "";
        gboolean is_outermost = g_str_has_prefix(pattern, "${configDir}/");
        pattern += is_outermost ? strlen("${configDir}/") : 0;
        g_autofree char *beneath = g_build_filename(pattern, "**", NULL);
        const char *forms[] = {pattern, beneath};
        for (gsize i = 0; i < G_N_ELEMENTS(forms); i++) {
            Glob *glob = glob_new(forms[i], is_outermost ? reading->dir : dir, NULL);
            if (glob)
                g_ptr_array_add(*globs, glob);
        }
    }
}

static void lay_references(Reading *reading, const cJSON *references, const char *dir)
{
    JSON_EACH (reference, references) {
        const char *name = json_string(reference, "path");
        g_autofree char *path = name ? g_canonicalize_filename(name, dir) : NULL;
        if (path) {
            const char *rest = g_str_has_suffix(path, ".json") ? NULL : "tsconfig.json";
            g_ptr_array_add(reading->tsconfig->references, g_build_filename(path, rest, NULL));
        }
    }
}

static void lay_file(Reading *reading, const char *path, int depth);

static void lay_extended(Reading *reading, const char *name, const char *from, int depth)
{
    Tsconfig *tsconfig = reading->tsconfig;
    if (!name || tsconfig->error)
        return;
    g_autofree char *dir = g_path_get_dirname(from);
    g_autofree char *path = find_extended(reading, name, dir);
    /* One that is missing is left out, as esbuild leaves it: a published package often extends a
     * file of the repository that it came from. */
    if (depth >= MOST_EXTENDS_DEPTH)
        tsconfig->error = g_strdup_printf("%s extends itself.\nBreak the circle.", from);
    else if (path)
        lay_file(reading, path, depth + 1);
    else if (!tsconfig->warning)
        tsconfig->warning =
            g_strdup_printf("%s extends %s, which is missing, so its options do not apply.\n"
                            "Install the project's packages, or mend `extends`.",
                            from, name);
}

static void lay_file(Reading *reading, const char *path, int depth)
{
    Tsconfig *tsconfig = reading->tsconfig;
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) json = reading->read_json(path, reading->data, &error);
    if (!json) {
        tsconfig->error = g_strdup(error->message);
        return;
    }
    const cJSON *extends = json_get(json, "extends");
    lay_extended(reading, cJSON_GetStringValue(extends), path, depth);
    JSON_EACH (name, extends)
        lay_extended(reading, cJSON_GetStringValue(name), path, depth);

    g_autofree char *dir = g_path_get_dirname(path);
    lay_options(reading, json_get(json, "compilerOptions"), dir);
    lay_globs(&tsconfig->files, reading, json_get(json, "files"), dir);
    lay_globs(&tsconfig->include, reading, json_get(json, "include"), dir);
    lay_globs(&tsconfig->exclude, reading, json_get(json, "exclude"), dir);
    if (depth == 0)
        lay_references(reading, json_get(json, "references"), dir);
}

Tsconfig *tsconfig_new(const char *path)
{
    Tsconfig *tsconfig = g_new0(Tsconfig, 1);
    tsconfig->path = g_strdup(path);
    tsconfig->options = cJSON_CreateObject();
    tsconfig->references = g_ptr_array_new_with_free_func(g_free);
    return tsconfig;
}

void tsconfig_lay(Tsconfig *tsconfig, const cJSON *options)
{
    g_autofree char *dir = g_path_get_dirname(tsconfig->path);
    lay_options(&(Reading){tsconfig, dir}, options, dir);
}

Tsconfig *tsconfig_read(const char *path, ClaimFunc claim, ReadJsonFunc read_json, gpointer data)
{
    Tsconfig *tsconfig = tsconfig_new(path);
    g_autofree char *dir = g_path_get_dirname(path);
    Reading reading = {tsconfig, dir, claim, read_json, data};
    lay_file(&reading, path, 0);
    return tsconfig;
}

void tsconfig_free(Tsconfig *tsconfig)
{
    if (!tsconfig)
        return;
    g_free(tsconfig->path);
    cJSON_Delete(tsconfig->options);
    g_free(tsconfig->base_url);
    g_free(tsconfig->paths_dir);
    g_ptr_array_unref(tsconfig->references);
    g_clear_pointer(&tsconfig->files, g_ptr_array_unref);
    g_clear_pointer(&tsconfig->include, g_ptr_array_unref);
    g_clear_pointer(&tsconfig->exclude, g_ptr_array_unref);
    g_free(tsconfig->error);
    g_free(tsconfig->warning);
    g_free(tsconfig);
}

static gboolean any_matches(const GPtrArray *globs, const char *file)
{
    return globs && glob_list_matches(globs, file);
}

gboolean tsconfig_covers(const Tsconfig *tsconfig, const char *file)
{
    g_autofree char *dir = g_path_get_dirname(tsconfig->path);
    gboolean included = tsconfig->files || tsconfig->include ? any_matches(tsconfig->include, file)
                                                             : path_is_within(file, dir);
    return any_matches(tsconfig->files, file) ||
           (included && !any_matches(tsconfig->exclude, file));
}

static gboolean any_reaches(const GPtrArray *globs, const char *dir)
{
    for (guint i = 0; globs && i < globs->len; i++) {
        if (glob_reach(globs->pdata[i], dir) != GLOB_REACH_NONE)
            return TRUE;
    }
    return FALSE;
}

gboolean tsconfig_reaches(const Tsconfig *tsconfig, const char *dir)
{
    if (any_reaches(tsconfig->files, dir))
        return TRUE;
    if (tsconfig->exclude ? any_matches(tsconfig->exclude, dir)
                          : g_strcmp0(dir, json_string(tsconfig->options, "outDir")) == 0)
        return FALSE;
    if (tsconfig->files || tsconfig->include)
        return any_reaches(tsconfig->include, dir);
    g_autofree char *top = g_path_get_dirname(tsconfig->path);
    return path_is_within(top, dir) ||
           (path_is_within(dir, top) && !strstr(dir + strlen(top), "/."));
}

static void widen(char *top, const GPtrArray *globs)
{
    for (guint i = 0; globs && i < globs->len; i++) {
        while (!path_is_within(glob_prefix(globs->pdata[i]), top))
            path_climb(top);
    }
}

char *tsconfig_top(const Tsconfig *tsconfig)
{
    char *top = g_path_get_dirname(tsconfig->path);
    widen(top, tsconfig->files);
    widen(top, tsconfig->include);
    return top;
}
