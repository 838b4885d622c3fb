#include "program/record.h"

#include "base/path.h"
#include "base/sealed.h"
#include "program/program_private.h"

/* The modules' hash, the environment's, the key of the installed files, the gap, and each input's
 * path, aspect, leniency and fingerprint. */
static const SealedFormat record_format = {2, "((tt)(tt)(tt)msa(ayub(tt)))"};

static char *record_path(const Program *program, const char *cache_dir)
{
    g_autofree char *name = path_relative(program->path, graph_resolver(program->graph)->root);
    Hash key = hash_join_text(hash_text(program->project), name);
    return g_build_filename(cache_dir, "programs", hash_hex(key).text, NULL);
}

static Hash hash_variant(GVariant *variant)
{
    return hash_bytes(g_variant_get_data(variant), g_variant_get_size(variant));
}

void program_save(Program *program, const char *cache_dir)
{
    GVariantBuilder inputs;
    g_variant_builder_init(&inputs, G_VARIANT_TYPE("a(ayub(tt))"));
    GHashTableIter each;
    g_hash_table_iter_init(&each, program->inputs);
    for (const Input *input; g_hash_table_iter_next(&each, (gpointer *)&input, NULL);) {
        g_autofree char *name = path_relative(input->path, graph_resolver(program->graph)->root);
        g_variant_builder_add(&inputs, "(^ayub(tt))", name, input->aspect, input->is_lenient,
                              input->seen.low, input->seen.high);
    }
    Hash installed = installed_save(program->installed, cache_dir);
    g_autoptr(GVariant) record = g_variant_ref_sink(
        g_variant_new(record_format.type, program->baseline.low, program->baseline.high,
                      program->baseline_environment.low, program->baseline_environment.high,
                      installed.low, installed.high, program->gap, &inputs));
    if (hash_equal(hash_variant(record), program->recorded))
        return;
    program->recorded = hash_variant(record);
    g_autofree char *path = record_path(program, cache_dir);
    sealed_write(path, &record_format, record);
}

void program_restore(Program *program, const char *cache_dir)
{
    if (program->has_baseline || program->has_sought_record)
        return;
    program->has_sought_record = TRUE;
    g_autofree char *path = record_path(program, cache_dir);
    g_autoptr(GVariant) record = sealed_read(path, &record_format, NULL);
    if (!record)
        return;
    g_autoptr(GVariantIter) inputs = NULL;
    g_autofree char *gap = NULL;
    Hash key;
    g_variant_get(record, record_format.type, &program->baseline.low, &program->baseline.high,
                  &program->baseline_environment.low, &program->baseline_environment.high, &key.low,
                  &key.high, &gap, &inputs);
    if (!hash_equal(key, (Hash){0})) {
        program->installed = installed_restore(program->graph, key, cache_dir);
        if (!program->installed)
            return;
    }
    program->gap = g_steal_pointer(&gap);
    const char *name = NULL;
    guint aspect = 0;
    gboolean is_lenient = FALSE;
    for (Hash seen; g_variant_iter_next(inputs, "(^&ayub(tt))", &name, &aspect, &is_lenient,
                                        &seen.low, &seen.high);) {
        g_autofree char *named =
            g_canonicalize_filename(name, graph_resolver(program->graph)->root);
        Input *input = program_input(program, named, MIN(aspect, ASPECT_SOURCE));
        input->seen = seen;
        input->is_lenient = is_lenient;
    }
    program->has_baseline = TRUE;
    program->baseline_at = graph_clock(program->graph);
    program->recorded = hash_variant(record);
    g_clear_pointer(&program->modules, g_ptr_array_unref);
}
