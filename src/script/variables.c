#include "script/variables.h"

#include <string.h>

#include "base/json_file.h"
#include "base/path.h"
#include "base/text.h"
#include "config/values.h"

static char *const *find_change(char *const *changes, const char *name)
{
    gsize length = strcspn(name, "=");
    while (*changes && (strncmp(*changes, name, length) != 0 || !strchr("=", (*changes)[length])))
        changes++;
    return changes;
}

void variables_change(GStrv *changes, const char *change)
{
    char **old = (char **)find_change(*changes, change);
    if (*old) {
        g_free(*old);
        *old = g_strdup(change);
    } else {
        strv_take(changes, g_strdup(change));
    }
}

const char *variables_get(char *const *changes, const char *name)
{
    const char *change = *find_change(changes, name);
    if (!change)
        return g_getenv(name);
    return change[strlen(name)] ? change + strlen(name) + 1 : NULL;
}

static void set(GStrv *changes, const char *name, const char *value)
{
    g_autofree char *change = g_strjoin("=", name, value, NULL);
    if (value)
        variables_change(changes, change);
}

/* An object or a list gives a variable for each of its members. */
static void add_field(GStrv *changes, const char *name, const cJSON *value)
{
    g_autofree char *text = cJSON_IsFalse(value) || cJSON_IsNull(value) ? g_strdup("")
                            : value                                     ? value_text(value)
                                                                        : NULL;
    set(changes, name, text);
    guint index = 0;
    JSON_EACH (member, value) {
        g_autofree char *inner = member->string ? g_strconcat(name, "_", member->string, NULL)
                                                : g_strdup_printf("%s_%u", name, index++);
        add_field(changes, inner, member);
    }
}

/* NULL if the file does not set it. */
static char *read_node_options(const char *path)
{
    gsize length = 0;
    g_autofree char *text = json_read_text(path, &length, NULL);
    g_auto(GStrv) lines = g_strsplit(text ? text + text_mark_length(text) : "", "\n", -1);
    char *value = NULL;
    for (char **line = lines; *line; line++) {
        char *sign = strchr(*line, '=');
        if (!sign)
            continue;
        *sign = '\0';
        if (g_str_equal(g_strstrip(*line), "node-options"))
            value = g_strstrip(sign + 1);
    }
    gsize size = value ? strlen(value) : 0;
    gboolean is_quoted = size > 1 && strchr("\"'", *value) && value[size - 1] == *value;
    return is_quoted ? g_strndup(value + 1, size - 2) : g_strdup(value);
}

/* npm reads the .npmrc of a workspace's root, and not those of its members. */
static void add_node_options(GStrv *changes, const char *root, GStrv *sources)
{
    char *path = g_build_filename(root, ".npmrc", NULL);
    strv_take(sources, path);
    g_autofree char *users = g_build_filename(g_get_home_dir(), ".npmrc", NULL);
    g_autofree char *options = read_node_options(path);
    options = options ? options : read_node_options(users);
    set(changes, "NODE_OPTIONS", options);
}

/* Tools find the package manager that started them by these. */
static void add_programs(GStrv *changes)
{
    g_autofree char *node = g_find_program_in_path("node"), *npm = g_find_program_in_path("npm");
    g_autofree char *real_node = node ? path_real(node) : NULL;
    g_autofree char *real_npm = npm ? path_real(npm) : NULL;
    set(changes, "NODE", real_node);
    set(changes, "npm_node_execpath", real_node);
    if (!g_getenv("npm_execpath"))
        set(changes, "npm_execpath", real_npm);
}

void variables_add_npm(GStrv *changes, const char *dir, const cJSON *manifest, const char *name,
                       const char *root, GStrv *sources)
{
    static const char *const fields[] = {"name", "version", "config", "engines", "bin"};
    gboolean is_outermost = *find_change(*changes, "npm_lifecycle_event") == NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_autofree char *variable = g_strconcat("npm_package_", fields[i], NULL);
        add_field(changes, variable, json_get(manifest, fields[i]));
    }
    g_autofree char *path = g_build_filename(dir, "package.json", NULL);
    set(changes, "npm_package_json", path);
    set(changes, "npm_lifecycle_event", name);
    set(changes, "npm_lifecycle_script", json_string(json_get(manifest, "scripts"), name));
    set(changes, "npm_command", g_str_equal(name, "test") ? "test" : "run-script");
    if (!is_outermost)
        return;
    set(changes, "INIT_CWD", dir);
    set(changes, "npm_config_local_prefix", root);
    add_programs(changes);
    add_node_options(changes, root, sources);
}

GStrv variables_compare(char *const *env)
{
    g_autoptr(GStrvBuilder) changes = g_strv_builder_new();
    g_auto(GStrv) own = g_get_environ();
    for (char *const *entry = env; *entry; entry++) {
        if (**entry != '=' && strchr(*entry, '=') &&
            !g_strv_contains((const char *const *)own, *entry))
            g_strv_builder_add(changes, *entry);
    }
    for (char **entry = own; *entry; entry++) {
        g_autofree char *name = g_strndup(*entry, strcspn(*entry, "="));
        if (*name && !*find_change(env, name))
            g_strv_builder_add(changes, name);
    }
    return g_strv_builder_end(changes);
}
