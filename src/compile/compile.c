#include "compile/compile.h"

#include <string.h>

#include "base/text.h"
#include "compile/esbuild_fixups.h"
#include "compile/pattern.h"

typedef enum {
    BY_NODE,
    BY_PACKAGE,
    ALWAYS_MODULE,
    ALWAYS_COMMONJS
} FormatRule;

static const struct Language {
    const char *extension, *loader;
    FormatRule rule;
} languages[] = {
    {".ts", "ts", BY_PACKAGE},       {".tsx", "tsx", BY_PACKAGE}, {".mts", "ts", ALWAYS_MODULE},
    {".cts", "ts", ALWAYS_COMMONJS}, {".jsx", "jsx", BY_PACKAGE}, {".js", "js", BY_NODE},
    {".mjs", "js", BY_NODE},         {".cjs", "js", BY_NODE},
};

/* Without comments and layout, the emit hashes the same after an edit to them. */
static const char *const common_flags[] = {
    "--minify-whitespace",     "--legal-comments=none", "--charset=utf8",  "--sourcemap=external",
    "--sources-content=false", "--log-level=silent",    "--platform=node", NULL,
};

/* The oldest Node that perch supports, so that one emit serves every version. */
static const char target_flag[] = "--target=node20.19";
static const char commonjs_flag[] = "--format=cjs";

/* A module stays strict when tsc makes CommonJS of it. esbuild leaves that to the tsconfig. */
static const char strict_flag[] = "--banner=\"use strict\";";

/* It wraps functions in calls of a helper, which one that is sent elsewhere as text then lacks. So
 * it is used only for a file in which esbuild was seen to rename one. */
static const char keep_names_flag[] = "--keep-names";

/* The compiler options that esbuild reads. Others must not cause a miss. */
static const char *const emit_options[] = {
    "alwaysStrict",
    "experimentalDecorators",
    "importsNotUsedAsValues",
    "jsx",
    "jsxFactory",
    "jsxFragmentFactory",
    "jsxImportSource",
    "preserveValueImports",
    "strict",
    "target",
    "useDefineForClassFields",
    "verbatimModuleSyntax",
};

static const struct Language *language_of(const char *path)
{
    for (gsize i = 0; i < G_N_ELEMENTS(languages); i++) {
        if (g_str_has_suffix(path, languages[i].extension))
            return &languages[i];
    }
    return NULL;
}

gboolean compile_is_script(const char *path)
{
    return language_of(path) != NULL;
}

static char *tsconfig_flag(const Tsconfig *tsconfig)
{
    g_autoptr(cJSON) options = cJSON_CreateObject();
    for (gsize i = 0; tsconfig && i < G_N_ELEMENTS(emit_options); i++) {
        const cJSON *value = json_get(tsconfig->options, emit_options[i]);
        if (value)
            cJSON_AddItemToObject(options, emit_options[i], cJSON_Duplicate(value, TRUE));
    }
    /* JSX that is left to a later tool has to be compiled here, as those tools do. */
    const char *jsx = json_string(options, "jsx");
    if (jsx && (!g_ascii_strcasecmp(jsx, "preserve") || !g_ascii_strcasecmp(jsx, "react-native"))) {
        const char *instead = json_get(options, "jsxFactory") ? "react" : "react-jsx";
        cJSON_ReplaceItemInObjectCaseSensitive(options, "jsx", cJSON_CreateString(instead));
    }
    g_autofree char *text = json_print(options);
    return g_strdup_printf("--tsconfig-raw={\"compilerOptions\":%s}", text);
}

gboolean compile_is_typescript(const char *path)
{
    return g_str_has_prefix(language_of(path)->loader, "ts");
}

const Tsconfig *compile_tsconfig(Manifests *manifests, const char *path)
{
    return language_of(path)->rule == BY_NODE ? NULL : manifests_tsconfig_of(manifests, path);
}

static const char *package_type(Manifests *manifests, const char *path)
{
    const Package *package = manifests_package_of(manifests, path);
    return package ? json_string(package->json, "type") : NULL;
}

void compile_plan_format(Manifests *manifests, const char *path, CompilePlan *plan)
{
    FormatRule rule = language_of(path)->rule;
    gboolean is_module =
        rule == ALWAYS_MODULE ||
        (rule == BY_PACKAGE && g_strcmp0(package_type(manifests, path), "module") == 0);
    plan->format = is_module ? FORMAT_MODULE : FORMAT_COMMONJS;
    plan->may_be_module = !is_module && rule == BY_PACKAGE;
    if (rule == BY_NODE)
        plan->format = FORMAT_AS_IS;
}

static gboolean lacks_interop(const Tsconfig *tsconfig)
{
    const char *kind = tsconfig ? json_string(tsconfig->options, "module") : NULL;
    return kind && g_ascii_strcasecmp(kind, "commonjs") == 0 &&
           !json_bool(tsconfig->options, "esModuleInterop");
}

static gboolean is_always_strict(const Tsconfig *tsconfig)
{
    const cJSON *options = tsconfig ? tsconfig->options : NULL;
    return json_bool(options, json_get(options, "alwaysStrict") ? "alwaysStrict" : "strict");
}

void compile_plan_flags(Manifests *manifests, const char *path, gboolean after_tsc,
                        CompilePlan *plan)
{
    const Tsconfig *tsconfig = after_tsc ? NULL : compile_tsconfig(manifests, path);
    gboolean converts = plan->format == FORMAT_COMMONJS && !after_tsc;
    plan->may_be_module &= converts;
    plan->is_literal = lacks_interop(tsconfig);
    plan->may_be_sloppy = converts && !is_always_strict(tsconfig);
    plan->may_rename = plan->format != FORMAT_AS_IS;

    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    g_autofree char *loader =
        g_strconcat("--loader=", after_tsc ? "js" : language_of(path)->loader, NULL);
    g_autofree char *options = tsconfig_flag(tsconfig);
    g_strv_builder_addv(flags, (const char **)common_flags);
    g_strv_builder_add_many(flags, loader, options,
                            plan->may_rename ? target_flag : keep_names_flag,
                            converts ? commonjs_flag : NULL, NULL);
    plan->flags = g_strv_builder_end(flags);

    /* Node reads the `type` for JavaScript itself, but a change to it must still count. */
    Hash hash = hash_join_text(hash_text(ESBUILD_VERSION), package_type(manifests, path));
    hash = hash_join_int(hash_join_int(hash, FIXUPS_VERSION), plan->format);
    plan->hash = hash_join_strv(hash_join_int(hash, plan->is_literal), plan->flags);
}

void compile_plan_clear(CompilePlan *plan)
{
    g_clear_pointer(&plan->flags, g_strfreev);
}

typedef struct {
    Esbuild *esbuild;
    CompilePlan plan;
    GBytes *source;
    CompileFunc done;
    gpointer data;
    Emit *emit; /* from the response; NULL if that showed the plan to be wrong */
} Compilation;

static void compilation_free(gpointer data)
{
    Compilation *compilation = data;
    compile_plan_clear(&compilation->plan);
    g_bytes_unref(compilation->source);
    g_clear_pointer(&compilation->emit, emit_unref);
    g_free(compilation);
}

/* Top-level await and import.meta make a file an ES module, as they do for Node. */
static gboolean needs_module(const cJSON *response)
{
    JSON_EACH (warning, json_get(response, "warnings")) {
        if (g_strcmp0(json_string(warning, "id"), "empty-import-meta") == 0)
            return TRUE;
    }
    JSON_EACH (error, json_get(response, "errors")) {
        const char *text = json_string(error, "text");
        if (text && g_str_has_prefix(text, "Top-level await"))
            return TRUE;
    }
    return FALSE;
}

/* esbuild counts columns in bytes, from 0. */
static Position position_of(const cJSON *location)
{
    const char *line = json_string(location, "lineText");
    gsize bytes = line ? strnlen(line, json_uint(location, "column")) : 0;
    glong characters = line ? g_utf8_strlen(line, (gssize)bytes) : 0;
    return (Position){json_uint(location, "line"), (guint)characters + 1};
}

static Emit *emit_of(const cJSON *response, const CompilePlan *plan, const char *source)
{
    const cJSON *error = cJSON_GetArrayItem(json_get(response, "errors"), 0);
    if (json_string(error, "text"))
        return emit_new_error(json_string(error, "text"), position_of(json_get(error, "location")));
    if (json_string(response, "error"))
        return emit_new_error(json_string(response, "error"), (Position){0});

    const char *code = json_string(response, "code");
    if (!code) {
        return emit_new_error("A pattern or a tagged template holds a NUL byte.\nWrite it as \\0.",
                              (Position){0});
    }
    g_autoptr(cJSON) map = cJSON_Parse(json_string(response, "map"));
    const char *mappings = json_string(map, "mappings");
    g_autofree char *fixed = fixups_apply(code, source, plan->format, plan->is_literal);
    return emit_new(plan->format, fixed, mappings ? mappings : "");
}

/* Alters the plan if the response shows it to be wrong. */
static gboolean revise(CompilePlan *plan, const cJSON *response, const char *source)
{
    const char *code = json_string(response, "code");
    if (plan->may_be_module && needs_module(response)) {
        g_clear_pointer(&plan->flags[g_strv_length(plan->flags) - 1], g_free); /* commonjs_flag */
        plan->format = FORMAT_MODULE;
    } else if (plan->may_rename && code && fixups_find_renamed(code, source)) {
        g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
        g_strv_builder_addv(flags, (const char **)plan->flags);
        g_strv_builder_add(flags, keep_names_flag);
        g_strfreev(plan->flags);
        plan->flags = g_strv_builder_end(flags);
        plan->may_rename = FALSE;
    } else {
        return FALSE;
    }
    plan->may_be_module = FALSE;
    return TRUE;
}

static void digest(const cJSON *response, gpointer data)
{
    Compilation *compilation = data;
    const char *source = g_bytes_get_data(compilation->source, NULL);
    if (!revise(&compilation->plan, response, source))
        compilation->emit = emit_of(response, &compilation->plan, source);
}

static void on_digested(gpointer data)
{
    Compilation *compilation = data;
    if (compilation->emit)
        compilation->done(compilation->emit, compilation->data);
    else
        compile_start(compilation->esbuild, &compilation->plan, compilation->source,
                      compilation->done, compilation->data);
}

/* esbuild would count it as a column of the first line, and editors do not. */
static GBytes *without_byte_order_mark(GBytes *source)
{
    gsize size = 0;
    const char *text = g_bytes_get_data(source, &size);
    gsize skipped = size > TEXT_MARK_BYTES ? text_mark_length(text) : 0;
    return g_bytes_new_from_bytes(source, skipped, size - skipped);
}

static gboolean needs_strict_flag(const CompilePlan *plan, GBytes *source)
{
    static const char *const import_or_export =
        "(?:^|;)[ \\t]*(?:import(?:\\s+[\\w$]|\\s*[{*'\"])|export(?:\\s+[\\w$]|\\s*[{*=]))";
    const char *text = g_bytes_get_data(source, NULL);
    return plan->may_be_sloppy && plan->format == FORMAT_COMMONJS && text &&
           pattern_finds(import_or_export, text);
}

void compile_start(Esbuild *esbuild, const CompilePlan *plan, GBytes *source, CompileFunc done,
                   gpointer data)
{
    Compilation *compilation = g_new0(Compilation, 1);
    *compilation = (Compilation){esbuild, *plan, without_byte_order_mark(source), done, data};
    compilation->plan.flags = g_strdupv(plan->flags);

    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)plan->flags);
    if (needs_strict_flag(plan, compilation->source))
        g_strv_builder_add(builder, strict_flag);
    g_auto(GStrv) flags = g_strv_builder_end(builder);
    static const EsbuildHooks hooks = {digest, on_digested, compilation_free};
    esbuild_transform(esbuild, flags, compilation->source, &hooks, compilation);
}
