// Numbers as text, JSON's syntax, and msgpack.
#include "schema/text.h"
#include "formats/decimal.h"
#include "orrery/scene.h"
#include "proto/codec.h"
#include "tests/support/values.h"

#include <math.h>

Test(text, short_numbers_read_as_strtod_reads_them) {
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        double number = 0, drawn = (double)(int64_t)seeded_bits(&seed) / pow(10, 5 + i % 19);
        const char *text = text_of("%.*f", i % 18, drawn);
        cr_assert_eq(*orr_read_decimal(text, &number), '\0');
        if (number != strtod(text, NULL)) cr_assert_fail("%s", text);
    }
}

Test(text, every_double_reads_back_exactly) {
    uint64_t seed = 2;
    for (int i = 0; i < 20000; i++) {
        uint64_t bits = seeded_bits(&seed);
        double number = 0;
        memcpy(&number, &bits, sizeof number);
        if (i % 2) number = (float)(int32_t)bits / 1024.0F / 1000;
        char text[ORR_DECIMAL_BYTES];
        if (isfinite(number) && orr_write_decimal(text, number) && strtod(text, NULL) != number)
            cr_assert_fail("%s", text);
    }
    const char *shortest =
        "[0.1,-0.0,100,1e-07,0.10000000149011612,9007199254740992,1e+300,9.007199254740994e+15]";
    cr_expect_str_eq(as_json(from_json(shortest)), shortest);
}

Test(text, comments_and_trailing_commas_are_accepted_but_not_inside_strings) {
    cr_expect_str_eq(as_json(from_json("// a\n{'a//b': '/*,]', /* c\n */ 'd': [1, /* e */ ], // f\n}")),
                     "{'a//b':'/*,]','d':[1]}");
    cr_expect_str_eq(as_json(from_json("['a\\\\', ]")), "['a\\\\']");
}

Test(text, a_syntax_error_says_where_and_what_was_expected) {
    const char *const cases[][2] = {
        {"", "1:1: the text ends here"},
        {"{'a' 1}", "1:6: found 1; expected a colon"},
        {"{'a': 1\r\n 'b': 2}", "2:2: found 'b'; expected a comma or }"},
        {"[1,\r2\r3]", "3:1: found 3; expected a comma or ]"},
        {"{a: 1}", "1:2: found a; expected a key in plain double quotes"},
        {"['\xc3\xa9', NaN]", "1:7: found NaN; expected a number"},
        {"[,]", "1:2:"},
        {"[1,,]", "1:4:"},
        {"{'a': [1", "the text ends here; expected a comma or ]"},
        {"{} {}", "1:4: found {; expected nothing after"},
        {"['C:\\meshes']", "with each \\ written as"},
        {"[1] /* open", "1:5: this comment never ends"},
        {"['\xe9']", "1:2: a string holds a malformed character"},
        {"['\\u0000']", "a zero character"},
        {"[9007199254740993]", "1:2: this integer is above 2^53"},
        {"[\x1b[2J]", "found \\x1b[2J"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        orr_error error = {0};
        cr_expect_not(orr_value_from_json(double_quoted(cases[i][0]), &(orr_buffer){0}, &error), "case %zu",
                      i);
        expect_text(error.message, double_quoted(cases[i][1]));
    }
}

Test(text, nesting_stops_at_the_limit_in_json_and_in_msgpack) {
    const char *deepest = text_of("%s1%s", repeated("[", ORR_MAX_NESTING), repeated("]", ORR_MAX_NESTING));
    orr_error error = {0};
    orr_reading reading = {test_arena(), &error, 0};
    orr_bytes in = encoded(&orr_msgpack, from_json(deepest));
    cr_expect_str_eq(as_json(orr_msgpack_read(&in, &reading)), deepest);
    cr_expect_not(orr_value_from_json(text_of("[%s]", deepest), &(orr_buffer){0}, &error));
    expect_text(error.message, "1:33: nesting is too deep");
    in = (orr_bytes){(const uint8_t *)repeated("\x91", ORR_MAX_NESTING + 1), ORR_MAX_NESTING + 2};
    cr_expect_null(orr_msgpack_read(&in, &reading));
    expect_text(error.message, "nesting is too deep");
}

Test(text, msgpack_has_the_bytes_of_its_specification) {
    orr_bytes out = encoded(&orr_msgpack, from_json("{'a': [null, true, -33, 65536, 0.5, 0.1]}"));
    orr_bytes wanted =
        BYTES("\x81\241a\x96\xc0\xc3\xd0\xdf\xce\0\1\0\0\xca\x3f\0\0\0\xcb\x3f\xb9\x99\x99\x99\x99\x99\x9a");
    cr_assert_eq(out.size, wanted.size);
    cr_expect_arr_eq(out.data, wanted.data, out.size);
}

Test(text, msgpack_comes_back_at_every_width_of_header) {
    const size_t counts[] = {0, 14, 15, 31, 32, 255, 256, 65534, 65535, 65536};
    for (size_t i = 0; i < ORR_COUNT_OF(counts); i++) {
        const char *json = text_of("{%s'list':[%s-200],'text':'%s'}", repeated("'k':1,", counts[i]),
                                   repeated("1,", counts[i]), repeated("x", counts[i]));
        orr_bytes in = encoded(&orr_msgpack, from_json(json));
        cr_expect(strcmp(as_json(orr_msgpack_read(&in, &(orr_reading){.arena = test_arena()})), json) == 0,
                  "%zu", counts[i]);
        cr_expect_eq(in.size, 0);
    }
}

Test(text, bad_msgpack_is_refused_before_anything_is_allocated_for_it) {
    const struct {
        orr_bytes in;
        const char *message;
    } cases[] = {
        {BYTES("\xdd\x7f\xff\xff\xff"), "cut short"},
        {BYTES("\xdf\xff\xff\xff\xff\1"), "cut short"},
        {BYTES("\xdb\xff\xff"), "cut short"},
        {BYTES(""), "cut short"},
        {BYTES("\xc1"), "not msgpack"},
        {BYTES("\xd4\1\1"), "extension"},
        {BYTES("\x81\1\1"), "expected a string"},
        {BYTES("\xa1\xff"), "UTF-8"},
        {BYTES("\xcf\0\x20\0\0\0\0\0\1"), "2^53"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        orr_error error = {0};
        orr_bytes in = cases[i].in;
        cr_expect_null(orr_msgpack_read(&in, &(orr_reading){test_arena(), &error, 0}));
        expect_text(error.message, cases[i].message);
    }
}

Test(text, quoting_keeps_text_from_commanding_a_terminal) {
    cr_expect_str_eq(orr_quote("a\n\x1b\xc2\x9b\xff\xc3\xa9").text, "\"a\\x0a\\x1b\\xc2\\x9b\\xff\xc3\xa9\"");
    expect_text(orr_quote(repeated("\xc3\xa9", 100)).text, "\xc3\xa9...\"");
}
