#include "resolve/resolve.h"

#include <string.h>

#include "base/path.h"
#include "resolve/subpath.h"

typedef struct {
    const Resolver *resolver;
    const char *from;
    gboolean from_typescript, is_require;
    GPtrArray *missed;
} Search;

/* The sources that compile to each JavaScript extension. */
static const struct {
    const char *extension;
    const char *const sources[4];
} twins[] = {
    {".js", {".ts", ".tsx", ".jsx"}},
    {".jsx", {".tsx", ".ts"}},
    {".mjs", {".mts"}},
    {".cjs", {".cts"}},
};

static const char *const typescript_order[] = {".ts",   ".tsx",  ".js", ".jsx",
                                               ".json", ".node", NULL};
static const char *const javascript_order[] = {".js",  ".json", ".node", ".ts",
                                               ".tsx", ".jsx",  NULL};

static Entry *probe(const Search *search, const char *path)
{
    Entry *entry = disk_lookup(search->resolver->disk, path);
    entry->probed = TRUE;
    if (entry->kind == ENTRY_ABSENT && search->missed)
        g_ptr_array_add(search->missed, entry);
    return entry;
}

static Entry *try_endings(const Search *search, const char *stem, gsize length,
                          const char *const *endings)
{
    for (; *endings; endings++) {
        g_autofree char *path = g_strdup_printf("%.*s%s", (int)length, stem, *endings);
        Entry *entry = probe(search, path);
        if (entry->kind == ENTRY_FILE)
            return entry;
    }
    return NULL;
}

static Entry *try_exact(const Search *search, const char *path)
{
    return try_endings(search, path, strlen(path), (const char *const[]){"", NULL});
}

static Entry *try_twins(const Search *search, const char *path)
{
    for (gsize i = 0; i < G_N_ELEMENTS(twins); i++) {
        if (g_str_has_suffix(path, twins[i].extension))
            return try_endings(search, path, strlen(path) - strlen(twins[i].extension),
                               twins[i].sources);
    }
    return NULL;
}

static Entry *try_extensions(const Search *search, const char *stem)
{
    return try_endings(search, stem, strlen(stem),
                       search->from_typescript ? typescript_order : javascript_order);
}

/* For TypeScript, x.ts outranks an x.js beside it, which is likely to be old output. */
static Entry *try_file(const Search *search, const char *path)
{
    Entry *found = search->from_typescript ? try_twins(search, path) : NULL;
    found = found ? found : try_exact(search, path);
    found = found || search->from_typescript ? found : try_twins(search, path);
    return found ? found : try_extensions(search, path);
}

/* The source from which tsc would build path, by the tsconfig of the package in dir. */
static Entry *try_unbuilt(const Search *search, const char *path, const char *dir)
{
    g_autofree char *manifest = g_build_filename(dir, "package.json", NULL);
    const Tsconfig *tsconfig = search->from_typescript
                                   ? manifests_tsconfig_of(search->resolver->manifests, manifest)
                                   : NULL;
    const char *out_dir = tsconfig ? json_string(tsconfig->options, "outDir") : NULL;
    if (!out_dir || !path_is_within(path, out_dir))
        return NULL;
    const char *root_dir = json_string(tsconfig->options, "rootDir");
    g_autofree char *sources = g_build_filename(dir, "src", NULL);
    const char *const roots[] = {root_dir ? root_dir : dir, root_dir ? NULL : sources, NULL};
    Entry *found = NULL;
    for (const char *const *root = roots; !found && *root; root++) {
        g_autofree char *source = g_build_filename(*root, path + strlen(out_dir), NULL);
        found = try_twins(search, source);
    }
    return found;
}

/* Whether `tsc -b` would build the package in dir before the importer runs. */
static gboolean is_built_first(const Search *search, const char *dir)
{
    const Package *own = manifests_package_of(search->resolver->manifests, search->from);
    if (own && strcmp(own->dir, dir) == 0)
        return TRUE;
    const Tsconfig *tsconfig = manifests_tsconfig_of(search->resolver->manifests, search->from);
    for (guint i = 0; tsconfig && i < tsconfig->references->len; i++) {
        if (path_is_within(tsconfig->references->pdata[i], dir))
            return TRUE;
    }
    return FALSE;
}

/* What a package's manifest names, unless that is output which is missing or may be old. */
static Entry *try_source_of(const Search *search, const char *path, const char *dir)
{
    gboolean is_wanted =
        search->from_typescript && (is_built_first(search, dir) || !try_exact(search, path));
    return is_wanted ? try_unbuilt(search, path, dir) : NULL;
}

static Entry *try_index(const Search *search, const char *dir)
{
    g_autofree char *index = g_build_filename(dir, "index", NULL);
    return try_extensions(search, index);
}

static Entry *try_folder(const Search *search, const char *path)
{
    const Entry *dir = probe(search, path);
    if (dir->kind != ENTRY_DIR)
        return NULL;
    const Package *package = manifests_package_at(search->resolver->manifests, dir->path);
    const char *main_name = package ? json_string(package->json, "main") : NULL;
    g_autofree char *main_path = main_name ? g_canonicalize_filename(main_name, dir->path) : NULL;
    Entry *found = main_path ? try_source_of(search, main_path, dir->path) : NULL;
    found = found || !main_path ? found : try_file(search, main_path);
    found = found || !main_path ? found : try_index(search, main_path);
    return found ? found : try_index(search, dir->path);
}

static Entry *try_path(const Search *search, const char *name, const char *dir)
{
    g_autofree char *path = g_canonicalize_filename(name, dir);
    if (path_is_installed(path))
        return NULL;
    const char *last = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    gboolean names_folder = strspn(last, ".") == strlen(last);
    Entry *found = names_folder ? NULL : try_file(search, path);
    return found ? found : try_folder(search, path);
}

static Entry *try_tsconfig(const Search *search, const char *specifier)
{
    const Tsconfig *tsconfig = manifests_tsconfig_of(search->resolver->manifests, search->from);
    if (!tsconfig)
        return NULL;
    g_autofree char *star = NULL;
    const cJSON *targets = subpath_match(json_get(tsconfig->options, "paths"), specifier, &star);
    JSON_EACH (target, targets) {
        g_autoptr(GString) name = g_string_new(cJSON_GetStringValue(target));
        g_autofree char *own_dir = g_path_get_dirname(tsconfig->path);
        g_string_replace(name, "*", star, 1);
        g_string_replace(name, "${configDir}", own_dir, 1);
        Entry *found = try_path(search, name->str,
                                tsconfig->base_url ? tsconfig->base_url : tsconfig->paths_dir);
        if (found)
            return found;
    }
    return tsconfig->base_url ? try_path(search, specifier, tsconfig->base_url) : NULL;
}

/* Looks name up in the `exports` or `imports` of package. */
static Resolution try_map(const Search *search, const Package *package, const char *field,
                          const char *name)
{
    g_autofree char *target =
        subpath_target(json_get(package->json, field), name, search->is_require);
    if (!target || !g_str_has_prefix(target, "./"))
        return (Resolution){0};
    g_autofree char *path = g_canonicalize_filename(target, package->dir);
    Entry *source = try_source_of(search, path, package->dir);
    if (source)
        return (Resolution){source};
    Entry *exact = try_exact(search, path);
    Entry *found =
        exact && !path_is_within(search->from, package->dir) ? exact : try_file(search, path);
    return (Resolution){found, found == exact};
}

/* The folder of a workspace or linked package. One that is installed is no part of the graph. */
static const Entry *find_linked(const Search *search, const char *name)
{
    const char *root = search->resolver->root;
    for (g_autofree char *dir = g_strdup(search->from); path_climb(dir);) {
        g_autofree char *path = g_build_filename(dir, "node_modules", name, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_SYMLINK)) {
            const Entry *entry = probe(search, path);
            return entry->kind == ENTRY_DIR && !path_is_installed(entry->path) ? entry : NULL;
        }
        if (strcmp(dir, root) == 0 || g_file_test(path, G_FILE_TEST_EXISTS))
            break;
    }
    return NULL;
}

static Resolution try_package(const Search *search, const char *specifier)
{
    Manifests *manifests = search->resolver->manifests;
    const Package *package = manifests_package_of(manifests, search->from);
    if (*specifier == '#')
        return package ? try_map(search, package, "imports", specifier) : (Resolution){0};

    const char *scope_end = *specifier == '@' ? strchr(specifier, '/') : NULL;
    const char *rest = strchrnul(scope_end ? scope_end + 1 : specifier, '/');
    g_autofree char *name = g_strndup(specifier, rest - specifier);
    g_autofree char *subpath = g_strconcat(".", rest, NULL);
    if (package && json_get(package->json, "exports") &&
        g_strcmp0(json_string(package->json, "name"), name) == 0)
        return try_map(search, package, "exports", subpath);

    const Entry *dir = find_linked(search, name);
    package = dir ? manifests_package_at(manifests, dir->path) : NULL;
    if (package && json_get(package->json, "exports"))
        return try_map(search, package, "exports", subpath);
    return (Resolution){dir ? try_path(search, subpath, dir->path) : NULL};
}

static gboolean is_path(const char *specifier)
{
    gsize dots = strspn(specifier, ".");
    return dots <= 2 && (specifier[dots] == '/' || (dots > 0 && specifier[dots] == '\0'));
}

/* An `import` names a URL, which may have a query and escapes. A name that only looks so wins. */
static Entry *try_relative(const Search *search, const char *specifier)
{
    g_autofree char *dir = g_path_get_dirname(search->from);
    Entry *found = is_path(specifier) ? try_path(search, specifier, dir) : NULL;
    if (found || search->is_require)
        return found;
    const char *start = specifier + (is_path(specifier) ? 0 : strlen("file://"));
    g_autofree char *name = g_uri_unescape_segment(start, start + strcspn(start, "?#"), NULL);
    return name && strcmp(name, specifier) != 0 ? try_path(search, name, dir) : NULL;
}

Resolution resolve_import(const Resolver *resolver, const char *from, const char *specifier,
                          gboolean is_require, GPtrArray *missed)
{
    gboolean from_typescript = g_str_has_suffix(from, "ts") || g_str_has_suffix(from, ".tsx");
    const Search search = {resolver, from, from_typescript, is_require, missed};
    Resolution found = {0};
    if (is_path(specifier) || g_str_has_prefix(specifier, "file://")) {
        found.entry = try_relative(&search, specifier);
    } else if (*specifier && !g_str_has_prefix(specifier, "node:")) {
        found.entry = try_tsconfig(&search, specifier);
        if (!found.entry && !g_uri_peek_scheme(specifier))
            found = try_package(&search, specifier);
    }
    if (found.entry &&
        (path_is_installed(found.entry->path) || g_str_has_suffix(found.entry->path, ".d.ts")))
        return (Resolution){0};
    return found;
}
