#include "compile/tsc_record.h"

#include <string.h>

#include "base/path.h"
#include "base/sealed.h"

/* The inputs by path, aspect and fingerprint, then the code by path. Paths are from the root. */
static const SealedFormat record_format = {1, "(a(sutt)a(ss))"};

typedef struct {
    char *path;
    Aspect aspect;
    Hash seen;
} WholeInput;

struct TscRecord {
    Disk *disk;
    const char *root;
    char *path;
    GHashTable *inputs;  /* aspect and path to WholeInput */
    GHashTable *outputs; /* path to TscOutput */
    gboolean in_doubt;   /* no inputs vouch for the outputs, so they last until any change */
};

static void input_free(gpointer data)
{
    g_free(((WholeInput *)data)->path);
    g_free(data);
}

static void output_free(gpointer data)
{
    TscOutput *output = data;
    g_clear_pointer(&output->code, g_bytes_unref);
    g_free(output->error);
    g_free(output);
}

static Entry *entry_at(const TscRecord *record, const char *path, Aspect aspect)
{
    Entry *entry = disk_lookup(record->disk, path);
    entry->listed |= aspect == ASPECT_LISTING;
    return entry;
}

static void add_input(TscRecord *record, const char *path, Aspect aspect, Hash seen)
{
    char *key = g_strdup_printf("%d%s", aspect, path);
    const WholeInput *old = g_hash_table_lookup(record->inputs, key);
    if (hash_equal(seen, (Hash){0}) || (old && !hash_equal(old->seen, seen)))
        record->in_doubt = TRUE;
    WholeInput *input = g_new0(WholeInput, 1);
    *input = (WholeInput){g_strdup(path), aspect, seen};
    g_hash_table_insert(record->inputs, key, input);
}

static TscOutput *add_output(TscRecord *record, const char *path, const char *code)
{
    TscOutput *output = g_new0(TscOutput, 1);
    output->code = code ? g_bytes_new_take(g_strdup(code), strlen(code)) : NULL;
    g_hash_table_insert(record->outputs, g_strdup(path), output);
    return output;
}

static void restore(TscRecord *record)
{
    g_autoptr(GVariant) stored = sealed_read(record->path, &record_format, NULL);
    if (!stored)
        return;
    g_autoptr(GVariantIter) inputs = NULL;
    g_autoptr(GVariantIter) outputs = NULL;
    g_variant_get(stored, record_format.type, &inputs, &outputs);
    const char *name = NULL;
    guint aspect = 0;
    for (Hash seen;
         g_variant_iter_next(inputs, "(&sutt)", &name, &aspect, &seen.low, &seen.high);) {
        g_autofree char *path = g_canonicalize_filename(name, record->root);
        add_input(record, path, aspect, seen);
    }
    for (const char *code; g_variant_iter_next(outputs, "(&s&s)", &name, &code);) {
        g_autofree char *path = g_canonicalize_filename(name, record->root);
        add_output(record, path, code);
    }
    const Entry *cause = NULL;
    tsc_record_expire(record, &cause);
}

static void store(const TscRecord *record)
{
    GVariantBuilder inputs, outputs;
    g_variant_builder_init(&inputs, G_VARIANT_TYPE("a(sutt)"));
    g_variant_builder_init(&outputs, G_VARIANT_TYPE("a(ss)"));
    GHashTableIter each;
    g_hash_table_iter_init(&each, record->inputs);
    for (const WholeInput *input; g_hash_table_iter_next(&each, NULL, (gpointer *)&input);) {
        g_autofree char *name = path_relative(input->path, record->root);
        g_variant_builder_add(&inputs, "(sutt)", name, input->aspect, input->seen.low,
                              input->seen.high);
    }
    g_hash_table_iter_init(&each, record->outputs);
    for (gpointer path, value; g_hash_table_iter_next(&each, &path, &value);) {
        const TscOutput *output = value;
        g_autofree char *name = path_relative(path, record->root);
        if (output->code)
            g_variant_builder_add(&outputs, "(ss)", name, g_bytes_get_data(output->code, NULL));
    }
    sealed_write(record->path, &record_format,
                 g_variant_new(record_format.type, &inputs, &outputs));
}

TscRecord *tsc_record_new(Disk *disk, const char *root, const char *path)
{
    TscRecord *record = g_new0(TscRecord, 1);
    *record = (TscRecord){disk, root, g_strdup(path)};
    record->inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, input_free);
    record->outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, output_free);
    if (path)
        restore(record);
    return record;
}

void tsc_record_free(TscRecord *record)
{
    g_hash_table_unref(record->inputs);
    g_hash_table_unref(record->outputs);
    g_free(record->path);
    g_free(record);
}

const TscOutput *tsc_record_output(const TscRecord *record, const char *file)
{
    return g_hash_table_lookup(record->outputs, file);
}

static Aspect aspect_of(const cJSON *input)
{
    const char *name = json_string(input, "aspect");
    if (g_strcmp0(name, "exists") == 0)
        return ASPECT_EXISTS;
    return g_strcmp0(name, "listing") == 0 ? ASPECT_LISTING : ASPECT_CONTENT;
}

/* Zero if the path has changed since the compiler looked at it. */
static Hash fingerprint_of(const TscRecord *record, const cJSON *input)
{
    Aspect aspect = aspect_of(input);
    Entry *entry = entry_at(record, json_string(input, "path"), aspect);
    entry_fingerprint(entry, aspect); /* so that it is read once, not for every answer */
    return entry_fingerprint_if(entry, aspect, json_string(input, "stamp"));
}

gboolean tsc_record_is_current(const TscRecord *record, const cJSON *answer)
{
    gboolean is_current = TRUE; /* every input is looked at, since that has it watched */
    JSON_EACH (input, json_get(answer, "inputs"))
        is_current &= !hash_equal(fingerprint_of(record, input), (Hash){0});
    return is_current;
}

void tsc_record_add(TscRecord *record, const cJSON *answer, const GPtrArray *files)
{
    JSON_EACH (input, json_get(answer, "inputs"))
        add_input(record, json_string(input, "path"), aspect_of(input),
                  fingerprint_of(record, input));
    const char *failure = json_string(answer, "error");
    record->in_doubt |= failure != NULL;
    for (guint i = 0; i < files->len; i++) {
        const cJSON *given = json_get(json_get(answer, "outputs"), files->pdata[i]);
        TscOutput *output = add_output(record, files->pdata[i], json_string(given, "code"));
        const char *error = failure ? failure : json_string(given, "message");
        if (!output->code)
            output->error = g_strdup(error ? error : "TypeScript emitted nothing for this file.");
        output->error_position = (Position){json_uint(given, "line"), json_uint(given, "column")};
    }
    if (record->path && !record->in_doubt)
        store(record);
}

gboolean tsc_record_expire(TscRecord *record, const Entry **cause)
{
    gboolean holds = !record->in_doubt;
    GHashTableIter each;
    g_hash_table_iter_init(&each, record->inputs);
    for (const WholeInput *input; g_hash_table_iter_next(&each, NULL, (gpointer *)&input);) {
        Entry *entry = entry_at(record, input->path, input->aspect);
        if (hash_equal(input->seen, entry_fingerprint(entry, input->aspect)))
            continue;
        holds = FALSE;
        if (!*cause || (*cause)->kind == ENTRY_DIR)
            *cause = entry;
    }
    if (holds)
        return FALSE;
    record->in_doubt = FALSE;
    g_hash_table_remove_all(record->inputs);
    g_hash_table_remove_all(record->outputs);
    return TRUE;
}
