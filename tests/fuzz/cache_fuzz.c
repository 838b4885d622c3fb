/* The input's first line names a row of `kinds`, and the rest is the payload of such an entry. The
 * linker sends every sealed_read here, so that no checksum stands before the readers.
 *
 * A payload that opens with "@" is in GVariant's text form, which lets the seeds be read. */

#include <string.h>

#include "base/sealed.h"
#include "compile/tsc_record.h"
#include "coverage/store.h"
#include "program/compare.h"
#include "program/record.h"
#include "store/passes.h"
#include "store/store.h"
#include "support.h"

GVariant *__real_sealed_read(const char *path, const SealedFormat *format, SealedMiss *miss);
GVariant *__wrap_sealed_read(const char *path, const SealedFormat *format, SealedMiss *miss);
gsize LLVMFuzzerMutate(guint8 *data, gsize size, gsize most);
gsize LLVMFuzzerCustomMutator(guint8 *data, gsize size, gsize most, guint seed);

static GBytes *payload;
static const char *section; /* a part of the path of the entries that have it */

GVariant *__wrap_sealed_read(const char *path, const SealedFormat *format, SealedMiss *miss)
{
    if (miss)
        *miss = SEALED_ABSENT;
    if (!strstr(path + strlen(fuzz_dir()), section))
        return NULL;
    return g_variant_ref_sink(
        g_variant_new_from_bytes(G_VARIANT_TYPE(format->type), payload, FALSE));
}

static void read_file(void)
{
    const char *path =
        fuzz_write("entry", g_bytes_get_data(payload, NULL) ? g_bytes_get_data(payload, NULL) : "",
                   g_bytes_get_size(payload));
    g_autoptr(GVariant) value = __real_sealed_read(path, &(SealedFormat){1, "s"}, NULL);
}

static void read_emit(void)
{
    EmitMiss miss;
    g_autoptr(Emit) emit = emit_cache_lookup(fuzz_dir(), &(ModuleKey){0}, &miss);
    if (emit)
        emit_follow(emit, emit, emit_locate(emit, (Position){1, 9}));
}

static void read_program(void)
{
    g_autofree char *path = g_build_filename(fuzz_dir(), "a.t", NULL);
    g_autoptr(Graph) graph = graph_new(&(GraphOptions){.root = fuzz_dir()});
    g_autoptr(Program) program = program_new(graph, &(ProgramSpec){path, ""}, NULL);
    program_restore(program, fuzz_dir());
    if (!program_load(program))
        return;
    g_auto(ProgramChange) change = program_compare(program);
    program_identity(program);
}

static void read_whole(void)
{
    g_autofree char *path = g_build_filename(fuzz_dir(), "whole", NULL);
    g_autoptr(Disk) disk = disk_new(NULL, NULL);
    tsc_record_free(tsc_record_new(disk, fuzz_dir(), path));
}

static void read_pass(void)
{
    g_autoptr(Pass) pass = pass_find(fuzz_dir(), (Hash){0});
    for (guint i = 0; pass && i < pass->nodes->len; i++) {
        const StoredNode *node = &g_array_index(pass->nodes, StoredNode, i);
        g_assert_cmpuint(node->parent, <=, i);
        g_assert_true(node->duration_ms >= 0 && node->duration_ms <= G_MAXINT);
        fuzz_check_text(node->title);
    }
}

static gboolean keep_file(Node *node, gpointer store)
{
    if (node->file)
        store_keep_file(store, node);
    return !node->file;
}

static void read_state(void)
{
    g_autoptr(Store) store = store_open(fuzz_dir(), fuzz_dir(), FALSE);
    g_autoptr(Tree) tree = tree_new(fuzz_dir(), fuzz_dir());
    store_restore_tree(store, tree);
    store_restore_scope(store, tree);
    g_assert_cmpuint(tree_root(tree)->tally.passed, ==, 0);
    node_walk(tree_root(tree), keep_file, store);
}

static void read_coverage(void)
{
    g_autoptr(GPtrArray) coverage = stored_coverage_load(fuzz_dir(), fuzz_dir());
    if (!coverage)
        return;
    cJSON_Delete(coverage_describe(coverage, fuzz_dir()));
    g_free(coverage_shortfall(coverage, (double[MEASURE_COUNT]){50, 50, 50, 50}));
}

static const struct {
    const char *name;
    void (*read)(void);
} kinds[] = {
    {"file", read_file},        {"emit", read_emit},   {"latest", read_emit},
    {"programs", read_program}, {"whole", read_whole}, {"passes", read_pass},
    {"tree", read_state},       {"scope", read_state}, {"coverage", read_coverage},
};

static GBytes *serialised(const guint8 *data, gsize size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autoptr(GVariant) value = *text == '@' ? g_variant_parse(NULL, text, NULL, NULL, NULL) : NULL;
    return value ? g_variant_get_data_as_bytes(value) : g_bytes_new(data, size);
}

/* Mutates the payload as it would be on disk. */
gsize LLVMFuzzerCustomMutator(guint8 *data, gsize size, gsize most, guint seed)
{
    const guint8 *rest = data;
    gsize left = size;
    g_free(fuzz_take_line(&rest, &left));
    gsize head = size - left;
    g_autoptr(GBytes) bytes = serialised(rest, left);
    left = MIN(g_bytes_get_size(bytes), most - head);
    if (left == 0)
        return LLVMFuzzerMutate(data, size, most);
    memcpy(data + head, g_bytes_get_data(bytes, NULL), left);
    return head + LLVMFuzzerMutate(data + head, left, most - head);
}

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    g_autofree char *name = fuzz_take_line(&data, &size);
    g_autoptr(GBytes) bytes = payload = serialised(data, size);
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        section = kinds[i].name;
        if (g_str_equal(name, section))
            kinds[i].read();
    }
    return 0;
}
