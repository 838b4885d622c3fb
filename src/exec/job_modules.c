#include "exec/job_modules.h"

#include "exec/protocol.h"
#include "program/inputs.h"

struct JobModules {
    Program *program;
    const Variant *variant;
    gboolean with_maps;
    GHashTable *sent; /* a module's path to its Sent */
};

typedef struct {
    Emit *emit; /* may be NULL */
    Hash source;
} Sent;

static void sent_free(gpointer data)
{
    Sent *sent = data;
    g_clear_pointer(&sent->emit, emit_unref);
    g_free(sent);
}

JobModules *job_modules_new(Program *program, const Variant *variant, gboolean with_maps)
{
    JobModules *given = g_new0(JobModules, 1);
    *given = (JobModules){program, variant, with_maps,
                          g_hash_table_new_full(g_str_hash, g_str_equal, NULL, sent_free)};
    return given;
}

void job_modules_free(JobModules *given)
{
    g_hash_table_unref(given->sent);
    g_free(given);
}

static void add_position(cJSON *object, Position position)
{
    cJSON_AddNumberToObject(object, "line", position.line);
    cJSON_AddNumberToObject(object, "column", position.column);
}

static void add_imports(const JobModules *given, const Module *module, cJSON *object)
{
    cJSON *imports = cJSON_AddArrayToObject(object, "imports");
    for (guint i = 0; i < module->edges->len; i++) {
        const Edge *edge = &g_array_index(module->edges, Edge, i);
        const Import *import = &g_array_index(module->emit->imports, Import, i);
        if (edge->target && program_is_output(given->program, edge->target))
            continue; /* the test has yet to write it, and will ask */
        cJSON *item = cJSON_CreateObject();
        cJSON_AddStringToObject(item, "specifier", import->specifier);
        cJSON_AddStringToObject(item, "kind", import->is_require ? "require" : "import");
        add_position(item, import->position);
        if (edge->target && !edge->left_to_node)
            json_add_string(item, "path", edge->target->entry->path);
        cJSON_AddItemToArray(imports, item);
    }
}

static void add_map(const Module *module, const Emit *emit, cJSON *object)
{
    g_autofree char *url = g_filename_to_uri(module->entry->path, NULL, NULL);
    g_autoptr(cJSON) map = cJSON_CreateObject();
    cJSON_AddNumberToObject(map, "version", 3);
    json_add_strv(map, "sources", (char *[]){url, NULL});
    json_add_strv(map, "names", NULL);
    cJSON_AddStringToObject(map, "mappings", emit->mappings);
    g_autofree char *text = json_print(map);
    cJSON_AddStringToObject(object, "map", text);
}

static cJSON *describe_module(const JobModules *given, const Module *module)
{
    const Emit *emit = variant_emit(given->variant, module);
    cJSON *object = cJSON_CreateObject();
    json_add_string(object, "path", module->entry->path);
    add_imports(given, module, object);
    if (emit && emit->error) {
        cJSON *error = cJSON_AddObjectToObject(object, "error");
        json_add_string(error, "name", emit->error_position.line ? "SyntaxError" : "Error");
        json_add_string(error, "message", emit->error);
        json_add_string(error, "file", module->entry->path);
        add_position(error, emit->error_position);
    } else if (emit && emit->code) {
        cJSON_AddItemToObject(object, "code", cJSON_CreateStringReference(emit->code));
        cJSON_AddStringToObject(object, "format",
                                emit->format == FORMAT_MODULE ? "module" : "commonjs");
        if (given->with_maps)
            add_map(module, emit, object);
    }
    return object;
}

static void add_unsent(JobModules *given, const GPtrArray *modules, cJSON *message)
{
    cJSON *list = cJSON_AddArrayToObject(message, "modules");
    for (guint i = 0; modules && i < modules->len; i++) {
        Module *module = modules->pdata[i];
        const Sent *sent = g_hash_table_lookup(given->sent, module->entry->path);
        const Emit *emit = variant_emit(given->variant, module);
        if (sent && (sent->emit == emit || !program_is_output(given->program, module)))
            continue;
        const Sent now = {emit ? emit_ref(emit) : NULL, module->key.source};
        g_hash_table_insert(given->sent, module->entry->path, g_memdup2(&now, sizeof now));
        graph_count(module);
        cJSON_AddItemToArray(list, describe_module(given, module));
    }
}

void job_modules_add_to(JobModules *given, cJSON *message)
{
    add_unsent(given, program_modules(given->program), message);
}

/* An import that no module names is not resolved again, so all that chose its target is an input:
 * the links on the way, and the files of settings. */
static void note_trail(Program *program, GHashTable *trail)
{
    Disk *disk = graph_resolver(program_graph(program))->disk;
    GHashTableIter each;
    g_hash_table_iter_init(&each, trail);
    for (const Entry *entry; g_hash_table_iter_next(&each, (gpointer *)&entry, NULL);) {
        Aspect aspect = entry->kind == ENTRY_FILE ? ASPECT_CONTENT : ASPECT_EXISTS;
        Hash seen = entry_input_fingerprint(disk_lookup(disk, entry->path), entry->path, aspect);
        program_note_traced_input(program, entry->path, aspect, seen, g_get_monotonic_time());
    }
}

cJSON *job_modules_answer_import(JobModules *given, const cJSON *request)
{
    Graph *graph = program_graph(given->program);
    const char *from = json_string(request, "from"), *specifier = json_string(request, "specifier");
    g_autoptr(GPtrArray) missed = g_ptr_array_new();
    g_autoptr(GHashTable) trail = g_hash_table_new(NULL, NULL);
    Resolution found = {0};
    if (specifier) {
        g_autofree char *importer = g_canonicalize_filename(from ? from : specifier, "/");
        gboolean is_require = g_strcmp0(json_string(request, "kind"), "require") == 0;
        disk_keep_trail(graph_resolver(graph)->disk, trail);
        found = resolve_import(graph_resolver(graph), importer, specifier, is_require, missed);
        disk_keep_trail(graph_resolver(graph)->disk, NULL);
    }

    g_autoptr(GPtrArray) reached =
        found.entry ? program_note_module(given->program, module_of(graph, found.entry)) : NULL;
    if (found.entry && !reached)
        return NULL;
    for (guint i = 0; i < missed->len; i++)
        program_note_input(given->program, ((Entry *)missed->pdata[i])->path, ASPECT_EXISTS,
                           "absent", g_get_monotonic_time());
    note_trail(given->program, trail);

    cJSON *answer = protocol_message("imported");
    if (found.entry && !found.left_to_node)
        json_add_string(answer, "path", found.entry->path);
    add_unsent(given, reached, answer);
    return answer;
}

void job_modules_note_output(JobModules *given, const char *path)
{
    Graph *graph = program_graph(given->program);
    Entry *entry = disk_known(graph_resolver(graph)->disk, path);
    if (!entry || !(entry->module || entry->probed))
        return;
    Module *module = module_of(graph, entry);
    GPtrArray *reached = program_is_output(given->program, module)
                             ? NULL
                             : program_note_module(given->program, module);
    if (reached)
        g_ptr_array_unref(reached);
}

Position job_modules_locate(const JobModules *given, const char *path, Position reported)
{
    const Sent *sent = path ? g_hash_table_lookup(given->sent, path) : NULL;
    return emit_locate(sent ? sent->emit : NULL, reported);
}

gboolean job_modules_is_as_sent(const JobModules *given, const char *path)
{
    const Sent *sent = g_hash_table_lookup(given->sent, path);
    g_autofree char *bytes = NULL;
    gsize length = 0;
    return !sent || !sent->emit ||
           (g_file_get_contents(path, &bytes, &length, NULL) &&
            hash_equal(sent->source, hash_bytes(bytes, length)));
}

static guint number_at(const cJSON *array, int index)
{
    const cJSON *item = cJSON_GetArrayItem(array, index);
    return cJSON_IsNumber(item) ? (guint)MAX(item->valueint, 0) : 0;
}

cJSON *job_modules_answer_locate(const JobModules *given, const cJSON *request)
{
    cJSON *answer = protocol_message("located");
    cJSON *positions = cJSON_AddArrayToObject(answer, "positions");
    JSON_EACH (item, json_get(request, "positions")) {
        Position source = job_modules_locate(given, cJSON_GetStringValue(item->child),
                                             (Position){number_at(item, 1), number_at(item, 2)});
        cJSON_AddItemToArray(
            positions, cJSON_CreateIntArray((int[]){(int)source.line, (int)source.column}, 2));
    }
    return answer;
}
