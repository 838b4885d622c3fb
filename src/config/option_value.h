/* Storing settings in a Config, and saying where a wrong one is. */
#pragma once

#include "config/options.h"

/* Far more than anyone writes, and few enough that no list is slow to build. */
enum {
    OPTION_MAX_ITEMS = 10000
};

/* A setting that is in force, as Config.mentions keeps it. */
typedef struct {
    const Option *option;
    char *value;  /* as JSON */
    char *origin; /* "file:line", or the flag */
} Mention;

/* Gives every option its default, and frees what the options hold. */
void option_values_init(Config *config);
void option_values_clear(Config *config);

/* Call it for the farthest source first and the flags last. */
gboolean option_value_apply(Config *config, const OptionValue *given, GError **error);

/* Fails with the place of `at`, which is given's value or a part of it, then the option's name,
 * then the message. */
gboolean option_value_fail(const OptionValue *given, const cJSON *at, GError **error,
                           const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Calls add for value, or for each item if it is an array. Each must be text that is not empty. An
 * error from add gets the place put before it. */
typedef gboolean (*AddText)(gpointer list, const char *text, const char *dir, GError **error);
gboolean option_value_each_text(const OptionValue *given, const cJSON *value, AddText add,
                                gpointer list, GError **error);
