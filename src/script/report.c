#include "script/report.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/os.h"
#include "base/path.h"
#include "script/helper.h"
#include "script/variables.h"

enum {
    MOST_BYTES = 16 * 1024 * 1024, /* more than Linux lets a program start with */
    HEAD_FIELDS = 3,
};

static char *preload_option(void)
{
    g_autofree char *path = path_of_libexec("probe.cjs");
    g_autoptr(GString) quoted = g_string_new(path);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    return g_strdup_printf("--require \"%s\"", quoted->str);
}

static char *shim_folder(void)
{
    return path_of_libexec(HELPER_SHIM_FOLDER);
}

static GStrv prepend(GStrv env, const char *name, const char *separator, const char *first)
{
    g_autofree char *value = g_strjoin(separator, first, g_environ_getenv(env, name), NULL);
    return g_environ_setenv(env, name, value, TRUE);
}

GStrv report_arm(GStrv env, const char *address)
{
    g_autofree char *option = preload_option(), *folder = shim_folder();
    env = prepend(prepend(env, "NODE_OPTIONS", " ", option), "PATH", ":", folder);
    return g_environ_setenv(env, HELPER_ADDRESS_VARIABLE, address, TRUE);
}

static GStrv remove_part(GStrv env, const char *name, const char *separator, const char *part)
{
    const char *value = g_environ_getenv(env, name);
    if (!value || !strstr(value, part))
        return env;
    g_autoptr(GString) rest = g_string_new(value);
    g_autofree char *with_separator = g_strconcat(part, separator, NULL);
    g_string_replace(rest, with_separator, "", 0);
    g_string_replace(rest, part, "", 0);
    return rest->len > 0 ? g_environ_setenv(env, name, rest->str, TRUE)
                         : g_environ_unsetenv(env, name);
}

/* The tracer's library is named in one of two ways; see listener_preload. */
static GStrv remove_tracer(GStrv env)
{
    const char *libraries = g_environ_getenv(env, "LD_PRELOAD");
    g_auto(GStrv) paths = g_strsplit_set(libraries ? libraries : "", ": ", -1);
    for (char **path = paths; *path; path++) {
        if (strstr(*path, "perch-trace") || strstr(*path, "/fd/"))
            env = remove_part(env, "LD_PRELOAD", ":", *path);
    }
    return env;
}

/* Takes env. */
static GStrv changes_of(GStrv env)
{
    static const char *const passing[] = {HELPER_ADDRESS_VARIABLE,
                                          HELPER_OUTPUT_VARIABLE,
                                          STEP_VARIABLE,
                                          "PERCH_FD",
                                          "PERCH_FILE",
                                          "PERCH_WORKER_ID",
                                          "OLDPWD",
                                          "SHLVL",
                                          "_"};
    g_autofree char *option = preload_option(), *folder = shim_folder();
    env = remove_tracer(
        remove_part(remove_part(env, "NODE_OPTIONS", " ", option), "PATH", ":", folder));
    for (gsize i = 0; i < G_N_ELEMENTS(passing); i++) {
        const char *own = g_getenv(passing[i]);
        env = own ? g_environ_setenv(env, passing[i], own, TRUE)
                  : g_environ_unsetenv(env, passing[i]);
    }
    g_auto(GStrv) whole = env;
    return variables_compare(whole);
}

Report *report_parse(const char *bytes, gsize length)
{
    if (length == 0 || bytes[length - 1] != '\0')
        return NULL;
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    for (const char *at = bytes; at < bytes + length; at += strlen(at) + 1)
        g_ptr_array_add(fields, (gpointer)at);
    guint64 count = 0;
    if (fields->len <= HEAD_FIELDS || !g_path_is_absolute(fields->pdata[0]) ||
        !g_ascii_string_to_unsigned(fields->pdata[2], 10, 1, fields->len - HEAD_FIELDS, &count,
                                    NULL))
        return NULL;

    g_autoptr(GStrvBuilder) words = g_strv_builder_new(), env = g_strv_builder_new();
    for (guint i = HEAD_FIELDS; i < fields->len; i++)
        g_strv_builder_add(i < HEAD_FIELDS + count ? words : env, fields->pdata[i]);
    Report *report = g_atomic_rc_box_new(Report);
    *report = (Report){g_strdup(fields->pdata[0]), g_strv_builder_end(words),
                       changes_of(g_strv_builder_end(env)), g_str_equal(fields->pdata[1], "0")};
    return report;
}

Report *report_ref(Report *report)
{
    return g_atomic_rc_box_acquire(report);
}

static void report_clear(gpointer data)
{
    Report *report = data;
    g_free(report->dir);
    g_strfreev(report->words);
    g_strfreev(report->env);
}

void report_unref(Report *report)
{
    g_atomic_rc_box_release_full(report, report_clear);
}

GPtrArray *report_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)report_unref);
}

gboolean report_receive(int connection, GString *bytes)
{
    char buffer[16384];
    ssize_t length = 0;
    while (bytes->len < MOST_BYTES && (length = read(connection, buffer, sizeof buffer)) > 0)
        g_string_append_len(bytes, buffer, length);
    return length < 0 && (errno == EAGAIN || errno == EINTR);
}

int report_listen(char **address, GError **error)
{
    g_autofree char *id = g_uuid_string_random();
    *address = g_strconcat("perch-", id, NULL);
    int listener = os_listen(*address);
    if (listener < 0)
        perch_fail(error, PERCH_ERROR_TOOL, "Cannot open a socket: %s", g_strerror(errno));
    return listener;
}
