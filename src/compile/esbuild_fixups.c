#include "compile/esbuild_fixups.h"

#include <string.h>

#include "compile/pattern.h"

/* As tsc's, an export can be assigned to, and is undefined when a circle of imports reads it early.
 */
static const char export_helper[] =
    "function __export(target,all){for(const name in all)Object.defineProperty(target,name,{"
    "get(){try{return all[name]()}catch{}},set(value){all[name]=()=>value},"
    "enumerable:true,configurable:true})}";

static const char to_commonjs_helper[] =
    "function __toCommonJS(all){return Object.defineProperty(all,\"__esModule\",{value:true})}";

/* The importer gets the module's own exports, not a copy, so that others see what it stubs. */
static const char to_esm_helper[] =
    "function __toESM(all,isNode){return all?.__esModule&&!isNode?all:_$toESM(all,isNode)}";

static const char literal_to_esm_helper[] =
    "function __toESM(all){return all?.__esModule?all:Object(all)!==all?_$toESM(all):"
    "new Proxy(all,{get:(_,name)=>name===\"default\"?all:all[name]})}";

/* Libraries that stub refuse an accessor, so what cannot change becomes a plain property. */
static const char settle_start[] = "for(const name of[";
static const char settle_end[] = "])Object.defineProperty(stdin_exports,name,"
                                 "{value:stdin_exports[name],writable:true});";

/* For `import x = require()` in an ES module. */
static const char require_helper[] =
    "import{createRequire as __createRequire}from\"node:module\";"
    "function require(name){return __createRequire(import.meta.url)(name)}";

gboolean fixups_find_renamed(const char *code, const char *source)
{
    static const char *const pattern =
        "(?|\\b(?:function[ *]|class )([\\w$]+)|"
        "(?<![\\w$.])([\\w$]*\\d|\\w+_default)=(?:async\\b|function\\b|class\\b|\\(|[\\w$]+=>))";
    /* The code keeps the source's order, so a search from the last name takes linear time. */
    const char *last = source;
    PATTERN_EACH (match, pattern, code) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        const char *found = pattern_find_word(last, name);
        last = found ? found : pattern_find_word(source, name);
        if (!last)
            return TRUE;
    }
    return FALSE;
}

/* Gives one of esbuild's helpers a name that starts with _$, and adds a function in its place. */
static gboolean replace_helper(GString *code, const char *name, const char *helper)
{
    g_autofree char *definition = g_strconcat("var ", name, "=", NULL);
    char *at = strstr(code->str, definition);
    const char *body = strstr(code->str, "var stdin_exports=");
    if (!at || (body && at > body))
        return FALSE;
    at[strlen("var _")] = '$';
    g_string_append(code, helper);
    return TRUE;
}

/* esbuild renames what shadows a module's own name, so a declaration of one is at the top level. */
static GHashTable *list_constants(const char *code)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    PATTERN_EACH (match, "\\b(?|(?:function[ *]|class |const )([\\w$]+)|var (stdin_default)=)",
                  code)
        g_hash_table_add(names, g_match_info_fetch(match, 1));
    PATTERN_EACH (match, "\\b(?:let|var) (?!stdin_default)([\\w$]+)", code) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_hash_table_remove(names, name); /* the other was in a string */
    }
    return names;
}

static void settle_exports(GString *fixed, const char *code)
{
    g_autoptr(GMatchInfo) list =
        pattern_match("__export\\(stdin_exports,\\{((?:(?!__export\\().)*?)\\}\\);", code);
    g_autofree char *entries = g_match_info_matches(list) ? g_match_info_fetch(list, 1) : NULL;
    g_autoptr(GHashTable) constants = list_constants(code);
    g_string_append(fixed, settle_start);
    PATTERN_EACH (entry, "(?:^|,)([\\w$]+):\\(\\)=>([\\w$]+)(?=,|$)", entries ? entries : "") {
        g_autofree char *name = g_match_info_fetch(entry, 1);
        g_autofree char *local = g_match_info_fetch(entry, 2);
        if (g_hash_table_contains(constants, local))
            g_string_append_printf(fixed, "\"%s\",", name);
    }
    g_string_append(fixed, settle_end);
}

static gboolean lacks_require(const char *code, const char *source)
{
    return strstr(code, "=require(") &&
           pattern_finds("\\bimport\\s+[\\w$]+\\s*=\\s*require\\b", source) &&
           !pattern_finds("\\b(?:const|let|var|function) require\\b", code);
}

/* They are parameters of the function that Node wraps the module in, so only a `var` may take their
 * names. No column moves. */
static void allow_own_paths(GString *fixed, const char *source)
{
    PATTERN_EACH (match, "^(?:export )?(const|let) (__(?:dir|file)name)\\b", source) {
        g_autofree char *keyword = g_match_info_fetch(match, 1);
        g_autofree char *name = g_match_info_fetch(match, 2);
        g_autofree char *old = g_strdup_printf("%s %s=", keyword, name);
        g_autofree char *new = g_strdup_printf("%-*s %s=", (int)strlen(keyword), "var", name);
        g_string_replace(fixed, old, new, 1);
    }
}

char *fixups_apply(const char *code, const char *source, Format format, gboolean is_literal)
{
    GString *fixed = g_string_new(code);
    if (format == FORMAT_COMMONJS) {
        replace_helper(fixed, "__toESM", is_literal ? literal_to_esm_helper : to_esm_helper);
        replace_helper(fixed, "__toCommonJS", to_commonjs_helper);
        if (replace_helper(fixed, "__export", export_helper))
            settle_exports(fixed, code);
        allow_own_paths(fixed, source);
    } else if (format == FORMAT_MODULE && lacks_require(code, source)) {
        g_string_append(fixed, require_helper);
    }
    return g_string_free(fixed, FALSE);
}
