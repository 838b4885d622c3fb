/* The words of the command line, sorted into a command, operands and settings. */
#pragma once

#include "config/options.h"

typedef struct {
    const Subcommand *command; /* NULL when there is none */
    GPtrArray *operands;       /* borrowed from argv; NULL-ended */
    GArray *settings; /* OptionValue, in order, with no dir. Their values are not checked */
} Flags;

Flags *flags_parse(char *const *argv, GError **error);
void flags_free(Flags *flags);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Flags, flags_free)

/* The last value that the option with this name was given, or NULL. */
const cJSON *flags_last(const Flags *flags, const char *name);

/* One word that gives this setting again. The caller frees it. */
char *flags_spell(const OptionValue *given);
