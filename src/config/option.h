/* One row of the option table, and one mention of it. */
#pragma once

#include "config/config.h"

typedef struct Option Option;

/* One mention of an option, as a flag or in a file. A flag's value is a string or a boolean. */
typedef struct {
    const Option *option;
    const cJSON *value;
    const char *flag; /* as it was typed; NULL in a file */
    const char *file;
    const char *dir; /* that its paths are relative to */
    Config *config;  /* that it is being applied to */
} OptionValue;

typedef struct {
    /* Checks what was given and stores it in field, or adds it to the list there. */
    gboolean (*apply)(gpointer field, const OptionValue *given, GError **error);
    void (*init)(gpointer field);  /* makes a list empty; NULL for a single value */
    void (*clear)(gpointer field); /* NULL when there is nothing to free */
} OptionType;

typedef enum {
    OPTION_FILE_ONLY = 1 << 0,
    OPTION_ADDS_UP = 1 << 1,       /* a nearer file adds to this list, instead of replacing it */
    OPTION_FLAGS_REPLACE = 1 << 2, /* flags replace this list, instead of adding to it */
    OPTION_GREEDY = 1 << 3,        /* the flag takes every word up to the next flag */
    OPTION_TAKES_DASHES = 1 << 4,  /* its value may look like a flag */
    OPTION_POSITIVE = 1 << 5,
} OptionTraits;

struct Option {
    const char *name;       /* of the flag; the config key is the same in camelCase */
    const char *value_name; /* "MS", or the choices as "a|b"; NULL for a switch */
    const char *description;
    const OptionType *type; /* NULL for a flag that steers the loading, and has no field or key */
    gsize field;            /* its offset in Config */
    const char *aliases;    /* with their dashes, between spaces */
    const char *key;        /* where it is not made from name */
    const char *fallback;   /* the default, written as in a flag */
    const char *bare;     /* the value of the flag alone, or of `true`; it makes =VALUE optional */
    const char *off;      /* the value of --no-NAME, or of `false` */
    const char *negation; /* another flag for --no-NAME */
    OptionTraits traits;
};
