/* The option table. It drives the flags, the config files, --help and the manual. A new option is
 * one row in options.c and one field in Config. */
#pragma once

#include "config/option.h"

typedef struct {
    const char *title;
    const Option *options; /* ended by a row with no name */
} OptionGroup;

/* Ended by a group with no title. */
extern const OptionGroup option_groups[];

/* Every row, in order, then NULL. */
const Option *const *options_all(void);

/* The flag's name in camelCase. It is interned. */
const char *key_for_flag(const char *flag);

/* NULL for an option that only a flag can give. */
const char *option_key(const Option *option);

/* That, and the key for each of its long flags. The caller frees them. */
GStrv option_keys(const Option *option);

/* The option's flags with their dashes, its own name first. The caller frees them. */
GStrv option_flags(const Option *option);

/* The option that has this among its flags, or its keys; NULL if none has. */
const Option *option_for_flag(const char *flag);
const Option *option_for_key(const char *key);

typedef struct {
    const char *name;
    const char *operands; /* as --help shows them */
    const char *description;
    gboolean takes_patterns;
} Subcommand;

/* Ended by a row with no name. */
extern const Subcommand subcommands[];

const char *option_group_title(const Option *option);
