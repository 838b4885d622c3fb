#include "compile/whole.h"

#include "base/path.h"
#include "compile/tsc.h"

/* A test that keeps writing beside the sources must not hold up the emit for ever. */
enum {
    MOST_ATTEMPTS = 4
};

/* The program of one WholeSpec. */
typedef struct {
    Whole *whole;
    char *tsconfig;
    gboolean is_module, keeps_enums;
    WholeRecord *record;
    GHashTable *users; /* the set of those that were given an output */
    GPtrArray *wanted; /* the files to ask for next */
    GPtrArray *asked;  /* the files of the request under way, or NULL */
    guint attempts;
} Build;

struct Whole {
    Disk *disk;
    WholeOptions options; /* it owns what they point to */
    Hash settings;        /* of what in them decides an emit */
    Tsc *tsc;
    GHashTable *builds; /* the hash of a spec, in hex, to its Build */
    GPtrArray *waiting; /* users */
    guint source;
};

static void build_free(gpointer data)
{
    Build *build = data;
    whole_record_free(build->record);
    g_hash_table_unref(build->users);
    g_ptr_array_unref(build->wanted);
    g_clear_pointer(&build->asked, g_ptr_array_unref);
    g_free(build->tsconfig);
    g_free(build);
}

static Build *build_of(Whole *whole, const WholeSpec *spec)
{
    const WholeOptions *options = &whole->options;
    g_autofree char *name = path_relative(spec->tsconfig, options->root);
    Hash hash = hash_join_int(hash_join_text(whole->settings, name), spec->is_module);
    HashHex key = hash_hex(hash_join_int(hash, spec->keeps_enums));
    Build *build = g_hash_table_lookup(whole->builds, key.text);
    if (build)
        return build;
    g_autofree char *path =
        options->cache_dir ? g_build_filename(options->cache_dir, "whole", key.text, NULL) : NULL;
    build = g_new0(Build, 1);
    *build = (Build){whole, g_strdup(spec->tsconfig), spec->is_module, spec->keeps_enums};
    build->record = whole_record_new(whole->disk, options->root, path);
    build->users = g_hash_table_new(NULL, NULL);
    build->wanted = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_insert(whole->builds, g_strdup(key.text), build);
    return build;
}

static void ask(Build *build)
{
    const WholeOptions *options = &build->whole->options;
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
    tsc_send(build->whole->tsc, request, build);
}

/* In a later turn, so that one request serves all the modules that a walk meets. Users are woken
 * once nothing is under way. */
static gboolean advance(gpointer data)
{
    Whole *whole = data;
    whole->source = 0;
    gboolean is_busy = FALSE;
    GHashTableIter each;
    g_hash_table_iter_init(&each, whole->builds);
    for (Build *build; g_hash_table_iter_next(&each, NULL, (gpointer *)&build);) {
        if (!build->asked && build->wanted->len > 0) {
            build->asked = build->wanted;
            build->wanted = g_ptr_array_new_with_free_func(g_free);
            build->attempts = 0;
            ask(build);
        }
        is_busy |= build->asked != NULL;
    }
    if (!is_busy && whole->waiting->len > 0) {
        g_autoptr(GPtrArray) users = whole->waiting;
        whole->waiting = g_ptr_array_new();
        whole->options.ready(users, whole->options.data);
    }
    return G_SOURCE_REMOVE;
}

static void advance_soon(Whole *whole)
{
    if (!whole->source)
        whole->source = g_idle_add_full(G_PRIORITY_DEFAULT, advance, whole, NULL);
}

static void on_answered(const cJSON *answer, gpointer data)
{
    Build *build = data;
    if (!whole_record_is_current(build->record, answer) && build->attempts < MOST_ATTEMPTS) {
        ask(build);
        return;
    }
    whole_record_add(build->record, answer, build->asked);
    g_clear_pointer(&build->asked, g_ptr_array_unref);
    advance_soon(build->whole);
}

static Hash hash_settings(const WholeOptions *options)
{
    g_autofree char *text = options->options ? json_print(options->options) : NULL;
    return hash_join_text(hash_join_text(options->installed, text), PERCH_VERSION);
}

static void take_options(Whole *whole, const WholeOptions *options)
{
    whole->options = *options;
    whole->options.root = g_strdup(options->root);
    whole->options.cache_dir = g_strdup(options->cache_dir);
    whole->options.node = g_strdup(options->node);
    whole->options.options =
        options->options ? cJSON_Duplicate(options->options, TRUE) : cJSON_CreateObject();
    whole->settings = hash_settings(options);
    whole->tsc = tsc_new(options->node, options->root, on_answered);
}

static void drop_options(Whole *whole)
{
    tsc_free(whole->tsc);
    g_hash_table_remove_all(whole->builds);
    g_free((char *)whole->options.root);
    g_free((char *)whole->options.cache_dir);
    g_free((char *)whole->options.node);
    cJSON_Delete((cJSON *)whole->options.options);
}

Whole *whole_new(Disk *disk, const WholeOptions *options)
{
    Whole *whole = g_new0(Whole, 1);
    whole->disk = disk;
    whole->builds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, build_free);
    whole->waiting = g_ptr_array_new();
    take_options(whole, options);
    return whole;
}

void whole_free(Whole *whole)
{
    drop_options(whole);
    g_clear_handle_id(&whole->source, g_source_remove);
    g_hash_table_unref(whole->builds);
    g_ptr_array_unref(whole->waiting);
    g_free(whole);
}

void whole_configure(Whole *whole, const WholeOptions *options)
{
    if (hash_equal(whole->settings, hash_settings(options)) &&
        g_strcmp0(whole->options.cache_dir, options->cache_dir) == 0 &&
        g_strcmp0(whole->options.node, options->node) == 0)
        return;
    drop_options(whole);
    take_options(whole, options);
    advance_soon(whole);
}

const WholeOutput *whole_output(Whole *whole, const WholeSpec *spec, const char *file,
                                gpointer user)
{
    Build *build = build_of(whole, spec);
    const WholeOutput *output = whole_record_output(build->record, file);
    if (output) {
        g_hash_table_add(build->users, user);
        return output;
    }
    g_ptr_array_add(build->wanted, g_strdup(file));
    g_ptr_array_add(whole->waiting, user);
    advance_soon(whole);
    return NULL;
}

void whole_refresh(Whole *whole, OutdateFunc outdate, gpointer data)
{
    GHashTableIter builds, users;
    g_hash_table_iter_init(&builds, whole->builds);
    for (Build *build; g_hash_table_iter_next(&builds, NULL, (gpointer *)&build);) {
        const Entry *cause = NULL;
        if (!whole_record_expire(build->record, &cause))
            continue;
        g_hash_table_iter_init(&users, build->users);
        for (gpointer user; g_hash_table_iter_next(&users, &user, NULL);)
            outdate(user, cause, data);
        g_hash_table_remove_all(build->users);
    }
}
