// Tracks: frames written, read back, and fed to viewers again.
#include "server/stream/track.h"
#include "formats/json.h"
#include "orrery/poses.h"
#include "orrery/state.h"
#include "proto/codec.h"
#include "server/stream/camera.h"
#include "tests/stream/theatre.h"

PROGRAM_SUITE(stream_track);

enum { ENTRIES = 40, PERIOD = 3, WHOLE_EVERY = 10 };

static const char scene[] =
    "{'bodies': [{'plane': [0, 1, 0, 0]},"
    " {'name': 'crate', 'box': [0.5, 0.3, 0.2], 'position': [0, 3, 0], 'angular_velocity': [3, 9, 1],"
    "  'props': {'hp': 3}},"
    " {'sphere': 0.5, 'position': [4, 2, 0], 'velocity': [2, 0, 0], 'visible_to': ['red'], 'owner': 'zoe'},"
    " {'shapes': [{'sphere': 0.3, 'name': 'head'}, {'capsule': [0.2, 0.4], 'position': [0, -1, 0]}],"
    "  'position': [-5, 4, 0], 'angular_velocity': [0, 0, 4], 'kind': 'doll'}]}";

typedef struct recording {
    orr_bytes entries[ENTRIES];
    orr_world *worlds[ENTRIES];
} recording;

static recording record(void) {
    const char *script[ENTRIES] = {
        [5] = "[{'do': 'props', 'props': {'score': 1}}]",
        [12] = "[{'do': 'set', 'body': 2, 'position': [0, 9, 50]}]",
        [15] = "[{'do': 'spawn', 'def': {'sphere': 1, 'position': [20, 5, 0]}}]",
        [25] = "[{'do': 'remove', 'body': 5}, {'do': 'props', 'props': {'score': null}}]",
        [ENTRIES - 2] = "[{'do': 'end', 'result': 'draw'}]"};
    recording made;
    orr_world *world = world_of(scene);
    camera *lens = camera_create();
    track_writer *writer = track_writer_create();
    for (int i = 0; i < ENTRIES; i++) {
        orr_buffer entry = {0};
        frame *taken = camera_capture(lens, world);
        track_write(writer, taken, i % WHOLE_EVERY == 0, &entry);
        frame_release(taken);
        made.entries[i] = keep_bytes(&entry);
        orr_world_copy(made.worlds[i] = orr_world_create(), world);
        for (int tick = 0; tick < PERIOD; tick++) step_world(world, tick ? NULL : script[i]);
    }
    track_writer_destroy(writer);
    camera_destroy(lens);
    orr_world_destroy(world);
    return made;
}

static void forget(recording *self) {
    for (int i = 0; i < ENTRIES; i++) orr_world_destroy(self->worlds[i]);
}

static frame *seek(track_reader *reader, const recording *from, int entry) {
    orr_error error;
    for (int i = entry - entry % WHOLE_EVERY; i <= entry; i++) {
        orr_bytes rest = from->entries[i];
        if (!track_read(reader, &rest, &error) || rest.size) cr_assert_fail("%s", error.message);
    }
    frame *found = track_frame(reader, &error);
    cr_assert(found, "%s", error.message);
    return found;
}

static const orr_value *as_plain(const frame *shown) {
    orr_buffer json = {0};
    orr_writer writer = {.encoding = &orr_json, .out = &json};
    orr_open_map(&writer);
    frame_write_entries(shown, &writer);
    orr_close(&writer);
    return from_json((const char *)keep_bytes(&json).data);
}

Test(stream_track, any_entry_is_reached_from_the_whole_one_before_it) {
    recording made = record();
    track_reader *reader = track_reader_create();
    for (int i = 0; i < ENTRIES; i++) {
        int entry = i * 17 % ENTRIES;
        frame *found = seek(reader, &made, entry);
        const orr_world *world = made.worlds[entry];
        cr_assert(found->tick == orr_world_tick(world) &&
                  found->rows.count == orr_world_counts(world).bodies);
        for (uint32_t k = 0; k < found->rows.count; k++) {
            const orr_sample *row = &found->rows.items[k].sample;
            orr_body_state body;
            cr_assert(orr_world_body(world, row->id, &body));
            check_pose(row->id, row->position, row->rotation, body.position, body.rotation);
        }
        const orr_value *plain = as_plain(found);
        expect_json(plain, "props", entry > 5 && entry <= 25 ? "{'score':1}" : "absent");
        expect_json(plain, "result", entry == ENTRIES - 1 ? "'draw'" : "absent");
        expect_json(plain, "bodies.1.teleported_at", entry > 12 ? "37" : "absent");
        expect_json(plain, "bodies.1.props", "{'hp':3}");
        expect_json(plain, "bodies.3.kind", "'doll'");
        if (entry == 4) cr_expect_float_eq(number_at(plain, "bodies.2.velocity.0"), 2, 0.05);
        frame_release(found);
    }
    track_reader_destroy(reader);
    forget(&made);
}

Test(stream_track, a_relayed_track_keeps_its_precision_and_its_secrets_forwards_and_backwards) {
    recording made = record();
    theatre *in = theatre_open("{'bodies': []}");
    spectator *all = spectator_join(in, (viewer_options){.packed = true, .full_view = true}, NULL);
    spectator *blue = spectator_join(in, (viewer_options){.packed = true, .audience = {"bob", "blue"}}, NULL);
    track_reader *reader = track_reader_create();
    const orr_event events[] = {{.tick = 1, .type = ORR_ARRIVED, .a = 3},
                                {.tick = 1, .type = ORR_ARRIVED, .a = 2},
                                {.tick = 1, .type = ORR_REMOVED, .a = 99}};
    for (int i = 0; i < 2 * ENTRIES - 3; i++) {
        int entry = i < ENTRIES ? i : 2 * ENTRIES - 4 - i;
        frame *found = seek(reader, &made, entry);
        found->urgent = true;
        frame_add_events(found, events, ORR_COUNT_OF(events), NULL);
        feed_show(in->feed, found);
        cr_expect_str_eq(events_seen(next_snapshot(in, all)), "arrived:3 arrived:2 removed:99");
        cr_expect_str_eq(events_seen(next_snapshot(in, blue)), "arrived:2");
        uint32_t bodies = orr_world_counts(made.worlds[entry]).bodies;
        cr_assert(check_rows(&all->rows, made.worlds[entry]) == bodies && !was_told(all, "visible_to"));
        cr_assert(check_rows(&blue->rows, made.worlds[entry]) == bodies - 1 && !was_told(blue, "zoe"));
    }
    track_reader_destroy(reader);
    theatre_close(in);
    forget(&made);
}

Test(stream_track, poses_between_entries_are_blended_but_not_across_a_teleport) {
    recording made = record();
    track_reader *reader = track_reader_create();
    frame *before = seek(reader, &made, 12), *after = seek(reader, &made, 13);
    double from = frame_find(before, 3)->sample.position[0], to = frame_find(after, 3)->sample.position[0];
    frame_interpolate(before, after, 37);
    cr_expect_float_eq(frame_find(before, 3)->sample.position[0], from + (to - from) / 3, 1e-9);
    cr_expect_float_eq(frame_find_named(before, "crate")->sample.position[2], 50, 0.1);
    frame_release(before);
    frame_release(after);
    track_reader_destroy(reader);
    forget(&made);
}

// A trunk, and a fist that is here and turned by the rows of this matrix.
static void write_pose(const char *file, const char *fist, const char *rows) {
    scratch_file(file, text_of("'trunk'\n'0.2,0.3,0.2'\n'0,0,0'\n'1,0,0'\n'0,1,0'\n'0,0,1'\n"
                               "'fist'\n'0.1,0.1,0.1'\n'%s'\n%s",
                               fist, rows));
}

Test(stream_track, bones_reach_both_encodings_and_the_track) {
    write_pose("guard.txt", "0.3,0,0", "'1,0,0'\n'0,1,0'\n'0,0,1'\n");
    write_pose("punch.txt", "0.9,0.4,0", "'0,0,-1'\n'0,1,0'\n'1,0,0'\n");
    theatre *in = theatre_open(
        "{'animations': {'jab': {'seconds': 0.3, 'loop': true, 'frames': ['guard.txt', 'punch.txt']}}, "
        "'bodies': ["
        " {'rig': 'guard.txt', 'animation': 'jab', 'motion': 'kinematic', 'angular_velocity': [0, 2, 0],"
        "  'bone_materials': {'fist': 'glove'}}, {'sphere': 1, 'position': [9, 0, 0]}], 'materials': "
        "{'glove': [1, 0, 0]}}");
    spectator *packed = spectator_join(in, (viewer_options){.packed = true}, "{'follow': 1}");
    spectator *plain = spectator_join(in, (viewer_options){0}, NULL);
    camera *lens = camera_create();
    track_writer *writer = track_writer_create();
    track_reader *reader = track_reader_create();
    for (int tick = 0; tick < 40; tick++) {
        theatre_run(in, 1, NULL);
        next_snapshot(in, packed);
        cr_assert(check_rows(&packed->rows, in->world) == 2 && packed->rows.count == 4);
        cr_assert_eq(was_told(packed, "glove"), tick == 0);

        orr_buffer entry = {0};
        frame *taken = camera_capture(lens, in->world);
        track_write(writer, taken, false, &entry);
        orr_bytes rest = keep_bytes(&entry);
        cr_assert(track_read(reader, &rest, NULL));
        frame *played = track_frame(reader, NULL);
        orr_part_pose bones[2];
        orr_world_bones(in->world, 1, bones, 2);
        const orr_value *tracked = as_plain(played), *live = next_snapshot(in, plain);
        cr_assert_eq(number_at(live, "bodies.0.bones.1.position.1"), bones[1].position[1]);
        cr_assert_float_eq(number_at(tracked, "bodies.0.bones.1.position.1"), bones[1].position[1], 0.002);
        expect_json(tracked, "bodies.0.animation", "'jab'");
        frame_release(taken);
        frame_release(played);
    }
    camera_destroy(lens);
    track_writer_destroy(writer);
    track_reader_destroy(reader);
    theatre_close(in);
}

Test(stream_track, a_later_version_and_a_start_in_the_middle_are_refused) {
    track_reader *reader = track_reader_create();
    orr_error error;
    orr_bytes later =
        encoded(&orr_msgpack, from_json("{'tick': 0, 'whole': true, 'version': 2, 'blocks': []}"));
    cr_expect(!track_read(reader, &later, &error) && error.status == ORR_UNSUPPORTED);
    orr_bytes middle = encoded(&orr_msgpack, from_json("{'tick': 3, 'blocks': []}"));
    cr_expect_not(track_read(reader, &middle, &error));
    expect_text(error.message, "does not start with a whole entry");
    cr_expect_null(track_frame(reader, NULL));
    track_reader_destroy(reader);
}

Test(stream_track, a_damaged_track_is_refused_or_can_be_relayed) {
    recording made = record();
    track_reader *reader = track_reader_create();
    track_writer *writer = track_writer_create();
    orr_buffer out = {0};
    uint64_t seed = 5, refused = 0;
    for (int round = 0; round < 6000; round++) {
        orr_bytes entry = made.entries[round % ENTRIES];
        uint8_t *copy = orr_arena_copy(test_arena(), entry.data, entry.size);
        if (round % 3 == 0) copy[seeded_bits(&seed) % entry.size] ^= 1U << seeded_bits(&seed) % 8;
        frame *found =
            track_read(reader, &(orr_bytes){copy, entry.size}, NULL) ? track_frame(reader, NULL) : NULL;
        refused += !found;
        out.size = 0;
        if (found) frame_write_entries(found, &(orr_writer){.encoding = &orr_msgpack, .out = &out});
        if (found) track_write(writer, found, false, &out);
        frame_release(found);
    }
    cr_expect(refused > 500 && refused < 5500, "%d", (int)refused);
    orr_buffer_free(&out);
    track_writer_destroy(writer);
    track_reader_destroy(reader);
    forget(&made);
}
