/* The library that is preloaded into traced programs. It records nothing itself, so a call that it
 * misses still reaches the listener. It spares them two things: the wait for a call that perch has
 * seen before, and the EINTR that a signal makes of such a wait, which dash takes for a missing
 * file.
 *
 * It links no library, so that it loads beside any C library. It includes none of the headers that
 * declare the functions which it replaces, and takes their arguments as plain words. */
#pragma once

#include <stdbool.h>

/* Defines a function of the C library's under another name in C. */
#define REPLACE(name)                                                                           \
    __attribute__((visibility("default"))) long replaced_##name(long a, long b, long c, long d, \
                                                                long e, long f) __asm__(#name); \
    long replaced_##name(long a, long b, long c, long d, long e, long f)

typedef long (*Function)(long, long, long, long, long, long);

/* The definition that this library hides. It is looked up once, into *known. */
Function next_function(Function *known, const char *name);

/* These return an error as its negative. */
long kernel_call(long number, long a, long b, long c, long d, long e, long f);

/* Makes a call that the filter stops, once perch has noted it. */
long noted_call(long number, long a, long b, long c, long d, long e);

/* What the C library would return, with errno set. */
long with_errno(long result);

/* Whether a listener of perch's answers. */
bool open_table(void);
