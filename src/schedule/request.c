#include "schedule/request.h"

gboolean request_is_empty(const Request *request)
{
    return request->want == 0 && request->id_count == 0;
}

static gboolean names(const Request *request, TestId id)
{
    for (guint i = 0; i < request->id_count; i++) {
        if (request->ids[i] == id)
            return TRUE;
    }
    return FALSE;
}

gboolean request_widen(Request *request, const Request *other)
{
    g_assert(request_is_empty(request) || request->purpose == other->purpose);
    gboolean grows = !(request->want & WANT_ALL) && (other->want & ~request->want) != 0;
    request->want |= other->want;
    request->purpose = other->purpose;
    for (guint i = 0; i < other->id_count; i++) {
        if (names(request, other->ids[i]))
            continue;
        request->ids = g_renew(TestId, request->ids, request->id_count + 1);
        request->ids[request->id_count++] = other->ids[i];
        grows = TRUE;
    }
    return grows;
}

void request_clear(Request *request)
{
    g_free(request->ids);
    *request = (Request){0};
}
