/* How perch talks to the helper (helper_main.c), the small program that stands in scripts for it:
 *
 *     helper lead COMMAND      runs a step, says how it ended, and stays while what it left lives
 *     helper -c COMMAND        as a package manager's shell: reports the script, and runs nothing
 *     helper probe WORD...     reports a program that is starting, and exits as perch says
 *     helper node ARGUMENT...  the same, and then becomes the real Node if perch has no use for it
 *
 * A report is a list of NUL-ended texts: the folder, "1" if its output is the step's own and else
 * "0", the number of words, the words, and the environment. */
#pragma once

#define HELPER_NAME "script"

/* The folder in libexec that holds a `node` for PATH. */
#define HELPER_SHIM_FOLDER "shim"

#define HELPER_ADDRESS_VARIABLE "PERCH_PROBE"
#define HELPER_OUTPUT_VARIABLE "PERCH_STEP_OUTPUT"

/* The root of the project whose step this is. */
#define STEP_VARIABLE "PERCH_STEP"

enum {
    /* As the answer to a probe, and then its exit code: the program is to run as it would have. */
    HELPER_DECLINED = 125,
};

/* What `lead` writes to its channel. */
typedef struct {
    unsigned char code;
    unsigned char has_survivors;
} LeadReport;
