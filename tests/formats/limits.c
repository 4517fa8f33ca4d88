// The stated limits of scenes and of requests. Each is taken at its edge, and refused just past it.
#include "formats/snapshot.h"
#include "proto/codec.h"
#include "proto/messages.h"
#include "tests/support/worlds.h"

#include <stdio.h>

PROGRAM_SUITE(limits);

// So many pieces in a row, each with its number in place of a #.
static const char *numbered(const char *piece, size_t count) {
    orr_buffer all = {0};
    for (size_t i = 0; i < count; i++)
        for (const char *at = piece; *at; at++) {
            char digits[24] = {*at};
            if (*at == '#') snprintf(digits, sizeof digits, "%zu", i);
            orr_buffer_append(&all, digits, strlen(digits));
        }
    return (const char *)keep_bytes(&all).data;
}

typedef struct limit {
    const char *before, *piece, *after;
    size_t most;
    const char *refusal;
} limit;

static const char *text_at(const limit *row, size_t count) {
    return text_of("%s%s%s", row->before, numbered(row->piece, count), row->after);
}

#define BODY(keys) "{'bodies': [{'sphere': 1, " keys
#define AGENT(keys) BODY("'agent': {'max_speed': 1, " keys)
#define ANIMATION(keys) "{'animations': {'a': {'seconds': 1, " keys

Test(limits, of_counts_in_a_scene) {
    scratch_file("r", "bone\n1,1,1\n0,0,0\n1,0,0\n0,1,0\n0,0,1\n");
    const limit rows[] = {
        {BODY("'name': '"), "n", "'}]}", 255, "expected 1 to 255 bytes"},
        {BODY("'visible_to': ["), "'#',", "]}]}", 1024, "the limit is 1024"},
        // The packed form of a map with one long string takes nine bytes more.
        {BODY("'props': {'a': '"), "p", "'}}]}", 65536 - 9, "packs to 65537 bytes; the limit is 65536"},
        {"{'params': {'a': '", "p", "'}}", 65536 - 9, "packs to 65537 bytes"},
        {"{'bodies': [{'shapes': [", "{'sphere': 1},", "]}]}", 256, "257"},
        {AGENT("'steer': ["), "{'do': 'wander'},", "]}}]}", 16, "has 17 items; expected 0 to 16"},
        {AGENT("'steer': [{'do': 'follow_path', 'path': ["), "[#, 0, 0],", "]}]}}]}", 4096,
         "expected 1 to 4096"},
        {AGENT("'steer': [{'do': 'pattern', 'moves': ["), "{'seconds': 1},", "]}]}}]}", 4096,
         "expected 1 to 4096"},
        {AGENT("'states': ["), "{'name': '#'},", "]}}]}", 64, "expected 0 to 64"},
        {AGENT("'states': [{'name': 'a', 'transitions': ["), "{'on': 'arrived', 'to': 'a'},", "]}]}}]}", 8,
         "expected 0 to 8"},
        {"{'materials': {", "'#': 1,", "}}", 4096, "the limit is 4096"},
        {"{'preload': {'rigs': [", "'r',", "]}}", 1024, "the limit is 1024"},
        {"{'animations': {", "'#': {'seconds': 1, 'frames': 'r'},", "}}", 4096, "the limit is 4096"},
        {ANIMATION("'frames': ["), "'r',", "]}}}", 4096, "the limit is 4096"},
        {ANIMATION("'frames': 'r', 'swings': ["), "{'hit': true, 'from': #e-2, 'until': #.5e-2},", "]}}}", 64,
         "expected 0 to 64"},
        {"{'animations': {", text_of("'#': {'seconds': 1, 'frames': [%s]},", repeated("'r',", 4096)), "}}",
         16, "65536 frames in all"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(rows); i++) {
        orr_world_destroy(world_from(text_at(&rows[i], rows[i].most)));
        expect_bad_scene(text_at(&rows[i], rows[i].most + 1), rows[i].refusal);
    }
    expect_bad_scene(text_of(BODY("'props': [%s]}]}"), repeated("0,", ORR_MAX_VALUES)),
                     "too many values together");
}

Test(limits, of_numbers_in_a_scene) {
    // Around a number; the number at its edge; and just past that.
    const char *const rows[][4] = {
        {BODY("'position': [0, 0, "), "]}]}", "-100000", "-100000.001"},
        {BODY("'velocity': [0, 600, "), "]}]}", "800", "801"},
        {BODY("'angular_velocity': [0, 0, "), "]}]}", "1000", "1001"},
        {BODY("'force': [0, 0, "), "]}]}", "1e9", "1.001e9"},
        {BODY("'mass': "), "}]}", "1e12", "1.001e12"},
        {BODY("'layer': "), "}]}", "4294967295", "4294967296"},
        {"{'bodies': [{'sphere': ", "}]}", "100000", "100001"},
        {"{'bodies': [{'sphere': ", "}]}", "0.0001", "0.000099"},
        {"{'gravity': [0, 0, ", "]}", "10000", "10002"},
        {"{'tick_rate': ", "}", "1000", "1000.001"},
        {"{'history': ", "}", "1000", "1001"},
        {"{'seed': ", "}", "9007199254740992", "9007199254740993"},
        {"{'props': {'a': ", "}}", "1.7e308", "1.8e308"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(rows); i++) {
        orr_world_destroy(world_from(text_of("%s%s%s", rows[i][0], rows[i][2], rows[i][1])));
        expect_bad_scene(text_of("%s%s%s", rows[i][0], rows[i][3], rows[i][1]), "; expected ");
    }
}

static bool read_request(const char *json, orr_error *error) {
    orr_message message;
    return orr_read_message(encoded(&orr_msgpack, from_json(json)), &message,
                            &(orr_reading){test_arena(), error});
}

#define STEP(keys) "{'type': 'step', 'seq': 1, 'ticks': " keys

Test(limits, of_a_request) {
    const limit rows[] = {
        {STEP("1, 'commands': ["), "{'do': 'end'},", "]}", 65536, "the limit is 65536"},
        {STEP("1, 'queries': ["), "{'overlap': true, 'sphere': 1},", "]}", 65536, "expected 0 to 65536"},
        {STEP("1, 'input': '"), "i", "'}", 4096 - 3, "an input has 4097 bytes; the limit is 4096"},
        {STEP("1"), "0", "}", 6, "from 0 to 1000000"},
    };
    orr_error error;
    for (size_t i = 0; i < ORR_COUNT_OF(rows); i++) {
        cr_expect(read_request(text_at(&rows[i], rows[i].most), &error), "%s", error.message);
        cr_expect_not(read_request(text_at(&rows[i], rows[i].most + 1), &error));
        expect_text(error.message, rows[i].refusal);
    }
    cr_expect(read_request(STEP("1, 'queries': [{'fan': {'rays': 4096, 'range': 1}}]}"), &error));
    cr_expect_not(read_request(STEP("1, 'queries': [{'fan': {'rays': 4097, 'range': 1}}]}"), &error));
}

Test(limits, a_client_can_read_the_deepest_props_in_a_snapshot) {
    const char *props =
        text_of("%s1%s", repeated("{'a':", ORR_MAX_NESTING - 1), repeated("}", ORR_MAX_NESTING - 1));
    orr_world *world = world_from("{'bodies': [{'sphere': 1}]}");
    step_with(world, text_of("{'do': 'props', 'body': 1, 'props': %s}", props));
    orr_buffer out = {0};
    orr_writer writer = {&orr_msgpack, &out};
    orr_open_map(&writer);
    orr_write_snapshot_entries(world, &writer);
    orr_close(&writer);
    orr_world_destroy(world);
    orr_bytes sent = keep_bytes(&out);
    expect_json(orr_msgpack_read_reply(&sent, &(orr_reading){test_arena()}), "bodies.0.props", props);
}

Test(limits, a_map_may_be_2048_cells_wide) {
    scratch_file("a.map", text_of("height 1\nwidth 2048\nmap\n%s", repeated(".@", 1024)));
    orr_world_destroy(world_from("{'map': 'a.map'}"));
    scratch_file("a.map", text_of("height 1\nwidth 2049\nmap\n%s.", repeated(".@", 1024)));
    expect_bad_scene("{'map': 'a.map'}", "the width is 2049; expected a whole number from 1 to 2048");
}
