#include "exec/variant.h"

#include <string.h>
#include <unistd.h>

#include "base/os.h"

/* Counted, since the compiler may still be at work on it when the variant is freed. */
typedef struct {
    int fd; /* -1 if there is none */
    gboolean is_compiling;
    Emit *emit; /* may be NULL */
} Text;

struct Variant {
    Graph *graph;
    gboolean compiles;
    GHashTable *texts; /* by path */
};

static void clear_text(gpointer data)
{
    Text *text = data;
    if (text->fd >= 0)
        close(text->fd);
    g_clear_pointer(&text->emit, emit_unref);
}

static void release_text(gpointer text)
{
    g_rc_box_release_full(text, clear_text);
}

Variant *variant_new(Graph *graph, gboolean compiles)
{
    const Variant variant = {graph, compiles,
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_text)};
    return g_memdup2(&variant, sizeof variant);
}

void variant_free(Variant *variant)
{
    g_hash_table_unref(variant->texts);
    g_free(variant);
}

static void on_compiled(Emit *emit, gpointer data)
{
    Text *text = data;
    text->emit = emit_ref(emit);
    text->is_compiling = FALSE;
    release_text(text);
}

void variant_add(Variant *variant, const char *path, const char *text)
{
    Text *own = g_rc_box_new0(Text);
    own->fd = os_memory_file(text, strlen(text));
    own->is_compiling = variant->compiles && compile_is_script(path);
    g_hash_table_insert(variant->texts, g_strdup(path), own);
    if (own->is_compiling)
        graph_compile_text(variant->graph, path, text, on_compiled, g_rc_box_acquire(own));
}

static gboolean is_compiling(gpointer path, gpointer text, gpointer unused)
{
    return ((const Text *)text)->is_compiling;
}

gboolean variant_is_compiling(const Variant *variant)
{
    return g_hash_table_find(variant->texts, is_compiling, NULL) != NULL;
}

static gboolean lacks_file(gpointer path, gpointer text, gpointer unused)
{
    return ((const Text *)text)->fd < 0;
}

gboolean variant_is_incomplete(const Variant *variant)
{
    return g_hash_table_find(variant->texts, lacks_file, NULL) != NULL;
}

const Emit *variant_emit(const Variant *variant, const Module *module)
{
    const Text *text = variant ? g_hash_table_lookup(variant->texts, module->entry->path) : NULL;
    return text && text->emit ? text->emit : module->emit;
}

cJSON *variant_describe(const Variant *variant)
{
    cJSON *files = cJSON_CreateObject();
    GHashTableIter each;
    g_hash_table_iter_init(&each, variant->texts);
    for (gpointer path, text; g_hash_table_iter_next(&each, &path, &text);) {
        g_autofree char *name = os_share_descriptor(((const Text *)text)->fd);
        json_add_string(files, path, name);
    }
    return files;
}
