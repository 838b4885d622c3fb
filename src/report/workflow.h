/* GitHub Actions obeys workflow commands in whatever a step prints, such as a test's output. */
#pragma once

#include <glib.h>

/* Within GitHub Actions, puts a backslash into whatever would be taken for a command. Elsewhere it
 * does nothing. text is valid UTF-8. */
void workflow_defuse(GString *text);
