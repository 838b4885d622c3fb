#include "project/mocha_options.h"

#include <string.h>

#include "config/values.h"

typedef enum {
    TAKES_NOTHING,
    TAKES_ONE,
    TAKES_MANY,
} Takes;

typedef struct {
    const char *names; /* the long name, then its aliases, each followed by a space */
    Takes takes;
    MochaUse use;
} Known;

/* As of Mocha 12. */
static const Known known[] = {
    {"spec ", TAKES_MANY},
    {"ignore exclude ", TAKES_MANY},
    {"extension ", TAKES_MANY},
    {"require r ", TAKES_MANY},
    {"import ", TAKES_MANY},
    {"file ", TAKES_MANY},
    {"node-option n ", TAKES_MANY},
    {"ui u ", TAKES_ONE},
    {"timeout t timeouts ", TAKES_ONE},
    {"config ", TAKES_ONE},
    {"package ", TAKES_ONE},
    {"project ", TAKES_ONE}, /* ts-mocha's */
    {"retries ", TAKES_ONE},
    {"bail b ", TAKES_NOTHING},
    {"forbid-only ", TAKES_NOTHING},
    {"recursive ", TAKES_NOTHING},
    {"parallel p ", TAKES_NOTHING},
    {"sort S ", TAKES_NOTHING},
    {"grep g ", TAKES_ONE},
    {"fgrep f ", TAKES_ONE},
    {"invert i ", TAKES_NOTHING},
    {"async-only A ", TAKES_NOTHING},
    {"forbid-pending ", TAKES_NOTHING},
    {"check-leaks ", TAKES_NOTHING},
    {"global globals ", TAKES_MANY},
    {"fail-zero ", TAKES_NOTHING},
    {"paths ", TAKES_NOTHING},      /* ts-mocha's */
    {"type-check ", TAKES_NOTHING}, /* likewise */

    {"loader ", TAKES_MANY, MOCHA_USE_NODE},
    {"experimental-loader ", TAKES_MANY, MOCHA_USE_NODE},
    {"conditions ", TAKES_MANY, MOCHA_USE_NODE},
    {"env-file ", TAKES_MANY, MOCHA_USE_NODE},

    {"reporter R ", TAKES_ONE, MOCHA_USE_NEEDLESS},
    {"reporter-option reporter-options O ", TAKES_MANY, MOCHA_USE_NEEDLESS},
    {"slow s ", TAKES_ONE, MOCHA_USE_NEEDLESS},
    {"jobs j ", TAKES_ONE, MOCHA_USE_NEEDLESS},
    {"watch-files watch-ignore watch-extensions ", TAKES_MANY, MOCHA_USE_NEEDLESS},
    {"exit watch w color c colors C diff inline-diffs full-trace clear-screen posix-exit-codes "
     "allow-uncaught fail-hook-affected-tests inspect inspect-brk growl G $schema ",
     TAKES_NOTHING, MOCHA_USE_NEEDLESS},

    {"compilers ", TAKES_MANY, MOCHA_USE_MISSING},
    {"opts ", TAKES_ONE, MOCHA_USE_MISSING},
    {"delay ", TAKES_NOTHING, MOCHA_USE_MISSING},
    {"dry-run ", TAKES_NOTHING, MOCHA_USE_MISSING},
    {"pass-on-failing-test-suite ", TAKES_NOTHING, MOCHA_USE_MISSING},
    {"version V help h list-interfaces list-reporters ", TAKES_NOTHING, MOCHA_USE_MISSING},
};

/* Mocha hands on whatever Node accepts. These are the starts of the flags that projects use. */
static const char *const node_prefixes[] = {
    "experimental-", "harmony",    "trace-",    "max-",      "preserve-symlinks",
    "expose-",       "expose_",    "max_",      "use-",      "use_",
    "stack-",        "enable-",    "disable-",  "warnings",  "deprecation",
    "unhandled-",    "throw-",     "pending-",  "openssl-",  "strip-types",
    "env-file",      "tls-",       "dns-",      "icu-",      "frozen-",
    "v8-",           "input-type", "zero-fill", "insecure-",
};

static void option_free(gpointer data)
{
    MochaOption *option = data;
    g_free(option->name);
    g_free(option->value);
    g_free(option->origin);
    g_free(option);
}

GPtrArray *mocha_options_new(void)
{
    return g_ptr_array_new_with_free_func(option_free);
}

/* Config files may write names in camelCase. The caller frees the result. */
static char *long_name(const char *name, Known *about)
{
    g_autoptr(GString) kebab = g_string_new(NULL);
    for (const char *at = name; *at; at++) {
        if (name[1] && g_ascii_isupper(*at))
            g_string_append_printf(kebab, "-%c", g_ascii_tolower(*at));
        else
            g_string_append_c(kebab, *at);
    }
    for (gsize i = 0; kebab->len > 0 && i < G_N_ELEMENTS(known); i++) {
        g_auto(GStrv) names = g_strsplit(known[i].names, " ", -1);
        if (g_strv_contains((const char *const *)names, kebab->str)) {
            *about = known[i];
            return g_strdup(names[0]);
        }
    }

    *about = (Known){.use = MOCHA_USE_UNKNOWN};
    const char *plain = kebab->str + (g_str_has_prefix(kebab->str, "no-") ? strlen("no-") : 0);
    for (gsize i = 0; i < G_N_ELEMENTS(node_prefixes); i++) {
        if (g_str_has_prefix(plain, node_prefixes[i]))
            about->use = MOCHA_USE_NODE;
    }
    return g_strdup(kebab->str);
}

/* Within one source, which starts at index first, the last value of a single option wins. */
static void add(GPtrArray *options, guint first, const char *name, const char *value,
                const char *origin)
{
    Known about;
    MochaOption *option = g_new0(MochaOption, 1);
    option->name = long_name(name, &about);
    option->value = g_strdup(value);
    option->origin = g_strdup(origin);
    option->use = about.use;
    gboolean keeps_order = about.takes == TAKES_MANY || about.use == MOCHA_USE_NODE;
    g_ptr_array_insert(options, keeps_order ? -1 : (int)first, option);
}

static Known about_flag(const char *name)
{
    Known about;
    g_free(long_name(name, &about));
    return about;
}

static gboolean is_long_name(const char *name)
{
    return about_flag(name).use != MOCHA_USE_UNKNOWN;
}

/* As in -bt5000 or -bt 5000. Returns how many further words it has taken. */
static guint add_letters(GPtrArray *options, guint first, const char *letters, const char *next,
                         const char *origin)
{
    for (; *letters; letters++) {
        const char name[] = {*letters, '\0'};
        if (about_flag(name).takes == TAKES_NOTHING) {
            add(options, first, name, "true", origin);
            continue;
        }
        add(options, first, name, letters[1] ? letters + 1 : next ? next : "", origin);
        return !letters[1] && next;
    }
    return 0;
}

void mocha_options_add_args(GPtrArray *options, char *const *args, const char *origin)
{
    guint first = options->len;
    for (; *args; args++) {
        const char *word = *args + strspn(*args, "-");
        g_autofree char *name = g_strndup(word, strcspn(word, "="));
        const char *attached = strchr(word, '=');
        if (!*word)
            continue;
        if (word == *args)
            add(options, first, "spec", word, origin);
        else if (word == *args + 1 && word[1] && word[1] != '=' && !is_long_name(name))
            args += add_letters(options, first, word, args[1], origin);
        else if (attached)
            add(options, first, name, attached + 1, origin);
        else if (g_str_has_prefix(name, "no-"))
            add(options, first, name + strlen("no-"), "false", origin);
        else if (g_str_equal(name, "p") && args[1] && g_str_has_suffix(args[1], ".json"))
            add(options, first, "project", *++args, origin);
        else if (about_flag(name).takes != TAKES_NOTHING && args[1])
            add(options, first, name, *++args, origin);
        else
            add(options, first, name, "true", origin);
    }
}

static void add_value(GPtrArray *options, guint first, const char *name, const cJSON *value,
                      const char *file)
{
    g_autofree char *origin = value_origin(file, value);
    g_autofree char *text = value_text(value);
    if (cJSON_IsNull(value) && g_str_equal(name, "timeout"))
        add(options, first, name, "false", origin);
    else if (text && g_str_has_prefix(name, "no-") && cJSON_IsTrue(value))
        add(options, first, name + strlen("no-"), "false", origin);
    else if (text)
        add(options, first, g_str_equal(name, "_") ? "spec" : name, text, origin);
}

void mocha_options_add_object(GPtrArray *options, const cJSON *object, const char *file)
{
    guint first = options->len;
    JSON_EACH (member, object) {
        add_value(options, first, member->string, member, file);
        const cJSON *items = cJSON_IsArray(member) ? member : NULL;
        JSON_EACH (item, items)
            add_value(options, first, member->string, item, file);
    }
}

const MochaOption *mocha_options_get(const GPtrArray *options, const char *name)
{
    for (guint i = 0; i < options->len; i++) {
        const MochaOption *option = options->pdata[i];
        if (g_str_equal(option->name, name))
            return option;
    }
    return NULL;
}

gboolean mocha_options_is_on(const GPtrArray *options, const char *name)
{
    const MochaOption *option = mocha_options_get(options, name);
    return option && !g_str_equal(option->value, "false");
}

GStrv mocha_options_list(const GPtrArray *options, const char *name, gboolean split)
{
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (guint i = 0; i < options->len; i++) {
        const MochaOption *option = options->pdata[i];
        if (!g_str_equal(option->name, name))
            continue;
        g_auto(GStrv) parts = g_strsplit(option->value, ",", split ? -1 : 1);
        for (char **part = parts; *part; part++)
            g_strv_builder_add(list, split ? g_strstrip(*part) : *part);
    }
    return g_strv_builder_end(list);
}
