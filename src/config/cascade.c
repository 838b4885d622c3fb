#include "config/cascade.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/json_file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/absent.h"
#include "config/option_value.h"
#include "config/settings_file.h"
#include "config/values.h"

/* A folder's config is the first of these that it has, around the first name that has any. */
static const char *const names[] = {"perch", "tripwire"};
static const struct {
    const char *before, *after;
} spellings[] = {
    {"", ".config.mjs"}, {"", ".config.cjs"}, {"", ".config.js"}, {"", ".config.json"},
    {".", "rc.cjs"},     {".", "rc.js"},      {".", "rc.json"},   {".", "rc"},
};

/* Another tool's key is only a warning, so that one file can serve both while a team moves. */
static gboolean pass_over(Config *config, const cJSON *member, const char *file, GError **error)
{
    g_autofree char *origin = value_origin(file, member);
    const char *advice = absent_option_advice(member->string);
    if (advice) {
        strv_take(&config->warnings,
                  g_strdup_printf("%s: perch has no \"%s\"\n%s", origin, member->string, advice));
        return TRUE;
    }
    g_autoptr(GPtrArray) keys = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (const Option *const *row = options_all(); *row; row++) {
        if (option_key(*row))
            g_ptr_array_add(keys, (gpointer)option_key(*row));
    }
    return perch_fail(error, PERCH_ERROR_CONFIG,
                      "%s: unknown setting \"%.80s\"\nDid you mean \"%s\"?", origin, member->string,
                      text_nearest(member->string, (const char *const *)keys->pdata));
}

/* Tripwire's keys follow its flags, so it has `noServer` for --no-server. */
static const Option *find_negated(const cJSON *member)
{
    const char *key = member->string;
    if (!cJSON_IsBool(member) || !g_str_has_prefix(key, "no") || !g_ascii_isupper(key[2]))
        return NULL;
    g_autofree char *plain = g_strdup(key + 2);
    *plain = g_ascii_tolower(*plain);
    const Option *option = option_for_key(plain);
    return option && !option->value_name ? option : NULL;
}

static gboolean apply_object(Config *config, const cJSON *object, const char *file, GError **error)
{
    g_autofree char *dir = g_path_get_dirname(file);
    JSON_EACH (member, object) {
        if (g_str_equal(member->string, "$schema"))
            continue;
        OptionValue given = {option_for_key(member->string), member, .file = file, .dir = dir};
        g_autoptr(cJSON) opposite = cJSON_CreateBool(cJSON_IsFalse(member));
        json_set_line(opposite, json_line(member));
        if (!given.option && find_negated(member))
            given = (OptionValue){find_negated(member), opposite, .file = file, .dir = dir};
        if (!(given.option ? option_value_apply(config, &given, error)
                           : pass_over(config, member, file, error)))
            return FALSE;
    }
    return TRUE;
}

static gboolean apply_file(Config *config, const char *path, GError **error)
{
    g_autofree char *dir = g_path_get_dirname(path);
    g_autoptr(cJSON) settings = settings_file_read(path, &(ToolCall){dir}, &config->sources, error);
    return settings && apply_object(config, settings, path, error);
}

/* A config can run code, so one that someone else could have planted is not read. */
static gboolean is_trusted(Config *config, const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0 || info.st_uid == geteuid() || info.st_uid == 0)
        return TRUE;
    strv_take(&config->warnings,
              g_strdup_printf("%s belongs to another user, so its settings were skipped\n"
                              "Make it yours, or name it with --config.",
                              path));
    return FALSE;
}

static gboolean apply_key(Config *config, const cJSON *settings, const char *path, GError **error)
{
    if (!cJSON_IsObject(settings))
        return perch_fail(error, PERCH_ERROR_CONFIG,
                          "%s:%u: \"%s\" is not an object\nWrite it like {\"timeout\": 5000}.",
                          path, json_line(settings), settings->string);
    return apply_object(config, settings, path, error);
}

/* Returns the file's path if it exists. Either way, it is now one of the sources. */
static const char *look_for(Config *config, const char *dir, const char *name)
{
    char *path = g_build_filename(dir, name, NULL);
    strv_take(&config->sources, path);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? path : NULL;
}

static const char *find_file(Config *config, const char *dir, const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *file = g_strconcat(spellings[i].before, name, spellings[i].after, NULL);
        const char *path = look_for(config, dir, file);
        if (path)
            return path;
    }
    return NULL;
}

static gboolean apply_folder(Config *config, const char *dir, gboolean in_project, GError **error)
{
    const char *manifest_path = in_project ? look_for(config, dir, "package.json") : NULL;
    g_autoptr(cJSON) manifest = manifest_path ? json_read_file(manifest_path, error) : NULL;
    if (manifest_path && !manifest)
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *path = find_file(config, dir, names[i]);
        const cJSON *key = json_get(manifest, names[i]);
        if (path)
            return !is_trusted(config, path) || apply_file(config, path, error);
        if (key)
            return !is_trusted(config, manifest_path) ||
                   apply_key(config, key, manifest_path, error);
    }
    return TRUE;
}

gboolean cascade_apply_user(Config *config, GError **error)
{
    const char *home = g_get_home_dir();
    gboolean home_comes_later =
        path_is_within(home, config->root) && path_is_within(config->cwd, home);
    if (!home_comes_later && !apply_folder(config, home, FALSE, error))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *dir = g_build_filename(g_get_user_config_dir(), names[i], NULL);
        const char *path = find_file(config, dir, names[i]);
        if (path)
            return !is_trusted(config, path) || apply_file(config, path, error);
    }
    return TRUE;
}

static gboolean apply_down_to(Config *config, const char *dir, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(dir);
    return (g_str_equal(dir, config->root) || apply_down_to(config, parent, error)) &&
           apply_folder(config, dir, TRUE, error);
}

gboolean cascade_apply_project(Config *config, GError **error)
{
    return apply_down_to(config, config->cwd, error);
}

gboolean cascade_apply_file(Config *config, const char *path, GError **error)
{
    strv_take(&config->sources, g_strdup(path));
    return apply_file(config, path, error);
}
