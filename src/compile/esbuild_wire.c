#include "compile/esbuild_wire.h"

#include <string.h>

typedef enum {
    TAG_NULL,
    TAG_BOOL,
    TAG_INT,
    TAG_STRING,
    TAG_BYTES,
    TAG_ARRAY,
    TAG_OBJECT
} Tag;

enum {
    WORD = sizeof(guint32),
    MOST_DEPTH = 32
};

static void add_byte(GByteArray *out, guint8 byte)
{
    g_byte_array_append(out, &byte, 1);
}

static void add_word(GByteArray *out, gsize number)
{
    guint32 word = GUINT32_TO_LE((guint32)number);
    g_byte_array_append(out, (const guint8 *)&word, WORD);
}

static void add_sized(GByteArray *out, const void *bytes, gsize length)
{
    add_word(out, length);
    g_byte_array_append(out, bytes, (guint)length);
}

static void add_key(GByteArray *out, const char *key, Tag tag)
{
    add_sized(out, key, strlen(key));
    add_byte(out, tag);
}

void wire_add_transform(GByteArray *out, guint32 id, char *const *flags, GBytes *source)
{
    guint start = out->len;
    add_word(out, 0); /* the length, once it is known */
    add_word(out, id << 1);
    add_byte(out, TAG_OBJECT);
    add_word(out, 4);
    add_key(out, "command", TAG_STRING);
    add_sized(out, "transform", strlen("transform"));
    add_key(out, "flags", TAG_ARRAY);
    add_word(out, g_strv_length((char **)flags));
    for (; *flags; flags++) {
        add_byte(out, TAG_STRING);
        add_sized(out, *flags, strlen(*flags));
    }
    add_key(out, "inputFS", TAG_BOOL);
    add_byte(out, FALSE);
    add_key(out, "input", TAG_BYTES);
    add_sized(out, g_bytes_get_data(source, NULL), g_bytes_get_size(source));
    guint32 length = GUINT32_TO_LE(out->len - start - WORD);
    memcpy(out->data + start, &length, WORD);
}

typedef struct {
    const guint8 *at;
    gsize left;
    gboolean broken;
} Reader;

static const guint8 *take(Reader *reader, gsize length)
{
    reader->broken |= length > reader->left;
    if (reader->broken)
        return NULL;
    reader->at += length;
    reader->left -= length;
    return reader->at - length;
}

static guint8 take_byte(Reader *reader)
{
    const guint8 *byte = take(reader, 1);
    return byte ? *byte : 0;
}

static guint32 take_word(Reader *reader)
{
    const guint8 *at = take(reader, WORD);
    return at ? at[0] | at[1] << 8 | at[2] << 16 | (guint32)at[3] << 24 : 0;
}

static char *take_text(Reader *reader)
{
    gsize length = take_word(reader);
    const char *bytes = (const char *)take(reader, length);
    return bytes && !memchr(bytes, '\0', length) ? g_utf8_make_valid(bytes, (gssize)length) : NULL;
}

static cJSON *take_value(Reader *reader, int depth);

static cJSON *take_members(Reader *reader, cJSON *container, int depth)
{
    reader->broken |= depth > MOST_DEPTH;
    for (guint32 count = take_word(reader); count > 0 && !reader->broken; count--) {
        g_autofree char *key = cJSON_IsObject(container) ? take_text(reader) : NULL;
        cJSON_AddItemToObject(container, key ? key : "", take_value(reader, depth + 1));
    }
    return container;
}

static cJSON *take_value(Reader *reader, int depth)
{
    guint8 tag = take_byte(reader);
    if (tag == TAG_BOOL)
        return cJSON_CreateBool(take_byte(reader));
    if (tag == TAG_INT)
        return cJSON_CreateNumber((gint32)take_word(reader));
    if (tag == TAG_ARRAY || tag == TAG_OBJECT)
        return take_members(reader, tag == TAG_ARRAY ? cJSON_CreateArray() : cJSON_CreateObject(),
                            depth);
    reader->broken |= tag > TAG_OBJECT;
    g_autofree char *text = tag == TAG_NULL ? NULL : take_text(reader);
    return text ? cJSON_CreateString(text) : cJSON_CreateNull();
}

gsize wire_packet_size(const guint8 *bytes, gsize length)
{
    Reader reader = {bytes, length};
    gsize body = take_word(&reader);
    return !reader.broken && body <= reader.left ? WORD + body : 0;
}

static guint32 take_response_id(Reader *reader)
{
    take(reader, WORD);
    guint32 header = take_word(reader);
    return header & 1 ? header >> 1 : 0;
}

guint32 wire_response_id(const guint8 *bytes, gsize size)
{
    return take_response_id(&(Reader){bytes, size});
}

cJSON *wire_read_response(const guint8 *bytes, gsize size)
{
    Reader reader = {bytes, size};
    guint32 id = take_response_id(&reader);
    g_autoptr(cJSON) value = take_value(&reader, 0);
    return id && !reader.broken && reader.left == 0 ? g_steal_pointer(&value) : NULL;
}
