/* What the traced side and perch agree on. It needs no library, since the preload links none. */
#pragma once

#include <stdint.h>

/* No call that the filter stops has a sixth argument, so the preload puts one of these there. */
enum {
    MARK_NOTED = 0x70657201, /* perch knows of it, and the filter lets it by */
    MARK_ASK = 0x70657202, /* perch notes it, and fails it with ERRNO_NOTED instead of making it */
    MARK_TABLE = 0x70657203, /* on an open: perch answers with a descriptor of the table */

    ERRNO_NOTED = 4000,
};

/* The hashes of the calls that perch has noted, shared by all processes of one trace. Each has one
 * slot, and one that has lost it is only asked about again. */
enum {
    TABLE_SLOTS = 16384
};

typedef struct {
    _Atomic uint64_t slots[TABLE_SLOTS];
} Table;

/* A trace's address is the name of perch's abstract socket, a slash, and a token. A process sends
 * the address and gets one byte, which is 1 if it may go on. Then it sends an int: 0 with its
 * listener attached, or the errno of the kernel's refusal. It may later send another address. */
enum {
    MOST_ADDRESS_BYTES = 100
};

#define PRELOAD_VARIABLE "LD_PRELOAD"
#define PRELOAD_NAME "libperch-trace.so"
