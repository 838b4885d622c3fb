/* The parsers of what other programs send: esbuild's packets, source maps, stacks and TAP. */

#include "support.h"

#include <string.h>

#include "base/json_lines.h"
#include "compile/esbuild_wire.h"
#include "compile/source_map.h"
#include "exec/failure.h"
#include "exec/tap.h"

static GByteArray *sample_response(void)
{
    GByteArray *packet = g_byte_array_new();
    g_autoptr(GBytes) source = g_bytes_new_static("let é", strlen("let é"));
    wire_add_transform(packet, 7, (char *[]){"--a", "--b", NULL}, source);
    packet->data[4] |= 1;
    return packet;
}

static void a_packet_reads_back_as_written(void **state)
{
    g_autoptr(GByteArray) packet = sample_response();
    assert_int_equal(wire_packet_size(packet->data, packet->len - 1), 0);
    assert_int_equal(wire_packet_size(packet->data, packet->len), packet->len);
    g_autoptr(cJSON) value = wire_read_response(packet->data, packet->len);
    g_autofree char *text = json_print(value);
    assert_int_equal(wire_response_id(packet->data, packet->len), 7);
    assert_string_equal(text, "{\"command\":\"transform\",\"flags\":[\"--a\",\"--b\"],\"inputFS\":"
                              "false,\"input\":\"let é\"}");
}

static void a_cut_packet_is_refused_and_a_damaged_one_survived(void **state)
{
    g_autoptr(GByteArray) packet = sample_response();
    for (guint length = 0; length < packet->len; length++)
        assert_null(wire_read_response(packet->data, length));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 5000; i++) {
        g_autofree guint8 *copy = g_memdup2(packet->data, packet->len);
        copy[g_rand_int_range(random, 0, (gint32)packet->len)] = (guint8)g_rand_int(random);
        g_autoptr(cJSON) value = wire_read_response(copy, packet->len);
        assert_true(!value || cJSON_IsObject(value));
    }
}

static void write_value(const cJSON *value, gpointer text)
{
    g_string_append_printf(text, "[%g]", json_number(value, "n", -1));
}

static void a_nul_byte_hides_no_later_line_of_json(void **state)
{
    static const char bytes[] = "\0\n{\"n\":1}\n";
    g_autoptr(GString) pending = g_string_new(NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    json_lines_feed(pending, bytes, sizeof bytes - 1, write_value, text);
    assert_string_equal(text->str, "[-1][1]");
}

static void a_source_map_leads_both_ways(void **state)
{
    g_autoptr(SourceMap) map = source_map_new("AAAA,UAEgB;EADf");
    Position inside = source_map_to_source(map, (Position){1, 14});
    assert_int_equal(inside.line, 3);
    assert_int_equal(inside.column, 17);
    assert_int_equal(source_map_to_source(map, (Position){2, 3}).column, 2);
    assert_int_equal(source_map_to_emit(map, (Position){3, 17}).column, 11);
    assert_int_equal(source_map_to_emit(map, (Position){3, 18}).line, 0);
}

static void a_failure_points_at_the_first_of_the_users_frames(void **state)
{
    g_autoptr(Scratch) dir = scratch_new();
    const char *path = scratch_write(dir, "a (é).ts", "\xef\xbb\xbfone\r\ntwo\r\nthree\r\n");
    g_autofree char *url = g_filename_to_uri(path, NULL, NULL);
    g_autofree char *stack = g_strdup_printf(
        "Error: bad\n    at quoted (/x.js:9:9)\n    at check (node:assert:1:1)\n"
        "    at /p/node_modules/chai/i.js:3:4\n    at async Cart.total (%s?v=1:2:5)\n    at %s:3:1",
        url, path);
    g_autoptr(cJSON) error = cJSON_CreateObject();
    json_add_string(error, "message", "bad\n    at quoted (/x.js:9:9)");
    json_add_string(error, "stack", stack);

    g_autoptr(Failure) failure = failure_from_runner(error);
    assert_int_equal(failure->frames->len, 2);
    assert_string_equal(g_array_index(failure->frames, Frame, 0).function, "Cart.total");
    assert_string_equal(failure->place.file, path);
    assert_int_equal(failure->place.line, 2);
    g_autofree char *excerpt = g_strjoinv("|", failure->excerpt);
    assert_string_equal(excerpt, "one|two|three");
}

static void write_point(const TapPoint *point, gpointer text)
{
    g_string_append_printf(text, "[%s %s", status_name(point->status), point->title);
    if (point->note || point->details->len)
        g_string_append_printf(text, ": %s", point->note ? point->note : point->details->str);
    for (guint i = 0; i < point->subtests->len; i++)
        write_point(point->subtests->pdata[i], text);
    g_string_append_c(text, ']');
}

static void write_stray(const char *line, gpointer text)
{
    g_string_append_printf(text, "<%s>", line);
}

/* The outcome must not depend on how the bytes arrive. */
static void assert_tap(const char *input, const char *expected)
{
    gsize length = strlen(input);
    for (gsize cut = 0; cut <= length; cut++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(Tap) tap = tap_new(&(TapHooks){write_point, write_stray}, text);
        tap_feed(tap, input, cut);
        tap_feed(tap, input + cut, length - cut);
        g_autofree char *fault = tap_finish(tap);
        assert_string_equal(g_string_append(text, fault ? fault : "")->str, expected);
    }
}

static void tap_gives_statuses_subtests_and_diagnostics(void **state)
{
    assert_tap(
        "\xef\xbb\xbfTAP version 14\r\n1..4\r\nok 1 - é \\# 1\r\nok # SKIP no db\r\n"
        "not ok 3 later # TODO\r\nokay then\r\n# Subtest: cart\r\n    not ok 1 - adds\r\n"
        "      ---\r\n      message: ok 1\r\n      ...\r\n    1..1\r\nnot ok 4 - cart\r\n# why",
        "[passed é # 1][skipped test 2: no db]<okay then>[todo later]"
        "[failed cart: why\n[failed adds: message: ok 1\n]]");
}

static void tap_that_is_not_whole_is_a_failure(void **state)
{
    assert_tap("ok 1 a\n", "[passed a]The command printed no TAP plan, such as 1..3.");
    assert_tap("1..2\nok 1 a\n", "[passed a]The command planned 2 tests, and reported 1.");
    assert_tap("1..0\nBail out! no db\n", "Bail out! no db");
    assert_tap("1..0\n    not ok 1 orphan\n", "[failed orphan]");
}

static void count_failure(const TapPoint *point, gpointer count)
{
    *(guint *)count += point->status == STATUS_FAILED;
    for (guint i = 0; i < point->subtests->len; i++)
        count_failure(point->subtests->pdata[i], count);
}

static void ignore_stray(const char *line, gpointer data)
{
}

static void tap_never_loses_a_failure(void **state)
{
    static const char *const lines[] = {"not ok x", "ok",   "1..2", "# Subtest: s",
                                        "# note",   "\xff", ""};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        guint written = 0, read = 0;
        g_autoptr(Tap) tap = tap_new(&(TapHooks){count_failure, ignore_stray}, &read);
        for (int i = 0; i < 12; i++) {
            int kind = g_rand_int_range(random, 0, G_N_ELEMENTS(lines));
            g_autofree char *line =
                g_strdup_printf("%*s%s\n", 4 * g_rand_int_range(random, 0, 3), "", lines[kind]);
            tap_feed(tap, line, strlen(line));
            written += kind == 0;
        }
        g_free(tap_finish(tap));
        assert_int_equal(read, written);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_packet_reads_back_as_written),
        cmocka_unit_test(a_cut_packet_is_refused_and_a_damaged_one_survived),
        cmocka_unit_test(a_nul_byte_hides_no_later_line_of_json),
        cmocka_unit_test(a_source_map_leads_both_ways),
        cmocka_unit_test(a_failure_points_at_the_first_of_the_users_frames),
        cmocka_unit_test(tap_gives_statuses_subtests_and_diagnostics),
        cmocka_unit_test(tap_that_is_not_whole_is_a_failure),
        cmocka_unit_test(tap_never_loses_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
