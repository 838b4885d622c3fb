/* Runs a program under a trace from its first instruction:
 *
 *     trace ADDRESS PRELOAD PROGRAM [ARGUMENT...]
 *
 * If that is refused the program runs all the same. perch then knows that nothing has joined. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/supervisor.h"
#include "trace/join.h"
#include "trace/wire.h"

static void add_preload(const char *path)
{
    const char *others = getenv(PRELOAD_VARIABLE);
    char *list = NULL;
    if (asprintf(&list, "%s%s%s", others ? others : "", others ? ":" : "", path) >= 0)
        setenv(PRELOAD_VARIABLE, list, 1);
    free(list);
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        (void)fputs("This program is a part of perch, which starts it.\n", stderr);
        return EXIT_FAILURE;
    }
    if (trace_join(argv[1]) >= 0)
        add_preload(argv[2]);
    execvp(argv[3], argv + 3);
    int cause = errno;
    (void)fprintf(stderr, "Cannot run %s in %s: %s\n", argv[3], get_current_dir_name(),
                  strerror(cause));
    return SUPERVISOR_CANNOT_RUN;
}
