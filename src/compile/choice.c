#include "compile/choice.h"

#include <string.h>

#include "compile/census.h"
#include "compile/declarations.h"
#include "compile/pattern.h"
#include "compile/typings.h"

struct Chooser {
    Disk *disk;
    GHashTable *censuses; /* Tsconfig to Census */
    Typings *typings;
};

Chooser *chooser_new(Disk *disk)
{
    Chooser *chooser = g_new0(Chooser, 1);
    chooser->disk = disk;
    chooser->censuses = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)census_free);
    chooser->typings = typings_new();
    return chooser;
}

void chooser_free(Chooser *chooser)
{
    g_hash_table_unref(chooser->censuses);
    typings_free(chooser->typings);
    g_free(chooser);
}

void chooser_forget(Chooser *chooser)
{
    g_hash_table_remove_all(chooser->censuses);
    typings_free(chooser->typings);
    chooser->typings = typings_new();
}

const Entry *chooser_refresh(Chooser *chooser, const GPtrArray *paths, const DiskChanges *changes)
{
    const Entry *first = NULL;
    GHashTableIter each;
    g_hash_table_iter_init(&each, chooser->censuses);
    for (gpointer census; g_hash_table_iter_next(&each, NULL, &census);) {
        const Entry *cause = census_refresh(census, paths, changes);
        first = first ? first : cause;
    }
    return first;
}

static Census *census_of(Chooser *chooser, const Tsconfig *tsconfig)
{
    Census *census = g_hash_table_lookup(chooser->censuses, tsconfig);
    if (!census) {
        census = census_new(chooser->disk, tsconfig);
        g_hash_table_insert(chooser->censuses, (Tsconfig *)tsconfig, census);
    }
    return census;
}

/* tsc and Node would run all of them as ES modules, but tsx and ts-node as CommonJS, so it takes a
 * file that CommonJS cannot run to decide. */
gboolean chooser_finds_module(Chooser *chooser, const Source *source)
{
    static const char *const commonjs =
        "\\b(?:require\\s*[(.]|__dirname\\b|__filename\\b|module\\.exports\\b|export\\s*=)";
    const char *kind = json_string(source->tsconfig->options, "module");
    return kind && pattern_finds("^(?i:es|preserve)", kind) &&
           census_needs_modules(census_of(chooser, source->tsconfig)) &&
           !pattern_finds(commonjs, source->text);
}

/* With either option, tsc itself refuses all that needs other files to be compiled. */
static gboolean is_isolated(const Tsconfig *tsconfig)
{
    return json_bool(tsconfig->options, "isolatedModules") ||
           json_bool(tsconfig->options, "verbatimModuleSyntax");
}

static gboolean has_metadata(const Source *source)
{
    return json_bool(source->tsconfig->options, "emitDecoratorMetadata") &&
           pattern_finds("^(?!\\s*(?:\\*|//))(?:.*[^\\w'\"`\\n])?@[A-Za-z_$(]", source->text);
}

/* Each item of `{ a, b as c, type d }` that is not marked as a type: its name, then its alias. */
static const char item_pattern[] =
    "(?:^|,)\\s*(?!type\\s+(?!as\\b)[\\w$])([\\w$]+)(?:\\s+as\\s+([\\w$]+))?";

static char *find_imported_enum(Chooser *chooser, const Source *source)
{
    static const char *const imports =
        "\\bimport\\s*(?:[\\w$]+\\s*,\\s*)?\\{([^}]*)\\}\\s*from\\s*['\"]([\\w@][^'\":]*)['\"]";
    PATTERN_EACH (import, imports, source->text) {
        g_autofree char *list = g_match_info_fetch(import, 1);
        g_autofree char *package = g_match_info_fetch(import, 2);
        PATTERN_EACH (item, item_pattern, list) {
            g_autofree char *name = g_match_info_fetch(item, 1);
            g_autofree char *alias = g_match_info_fetch(item, 2);
            g_autofree char *use = g_strconcat(alias && *alias ? alias : name, ".", NULL);
            if (g_ascii_isupper(*name) && strstr(source->text, use) &&
                typings_declare_enum(chooser->typings, source->path, package, name))
                return g_steal_pointer(&name);
        }
    }
    return NULL;
}

/* A name that the project does not declare comes from a package. In CommonJS a type among those is
 * merely undefined, but an ES module would fail to link. */
static gboolean may_be_type(Census *census, const char *name, gboolean is_module)
{
    NameKind kind = census_kind_of(census, name);
    return kind == NAME_TYPE || (kind == NAME_UNKNOWN && is_module && g_ascii_isupper(*name));
}

static char *find_exported_type(Census *census, const Source *source, gboolean is_module)
{
    /* The search stops at each of a pattern's first letter, so this one starts at the rarest. */
    static const char *const exports = "xport(?<=\\bexport)(?|\\s*\\{([^}]*)\\}(\\s*from\\b)?|\\s+"
                                       "default\\s+([\\w$]+)\\s*(?:;|$))";
    g_autoptr(GHashTable) own = NULL;
    PATTERN_EACH (export, exports, source->text) {
        g_autofree char *list = g_match_info_fetch(export, 1);
        g_autofree char *from = g_match_info_fetch(export, 2);
        own = own ? own : declarations_scan(source->path, source->text);
        PATTERN_EACH (item, item_pattern, list) {
            g_autofree char *name = g_match_info_fetch(item, 1);
            gboolean is_own = !(from && *from) && g_hash_table_contains(own, name);
            if (!is_own && may_be_type(census, name, is_module))
                return g_steal_pointer(&name);
        }
    }
    return NULL;
}

char *chooser_reason(Chooser *chooser, const Source *source, gboolean is_module)
{
    if (has_metadata(source))
        return g_strdup("uses decorator metadata");
    if (is_isolated(source->tsconfig))
        return NULL;
    Census *census = census_of(chooser, source->tsconfig);
    g_autofree char *name = g_strdup(census_enum_in(census, source->text));
    if (name || (name = find_imported_enum(chooser, source)))
        return g_strdup_printf("uses the const enum %s", name);

    /* Without the compiler, most of these run all the same, and the others say what is missing. */
    name = find_exported_type(census, source, is_module);
    if (!name || !typings_find_typescript(source->tsconfig->path))
        return NULL;
    if (census_kind_of(census, name) == NAME_TYPE)
        return g_strdup_printf("re-exports the type %s", name);
    return g_strdup_printf("re-exports %s, which may be a type", name);
}

gboolean chooser_needs_enums(Chooser *chooser, const Tsconfig *tsconfig)
{
    return is_isolated(tsconfig) || !census_has_ambient_enum(census_of(chooser, tsconfig));
}
