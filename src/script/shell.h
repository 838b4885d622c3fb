/* A package script cut into its commands. Only what is certain is cut: the rest stays whole, for
 * the shell. Nothing is run or expanded. */
#pragma once

#include <glib.h>

typedef enum {
    SHELL_SIMPLE, /* one program with its words */
    SHELL_GROUP,  /* a subshell; text is what lies between its brackets */
    SHELL_OPAQUE,
} ShellKind;

typedef struct {
    ShellKind kind;
    char *text;
    GStrv words;        /* as written, with their quotes, and without redirections */
    GStrv filters;      /* of a simple one: the programs that its output is piped through */
    gboolean redirects; /* it has a redirection */
    gboolean ends_list; /* a `;` follows it, and then another command */
} ShellCommand;

/* Returns ShellCommand, which `&&` joins unless one ends its list. */
GPtrArray *shell_split(const char *script);

/* Whether only the shell can tell what the word stands for, as with a glob or a variable. */
gboolean shell_word_expands(const char *word);

gboolean shell_word_assigns(const char *word);

/* The words without their quotes. The caller frees them. */
GStrv shell_unquote(char *const *words);

/* The words as a command, quoted where they need it. The caller frees it. */
char *shell_join(char *const *words);
