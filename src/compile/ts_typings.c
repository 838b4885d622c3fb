#include "compile/ts_typings.h"

#include <string.h>

#include "base/json_file.h"
#include "base/path.h"
#include "compile/ts_declarations.h"

struct Typings {
    GHashTable *packages; /* a package's folder to what declarations_scan found in it */
};

Typings *typings_new(void)
{
    Typings *typings = g_new0(Typings, 1);
    typings->packages =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    return typings;
}

void typings_free(Typings *typings)
{
    g_hash_table_unref(typings->packages);
    g_free(typings);
}

static char *find_package(const char *from, const char *scope, const char *name)
{
    for (g_autofree char *dir = g_strdup(from); path_climb(dir);) {
        g_autofree char *path = g_build_filename(dir, "node_modules", scope, name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* The first `types` among the conditions of `exports`. */
static const char *exported_types(const cJSON *conditions)
{
    const char *found = json_string(conditions, "types");
    JSON_EACH (condition, conditions) {
        if (!found && !(condition->string && g_str_has_prefix(condition->string, "./")))
            found = exported_types(condition);
    }
    return found;
}

static char *main_declarations(const char *dir)
{
    g_autofree char *path = g_build_filename(dir, "package.json", NULL);
    g_autoptr(cJSON) manifest = json_read_file(path, NULL);
    const char *const names[] = {
        exported_types(json_get(manifest, "exports")),
        json_string(manifest, "types"),
        json_string(manifest, "typings"),
        json_string(manifest, "main"),
    };
    const char *name = "index";
    for (gsize i = G_N_ELEMENTS(names); i-- > 0;)
        name = names[i] ? names[i] : name;
    if (g_str_has_suffix(name, "ts") && strchr(name + 1, '.'))
        return g_build_filename(dir, name, NULL);
    gsize length = strlen(name) - (g_str_has_suffix(name, ".js") ? strlen(".js") : 0);
    return g_strdup_printf("%s/%.*s.d.ts", dir, (int)length, name);
}

static gboolean declares_enum(Typings *typings, const char *dir, const char *name)
{
    GHashTable *names = g_hash_table_lookup(typings->packages, dir);
    if (!names) {
        g_autofree char *path = main_declarations(dir);
        g_autofree char *text = NULL;
        gboolean has_enum = g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
                            g_file_get_contents(path, &text, NULL, NULL) &&
                            strstr(text, "const enum");
        names = declarations_scan(path, has_enum ? text : "");
        g_hash_table_insert(typings->packages, g_strdup(dir), names);
    }
    return (GPOINTER_TO_UINT(g_hash_table_lookup(names, name)) & DECLARED_AMBIENT_ENUM) != 0;
}

gboolean typings_declare_enum(Typings *typings, const char *from, const char *package,
                              const char *name)
{
    g_autofree char *own = find_package(from, "", package);
    g_autofree char *apart = find_package(from, "@types", package);
    return ((own && declares_enum(typings, own, name)) ||
            (apart && declares_enum(typings, apart, name))) &&
           typings_find_typescript(from);
}

gboolean typings_find_typescript(const char *from)
{
    g_autofree char *dir = find_package(from, "", "typescript");
    return dir != NULL;
}
