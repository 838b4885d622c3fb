/* The binary packets of `esbuild --service`, as cJSON values. On the wire a packet is a 32-bit
 * length, a 32-bit `id << 1 | is_response`, and one tagged value. Numbers are little-endian. */
#pragma once

#include "base/json.h"

/* Appends a `transform` request. */
void wire_add_transform(GByteArray *out, guint32 id, char *const *flags, GBytes *source);

/* The size of the first packet in bytes, with its length field, or 0 if it is not all there. */
gsize wire_packet_size(const guint8 *bytes, gsize length);

/* The id of the request that a whole packet answers. Ids start at 1, and 0 stands for a packet that
 * is no response. */
guint32 wire_response_id(const guint8 *bytes, gsize size);

/* Decodes one whole packet. Returns NULL unless it is a well-formed response. Texts come out as
 * valid UTF-8, and one that holds a NUL as null. */
cJSON *wire_read_response(const guint8 *bytes, gsize size);
