// The packed form, and the game's own values in it.
#include "schema/packed.h"
#include "orrery/scene.h"
#include "proto/codec.h"
#include "schema/schema.h"
#include "tests/support/values.h"

static orr_bytes canonical(const orr_value *value) {
    orr_buffer out = {0};
    cr_assert(orr_pack_canonical(value, &out, &(orr_reading){.arena = test_arena()}));
    return keep_bytes(&out);
}

static bool same_bytes(orr_bytes a, orr_bytes b) {
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

Test(packed, has_the_bytes_that_the_manual_specifies) {
    orr_bytes packed = canonical(from_json("{'b': [null, false, true, 300, -1, 0.5, 0.1], 'a': 'x'}"));
    cr_expect(same_bytes(packed, BYTES("\x0b\x08\1a\x08\1x\x08\1b\x0a\1\2\3\4\xac\2\5\1\6\0\0\0\x3f"
                                       "\7\x9a\x99\x99\x99\x99\x99\xb9\x3f\0\0")));
}

Test(packed, equal_values_have_equal_bytes_however_they_came) {
    orr_bytes wanted = canonical(from_json("{'a': 1, 'b': 0}"));
    cr_expect(same_bytes(wanted, canonical(from_json("{'b': -0.0, 'a': 10e-1}"))));
    orr_bytes as_floats = BYTES("\x82\241b\xca\0\0\0\0\241a\xcb\x3f\xf0\0\0\0\0\0\0");
    cr_expect(
        same_bytes(wanted, canonical(orr_msgpack_read(&as_floats, &(orr_reading){.arena = test_arena()}))));
}

Test(packed, records_are_read_one_at_a_time) {
    orr_bytes in = BYTES("\x0a\4\7\0\3");
    cr_expect_str_eq(as_json(orr_unpack(&in, test_arena(), NULL)), "[7]");
    cr_expect_str_eq(as_json(orr_unpack(&in, test_arena(), NULL)), "true");
    cr_expect_null(orr_unpack(&in, test_arena(), NULL));
}

Test(packed, bytes_that_are_not_canonical_are_refused) {
    const orr_bytes cases[] = {
        BYTES("\4\x81\0"),                 // a padded integer
        BYTES("\6\0\0\x80\x3f"),           // 1 as a float
        BYTES("\6\0\0\xc0\x7f"),           // not a number
        BYTES("\x0b\x08\1b\1\x08\1a\1\0"), // keys out of order
        BYTES("\x0b\x08\1a\1\x08\1a\1\0"), // a key twice
        BYTES("\x0b\x08\1a\0"),            // a key with no value
        BYTES("\x0b\1\1\0"),               // a key that is no string
        BYTES("\x08\2\xc0\x80"),           // overlong UTF-8
        BYTES("\x08\xff\xff\xff\xff\x0f"), // longer than its input
        BYTES("\1\1"),
        BYTES("\0"),
        BYTES("\x0a"),
        BYTES("\x63"),
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++)
        cr_expect_null(orr_unpack_canonical(cases[i], test_arena(), NULL), "case %zu", i);
}

Test(packed, every_cut_of_a_value_is_refused) {
    orr_bytes whole = canonical(from_json("{'list': [1, 2.5, 0.1, 'text', {'deep': 70000}]}"));
    for (size_t size = 0; size < whole.size; size++)
        cr_expect_null(orr_unpack(&(orr_bytes){whole.data, size}, test_arena(), NULL));
}

static const char *merged(const char *base, const char *patch) {
    orr_buffer out = {0};
    orr_error error;
    if (!orr_merge_props(canonical(from_json(base)), canonical(from_json(patch)), &out, &error)) {
        cr_expect_eq(keep_bytes(&out).size, 0);
        return text_of("%s", error.message);
    }
    orr_bytes result = keep_bytes(&out);
    return result.size ? as_json(orr_unpack_canonical(result, test_arena(), NULL)) : "";
}

Test(packed, props_merge_at_the_top_and_null_deletes) {
    cr_expect_str_eq(
        merged("{'a': 1, 'c': {'x': 1}, 'd': 4}", "{'c': {'y': null}, 'b': 2, 'd': null, 'e': null}"),
        "{'a':1,'b':2,'c':{'y':null}}");
    cr_expect_str_eq(merged("{'a': 1}", "{'a': null}"), "");
    expect_text(merged("{}", "[1]"), "expected a map");
    const char *half = repeated("x", ORR_MAX_PROPS_BYTES / 2);
    expect_text(merged(text_of("{'a': '%s'}", half), text_of("{'b': '%s'}", half)), "the limit is 65536");
}

Test(packed, the_library_converts_to_and_from_json) {
    orr_buffer packed = {0}, json = {0};
    orr_error error;
    cr_assert(orr_value_from_json("{\"z\": \"\\u001b\\\"\\u00e9\", /* why not */ \"a\": [1.50,],}", &packed,
                                  &error));
    cr_assert(orr_value_to_json(keep_bytes(&packed), &json, &error));
    cr_expect_str_eq((const char *)keep_bytes(&json).data, "{\"a\":[1.5],\"z\":\"\\u001b\\\"\xc3\xa9\"}");
    cr_expect_not(orr_value_from_json("[1,\n 1e999]", &packed, &error));
    expect_text(error.message, "json:2:2: a value is inf");
    cr_expect_eq(keep_bytes(&packed).size, 0);
}
