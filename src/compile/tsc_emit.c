#include "compile/tsc_emit.h"

#include "base/path.h"
#include "compile/tsc.h"

/* A test that keeps writing beside the sources must not hold up the emit for ever. */
enum {
    MOST_ATTEMPTS = 4
};

/* The program of one TscEmitSpec. */
typedef struct {
    TscEmit *tsc_emit;
    char *tsconfig;
    gboolean is_module, keeps_enums;
    TscRecord *record;
    GHashTable *users; /* the set of those that were given an output */
    GPtrArray *wanted; /* the files to ask for next */
    GPtrArray *asked;  /* the files of the request under way, or NULL */
    guint attempts;
} Build;

struct TscEmit {
    Disk *disk;
    TscEmitOptions options; /* it owns what they point to */
    Hash settings;          /* of what in them decides an emit */
    Tsc *tsc;
    GHashTable *builds; /* the hash of a spec, in hex, to its Build */
    GPtrArray *waiting; /* users */
    guint source;
};

static void build_free(gpointer data)
{
    Build *build = data;
    tsc_record_free(build->record);
    g_hash_table_unref(build->users);
    g_ptr_array_unref(build->wanted);
    g_clear_pointer(&build->asked, g_ptr_array_unref);
    g_free(build->tsconfig);
    g_free(build);
}

static Build *build_of(TscEmit *tsc_emit, const TscEmitSpec *spec)
{
    const TscEmitOptions *options = &tsc_emit->options;
    g_autofree char *name = path_relative(spec->tsconfig, options->root);
    Hash hash = hash_join_int(hash_join_text(tsc_emit->settings, name), spec->is_module);
    HashHex key = hash_hex(hash_join_int(hash, spec->keeps_enums));
    Build *build = g_hash_table_lookup(tsc_emit->builds, key.text);
    if (build)
        return build;
    g_autofree char *path =
        options->cache_dir ? g_build_filename(options->cache_dir, "whole", key.text, NULL) : NULL;
    build = g_new0(Build, 1);
    *build = (Build){tsc_emit, g_strdup(spec->tsconfig), spec->is_module, spec->keeps_enums};
    build->record = tsc_record_new(tsc_emit->disk, options->root, path);
    build->users = g_hash_table_new(NULL, NULL);
    build->wanted = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_insert(tsc_emit->builds, g_strdup(key.text), build);
    return build;
}

static void ask(Build *build)
{
    const TscEmitOptions *options = &build->tsc_emit->options;
    g_autoptr(cJSON) request = cJSON_CreateObject();
    json_add_string(request, "root", options->root);
    json_add_string(request, "tsconfig", build->tsconfig);
    cJSON_AddBoolToObject(request, "isModule", build->is_module);
    cJSON_AddBoolToObject(request, "keepsEnums", build->keeps_enums);
    cJSON_AddItemToObject(request, "options", cJSON_Duplicate(options->options, TRUE));
    cJSON_AddItemToObject(
        request, "files",
        cJSON_CreateStringArray((const char **)build->asked->pdata, (int)build->asked->len));
    build->attempts++;
    tsc_send(build->tsc_emit->tsc, request, build);
}

/* In a later turn, so that one request serves all the modules that a walk meets. Users are woken
 * once nothing is under way. */
static gboolean advance(gpointer data)
{
    TscEmit *tsc_emit = data;
    tsc_emit->source = 0;
    gboolean is_busy = FALSE;
    GHashTableIter each;
    g_hash_table_iter_init(&each, tsc_emit->builds);
    for (Build *build; g_hash_table_iter_next(&each, NULL, (gpointer *)&build);) {
        if (!build->asked && build->wanted->len > 0) {
            build->asked = build->wanted;
            build->wanted = g_ptr_array_new_with_free_func(g_free);
            build->attempts = 0;
            ask(build);
        }
        is_busy |= build->asked != NULL;
    }
    if (!is_busy && tsc_emit->waiting->len > 0) {
        g_autoptr(GPtrArray) users = tsc_emit->waiting;
        tsc_emit->waiting = g_ptr_array_new();
        tsc_emit->options.ready(users, tsc_emit->options.data);
    }
    return G_SOURCE_REMOVE;
}

static void advance_soon(TscEmit *tsc_emit)
{
    if (!tsc_emit->source)
        tsc_emit->source = g_idle_add_full(G_PRIORITY_DEFAULT, advance, tsc_emit, NULL);
}

static void on_answered(const cJSON *answer, gpointer data)
{
    Build *build = data;
    if (!tsc_record_is_current(build->record, answer) && build->attempts < MOST_ATTEMPTS) {
        ask(build);
        return;
    }
    tsc_record_add(build->record, answer, build->asked);
    g_clear_pointer(&build->asked, g_ptr_array_unref);
    advance_soon(build->tsc_emit);
}

static Hash hash_settings(const TscEmitOptions *options)
{
    g_autofree char *text = options->options ? json_print(options->options) : NULL;
    return hash_join_text(hash_join_text(options->installed, text), PERCH_VERSION);
}

static void take_options(TscEmit *tsc_emit, const TscEmitOptions *options)
{
    tsc_emit->options = *options;
    tsc_emit->options.root = g_strdup(options->root);
    tsc_emit->options.cache_dir = g_strdup(options->cache_dir);
    tsc_emit->options.node = g_strdup(options->node);
    tsc_emit->options.options =
        options->options ? cJSON_Duplicate(options->options, TRUE) : cJSON_CreateObject();
    tsc_emit->settings = hash_settings(options);
    tsc_emit->tsc = tsc_new(options->node, options->root, on_answered);
}

static void drop_options(TscEmit *tsc_emit)
{
    tsc_free(tsc_emit->tsc);
    g_hash_table_remove_all(tsc_emit->builds);
    g_free((char *)tsc_emit->options.root);
    g_free((char *)tsc_emit->options.cache_dir);
    g_free((char *)tsc_emit->options.node);
    cJSON_Delete((cJSON *)tsc_emit->options.options);
}

TscEmit *tsc_emit_new(Disk *disk, const TscEmitOptions *options)
{
    TscEmit *tsc_emit = g_new0(TscEmit, 1);
    tsc_emit->disk = disk;
    tsc_emit->builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, build_free);
    tsc_emit->waiting = g_ptr_array_new();
    take_options(tsc_emit, options);
    return tsc_emit;
}

void tsc_emit_free(TscEmit *tsc_emit)
{
    drop_options(tsc_emit);
    g_clear_handle_id(&tsc_emit->source, g_source_remove);
    g_hash_table_unref(tsc_emit->builds);
    g_ptr_array_unref(tsc_emit->waiting);
    g_free(tsc_emit);
}

void tsc_emit_configure(TscEmit *tsc_emit, const TscEmitOptions *options)
{
    if (hash_equal(tsc_emit->settings, hash_settings(options)) &&
        g_strcmp0(tsc_emit->options.cache_dir, options->cache_dir) == 0 &&
        g_strcmp0(tsc_emit->options.node, options->node) == 0)
        return;
    drop_options(tsc_emit);
    take_options(tsc_emit, options);
    advance_soon(tsc_emit);
}

const TscOutput *tsc_emit_output(TscEmit *tsc_emit, const TscEmitSpec *spec, const char *file,
                                 gpointer user)
{
    Build *build = build_of(tsc_emit, spec);
    const TscOutput *output = tsc_record_output(build->record, file);
    if (output) {
        g_hash_table_add(build->users, user);
        return output;
    }
    g_ptr_array_add(build->wanted, g_strdup(file));
    g_ptr_array_add(tsc_emit->waiting, user);
    advance_soon(tsc_emit);
    return NULL;
}

void tsc_emit_refresh(TscEmit *tsc_emit, OutdateFunc outdate, gpointer data)
{
    GHashTableIter builds, users;
    g_hash_table_iter_init(&builds, tsc_emit->builds);
    for (Build *build; g_hash_table_iter_next(&builds, NULL, (gpointer *)&build);) {
        const Entry *cause = NULL;
        if (!tsc_record_expire(build->record, &cause))
            continue;
        g_hash_table_iter_init(&users, build->users);
        for (gpointer user; g_hash_table_iter_next(&users, &user, NULL);)
            outdate(user, cause, data);
        g_hash_table_remove_all(build->users);
    }
}
