#include "report/reporter_flags.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"

#define POINT_TO_REPORTER(name) &name##_reporter,
static const Reporter *const reporters[] = {EACH_REPORTER(POINT_TO_REPORTER)};

const char *reporter_setting(const ReportOptions *options, const char *key, const char *fallback)
{
    const char *value = fallback;
    gsize length = strlen(key);
    for (char *const *pair = options->settings; pair && *pair; pair++) {
        if (strcspn(*pair, "=") == length && g_str_has_prefix(*pair, key))
            value = (*pair)[length] ? *pair + length + 1 : "true";
    }
    return value;
}

gboolean reporter_setting_is_on(const ReportOptions *options, const char *key)
{
    return !g_str_equal(reporter_setting(options, key, "false"), "false");
}

static gboolean is_module(const char *name)
{
    return g_str_has_prefix(name, "module:") || strpbrk(name, "./");
}

static void choice_free(gpointer data)
{
    ReporterFlag *flag = data;
    g_free(flag->name);
    g_free(flag->path);
    g_free(flag);
}

static const Reporter *find_reporter(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (gsize i = 0; i < G_N_ELEMENTS(reporters); i++) {
        if (g_str_equal(reporters[i]->name, name) || g_strcmp0(reporters[i]->alias, name) == 0)
            return reporters[i];
        g_ptr_array_add(names, (char *)reporters[i]->name);
        if (reporters[i]->alias)
            g_ptr_array_add(names, (char *)reporters[i]->alias);
    }
    g_autofree char *all = g_strjoinv(", ", (char **)names->pdata);
    perch_fail(
        error, PERCH_ERROR_USAGE,
        "unknown reporter \"%.80s\"\nDid you mean \"%s\"? The reporters are %s, and your own "
        "as ./PATH or module:NAME.",
        name, text_nearest(name, (const char **)names->pdata), all);
    return NULL;
}

static gboolean read_choice(ReporterFlag *flag, const char *text, const ReportOptions *options,
                            GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    const char *path = parts[1];
    flag->name = g_strdup(parts[0]);
    if (!is_module(flag->name)) {
        const Reporter *reporter = flag->reporter = find_reporter(flag->name, error);
        if (!reporter || (reporter->check && !reporter->check(options, error)))
            return FALSE;
        if (!path && reporter->settings && g_strv_contains(reporter->settings, "output"))
            path = reporter_setting(options, "output", NULL);
    }
    flag->path = path ? g_canonicalize_filename(path, NULL) : NULL;
    return TRUE;
}

/* A module may print nothing at all, so it never claims stdout. */
static gboolean clash(const ReporterFlag *a, const ReporterFlag *b)
{
    if (a->path || b->path)
        return g_strcmp0(a->path, b->path) == 0;
    return a->reporter && b->reporter && !(a->reporter->mixes && b->reporter->style) &&
           !(b->reporter->mixes && a->reporter->style);
}

GPtrArray *reporter_flags_read(const ReportOptions *options, GError **error)
{
    static char *const usual[] = {"spec", NULL};
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(choice_free);
    char *const *texts = options->reporters && *options->reporters ? options->reporters : usual;
    for (; *texts; texts++) {
        ReporterFlag *flag = g_new0(ReporterFlag, 1);
        g_ptr_array_add(flags, flag);
        if (!read_choice(flag, *texts, options, error))
            return NULL;
        for (guint i = 0; i + 1 < flags->len; i++) {
            const ReporterFlag *other = flags->pdata[i];
            if (!clash(flag, other))
                continue;
            perch_fail(error, PERCH_ERROR_USAGE,
                       "the reporters %s and %s would both write to %s\n"
                       "Give one a file of its own, as in --reporter %s=FILE.",
                       other->name, flag->name, flag->path ? flag->path : "stdout", flag->name);
            return NULL;
        }
    }
    return g_steal_pointer(&flags);
}

char *reporter_flags_doubt(const GPtrArray *flags, const ReportOptions *options)
{
    for (guint i = 0; i < flags->len; i++) {
        if (!((const ReporterFlag *)flags->pdata[i])->reporter)
            return NULL; /* a module may know any */
    }
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
    for (gsize i = 0; i < G_N_ELEMENTS(reporters); i++) {
        if (reporters[i]->settings)
            g_strv_builder_addv(keys, (const char **)reporters[i]->settings);
    }
    g_auto(GStrv) known = g_strv_builder_end(keys);
    for (char *const *pair = options->settings; pair && *pair; pair++) {
        g_autofree char *key = g_strndup(*pair, strcspn(*pair, "="));
        if (!g_strv_contains((const char **)known, key))
            return g_strdup_printf("no reporter has the option \"%.80s\". Did you mean \"%s\"?",
                                   key, text_nearest(key, (const char **)known));
    }
    return NULL;
}
