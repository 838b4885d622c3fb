/* A look at the type declarations of installed packages. Each file is read once. */
#pragma once

#include <glib.h>

typedef struct Typings Typings;

Typings *typings_new(void);
void typings_free(Typings *typings);

/* Whether the main declaration file of a package, as the file `from` finds it, has a const enum of
 * that name. */
gboolean typings_declare_enum(Typings *typings, const char *from, const char *package,
                              const char *name);

/* Whether the file `from` can import the package `typescript`. */
gboolean typings_find_typescript(const char *from);
