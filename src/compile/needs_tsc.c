#include "compile/needs_tsc.h"

#include <string.h>

#include "compile/pattern.h"
#include "compile/ts_declarations.h"
#include "compile/ts_names.h"
#include "compile/ts_typings.h"

struct NeedsTsc {
    Disk *disk;
    GHashTable *ts_names_by_config; /* Tsconfig to TsNames */
    Typings *typings;
};

NeedsTsc *needs_tsc_new(Disk *disk)
{
    NeedsTsc *needs_tsc = g_new0(NeedsTsc, 1);
    needs_tsc->disk = disk;
    needs_tsc->ts_names_by_config =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)ts_names_free);
    needs_tsc->typings = typings_new();
    return needs_tsc;
}

void needs_tsc_free(NeedsTsc *needs_tsc)
{
    g_hash_table_unref(needs_tsc->ts_names_by_config);
    typings_free(needs_tsc->typings);
    g_free(needs_tsc);
}

void needs_tsc_forget(NeedsTsc *needs_tsc)
{
    g_hash_table_remove_all(needs_tsc->ts_names_by_config);
    typings_free(needs_tsc->typings);
    needs_tsc->typings = typings_new();
}

const Entry *needs_tsc_refresh(NeedsTsc *needs_tsc, const GPtrArray *paths,
                               const DiskChanges *changes)
{
    const Entry *first = NULL;
    GHashTableIter each;
    g_hash_table_iter_init(&each, needs_tsc->ts_names_by_config);
    for (gpointer ts_names; g_hash_table_iter_next(&each, NULL, &ts_names);) {
        const Entry *cause = ts_names_refresh(ts_names, paths, changes);
        first = first ? first : cause;
    }
    return first;
}

static TsNames *ts_names_of(NeedsTsc *needs_tsc, const Tsconfig *tsconfig)
{
    TsNames *ts_names = g_hash_table_lookup(needs_tsc->ts_names_by_config, tsconfig);
    if (!ts_names) {
        ts_names = ts_names_new(needs_tsc->disk, tsconfig);
        g_hash_table_insert(needs_tsc->ts_names_by_config, (Tsconfig *)tsconfig, ts_names);
    }
    return ts_names;
}

/* tsc and Node would run all of them as ES modules, but tsx and ts-node as CommonJS, so it takes a
 * file that CommonJS cannot run to decide. */
gboolean needs_tsc_finds_module(NeedsTsc *needs_tsc, const Source *source)
{
    const char *kind = json_string(source->tsconfig->options, "module");
    return kind && pattern_finds("^(?i:es|preserve)", kind) &&
           ts_names_needs_modules(ts_names_of(needs_tsc, source->tsconfig)) &&
           !declarations_use_commonjs(source->text);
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
           pattern_finds("^(?!\\h*(?:\\*|//))(?:.*[^\\w'\"`\\v])?@[A-Za-z_$(]", source->text);
}

/* Each item of `{ a, b as c, type d }` that is not marked as a type: its name, then its alias. */
static const char item_pattern[] =
    "(?:^\\h*|,\\s*)(?!type\\s+(?!as\\b)[\\w$])([\\w$]+)(?:\\s+as\\s+([\\w$]+))?";

static char *find_imported_enum(NeedsTsc *needs_tsc, const Source *source)
{
    static const char *const imports =
        "\\bimport(?:\\s+[\\w$]+\\s*,)?\\s*\\{([^{}]*)\\}\\s*from\\s*['\"]([\\w@][^'\":]*)['\"]";
    PATTERN_EACH (import, imports, source->text) {
        g_autofree char *list = g_match_info_fetch(import, 1);
        g_autofree char *package = g_match_info_fetch(import, 2);
        PATTERN_EACH (item, item_pattern, list) {
            g_autofree char *name = g_match_info_fetch(item, 1);
            g_autofree char *alias = g_match_info_fetch(item, 2);
            g_autofree char *use = g_strconcat(alias && *alias ? alias : name, ".", NULL);
            if (g_ascii_isupper(*name) && strstr(source->text, use) &&
                typings_declare_enum(needs_tsc->typings, source->path, package, name))
                return g_steal_pointer(&name);
        }
    }
    return NULL;
}

/* A name that the project does not declare comes from a package. In CommonJS a type among those is
 * merely undefined, but an ES module would fail to link. */
static gboolean may_be_type(TsNames *ts_names, const char *name, gboolean is_module)
{
    NameKind kind = ts_names_kind_of(ts_names, name);
    return kind == NAME_TYPE || (kind == NAME_UNKNOWN && is_module && g_ascii_isupper(*name));
}

static char *find_exported_type(TsNames *ts_names, const Source *source, gboolean is_module)
{
    /* The search stops at each of a pattern's first letter, so this one starts at the rarest. */
    static const char *const exports =
        "xport(?<=\\bexport)(?|\\s*\\{((?:(?!export\\s*\\{)[^}])*)\\}(\\s*from\\b)?|"
        "\\s+default\\s+([\\w$]+)\\s*(?:;|$))";
    g_autoptr(GHashTable) own = NULL;
    PATTERN_EACH (export, exports, source->text) {
        g_autofree char *list = g_match_info_fetch(export, 1);
        g_autofree char *from = g_match_info_fetch(export, 2);
        own = own ? own : declarations_scan(source->path, source->text);
        PATTERN_EACH (item, item_pattern, list) {
            g_autofree char *name = g_match_info_fetch(item, 1);
            gboolean is_own = !(from && *from) && g_hash_table_contains(own, name);
            if (!is_own && may_be_type(ts_names, name, is_module))
                return g_steal_pointer(&name);
        }
    }
    return NULL;
}

char *needs_tsc_reason(NeedsTsc *needs_tsc, const Source *source, gboolean is_module)
{
    if (has_metadata(source))
        return g_strdup("uses decorator metadata");
    if (is_isolated(source->tsconfig))
        return NULL;
    TsNames *ts_names = ts_names_of(needs_tsc, source->tsconfig);
    g_autofree char *name = g_strdup(ts_names_enum_in(ts_names, source->text));
    if (name || (name = find_imported_enum(needs_tsc, source)))
        return g_strdup_printf("uses the const enum %s", name);

    /* Without the compiler, most of these run all the same, and the others say what is missing. */
    name = find_exported_type(ts_names, source, is_module);
    if (!name || !typings_find_typescript(source->tsconfig->path))
        return NULL;
    if (ts_names_kind_of(ts_names, name) == NAME_TYPE)
        return g_strdup_printf("re-exports the type %s", name);
    return g_strdup_printf("re-exports %s, which may be a type", name);
}

gboolean needs_tsc_needs_enums(NeedsTsc *needs_tsc, const Tsconfig *tsconfig)
{
    return is_isolated(tsconfig) || !ts_names_has_ambient_enum(ts_names_of(needs_tsc, tsconfig));
}
