// What a packed client decodes, against the world itself.
#include "tests/stream/theatre.h"

#include "proto/codec.h"

PROGRAM_SUITE(stream_precision);

static const viewer_options packed = {.packed = true};

static double uniform(uint64_t *seed, double reach) {
    return ((double)(seeded_bits(seed) >> 11U) * 0x1p-52 - 1) * reach;
}

static const char *vector(uint64_t *seed, double reach) {
    double x = uniform(seed, reach), y = uniform(seed, reach), z = uniform(seed, reach);
    return text_of("[%.17g, %.17g, %.17g]", x, y, z);
}

// Boxes and balls that tumble onto a floor, around a point.
static const char *tumble(int count, double x, double y) {
    uint64_t seed = 1;
    const char *bodies =
        text_of("{'box': [30, 1, 30], 'motion': 'static', 'position': [%g, %g, %g]}", x, y - 1, -x);
    for (int i = 0; i < count; i++)
        bodies = text_of("%s, {%s, 'position': [%.3f, %.3f, %.3f], 'angular_velocity': %s}", bodies,
                         i % 2 ? "'sphere': 0.4" : "'box': [0.5, 0.3, 0.2]", x + uniform(&seed, 1),
                         y + 1 + i * 0.5, -x + uniform(&seed, 1), vector(&seed, 9));
    return text_of("{'bodies': [%s]}", bodies);
}

static void follow_closely(theatre *in, spectator *watcher, int snapshots, int period) {
    for (int i = 0; i < snapshots; i++) {
        theatre_run(in, period, NULL);
        latest_snapshot(in, watcher);
        if (check_rows(&watcher->rows, in->world) != orr_world_counts(in->world).bodies)
            cr_assert_fail("one is missing");
    }
}

Test(stream_precision, holds_at_the_origin_and_at_the_edge_of_the_world) {
    for (int far = 0; far < 2; far++) {
        theatre *in = theatre_open(tumble(30, far * 99900.0, far * -99900.0));
        follow_closely(in, spectator_join(in, (viewer_options){.packed = true, .rate = 20}, NULL), 100, 3);
        theatre_close(in);
    }
}

Test(stream_precision, holds_when_snapshots_are_unevenly_spaced) {
    theatre *in = theatre_open(tumble(20, 0, 0));
    follow_closely(in, spectator_join(in, (viewer_options){.packed = true, .rate = 25}, NULL), 20, 12);
    theatre_close(in);
}

Test(stream_precision, holds_at_the_greatest_speed_and_spin) {
    theatre *in = theatre_open("{'gravity': [0, 0, 0], 'bodies': ["
                               "{'sphere': 1, 'position': [-99000, 0, 0], 'velocity': [999, 0, 0],"
                               " 'angular_velocity': [0, 999, 0]},"
                               "{'box': [1, 2, 3], 'position': [0, 50, 0], 'angular_velocity': [40, 47, 1]},"
                               "{'sphere': 1, 'position': [0, 99, 0], 'angular_velocity': [0, 0, 62.8]}]}");
    follow_closely(in, spectator_join(in, (viewer_options){.packed = true, .rate = 20}, NULL), 60, 3);
    follow_closely(in, spectator_join(in, (viewer_options){.packed = true, .rate = 1}, NULL), 4, 60);
    theatre_close(in);
}

Test(stream_precision, does_not_drift_in_a_long_slow_glide_that_costs_next_to_nothing) {
    theatre *in = theatre_open("{'gravity': [0, 0, 0], 'sleep': false, 'bodies': [{'sphere': 1,"
                               " 'velocity': [0.0003, 0.7, 0], 'angular_velocity': [0.3, 0.0001, 2]}]}");
    spectator *watcher = spectator_join(in, (viewer_options){.packed = true, .rate = 20}, NULL);
    size_t bytes = 0;
    for (int i = 0; i < 2000; i++) {
        follow_closely(in, watcher, 1, 3);
        bytes += watcher->message.size;
    }
    cr_expect_lt(bytes, 2000 * 70, "%zu bytes", bytes);
    theatre_close(in);
}

Test(stream_precision, a_world_at_rest_has_no_updates) {
    theatre *in =
        theatre_open("{'bodies': [{'plane': [0, 1, 0, 0]}, {'box': [1, 1, 1], 'position': [0, 2, 0]},"
                     " {'sphere': 1, 'position': [9, 1, 0], 'agent': {'max_speed': 1}}]}");
    spectator *watcher = spectator_join(in, packed, NULL);
    follow_closely(in, watcher, 30, 10);
    cr_assert(watcher->rows.items[1].row->asleep);
    theatre_run(in, 1, NULL);
    expect_json(latest_snapshot(in, watcher), "blocks", "[]");
    theatre_close(in);
}

static const char *def_of(const spectator *watcher, uint32_t index) {
    orr_bytes bytes = orr_buffer_bytes(&watcher->rows.items[index].def->bytes);
    return as_json(orr_msgpack_read(&bytes, &(orr_reading){.arena = test_arena()}));
}

static const char *details_of(const spectator *watcher, uint32_t index) {
    const orr_packed_row *row = watcher->rows.items[index].row;
    orr_bytes bytes = {row->details, row->details_size};
    return bytes.size ? as_json(orr_msgpack_read(&bytes, &(orr_reading){.arena = test_arena()})) : "none";
}

Test(stream_precision, definitions_details_and_props_are_sent_only_when_they_change) {
    theatre *in =
        theatre_open("{'bodies': [{'name': 'ball', 'sphere': 0.5, 'kind': 'toy', 'friction': 0.1}]}");
    spectator *watcher = spectator_join(in, packed, NULL);
    theatre_run(in, 1, "[{'do': 'props', 'props': {'score': 1}}]");
    expect_json(next_snapshot(in, watcher), "props", "{'score':1}");
    cr_expect_str_eq(def_of(watcher, 0), "{'sphere':0.5,'kind':'toy'}");
    cr_expect_str_eq(details_of(watcher, 0), "{'name':'ball'}");

    theatre_run(in, 1, "[{'do': 'spawn', 'def': {'sphere': 0.5, 'kind': 'toy', 'position': [5, 0, 0]}}]");
    expect_json(next_snapshot(in, watcher), "props", "absent");
    cr_expect(watcher->rows.count == 2 && !was_told(watcher, "toy") && !was_told(watcher, "ball"));

    theatre_run(in, 1,
                "[{'do': 'set', 'body': 2, 'owner': 'ada'}, {'do': 'props', 'body': 1, 'props': {'hp': 3}},"
                " {'do': 'props', 'props': {'score': null}}]");
    expect_json(next_snapshot(in, watcher), "props", "{}");
    cr_expect_str_eq(def_of(watcher, 0), "{'sphere':0.5,'kind':'toy'}");
    cr_expect_str_eq(def_of(watcher, 1), "{'sphere':0.5,'kind':'toy','owner':'ada'}");
    cr_expect_str_eq(details_of(watcher, 0), "{'name':'ball','props':{'hp':3}}");
    theatre_close(in);
}

static const char *random_command(uint64_t *seed, const orr_world *world) {
    orr_body_state body = {0};
    size_t cursor = 0;
    for (uint64_t skip = seeded_bits(seed) % orr_world_counts(world).bodies + 1; skip > 0; skip--)
        orr_world_next(world, &cursor, &body);
    const char *which = text_of("'body': %llu", (unsigned long long)body.id);
    switch (orr_world_counts(world).bodies < 20 ? 0 : seeded_bits(seed) % 6) {
    case 0:
        return text_of("{'do': 'spawn', 'def': {'sphere': %.2f, 'position': %s, 'velocity': %s}}",
                       1 + uniform(seed, 0.5), vector(seed, 80), vector(seed, 30));
    case 1: return text_of("{'do': 'remove', %s}", which);
    case 2: return text_of("{'do': 'set', %s, 'position': %s}", which, vector(seed, 80));
    case 3: return text_of("{'do': 'set', %s, 'angular_velocity': %s}", which, vector(seed, 20));
    case 4: return text_of("{'do': 'props', %s, 'props': {'note': '%s'}}", which, repeated("x", *seed % 900));
    default: return text_of("{'do': 'set', %s, 'kind': 'kind %d'}", which, (int)(*seed % 100));
    }
}

static void check_labels(const spectator *watcher, const orr_world *world) {
    for (uint32_t i = 0; i < watcher->rows.count; i++) {
        orr_body_state body;
        orr_world_body(world, watcher->rows.items[i].row->id, &body);
        const char *def = def_of(watcher, i), *details = details_of(watcher, i);
        bool has_kind = body.kind ? strstr(def, text_of("'%s'", body.kind)) != NULL : !strstr(def, "kind");
        if (!has_kind || (body.props.size > 0) != (strstr(details, "note") != NULL))
            cr_assert_fail("body %llu has %s and %s", (unsigned long long)body.id, def, details);
    }
}

Test(stream_precision, clients_that_join_at_any_tick_agree_through_spawns_removals_teleports_and_changes) {
    theatre *in = theatre_open("{'gravity': [0, -1, 0], 'bodies': [{'sphere': 1}]}");
    uint64_t seed = 7;
    for (int tick = 0; tick < 900; tick++) {
        const char *whole_world = "{'region': {'min': [-9999, -9999, -9999], 'max': [9999, 9999, 9999]}}";
        if (tick % 77 == 0) {
            double rate = 6.0 * (double)(1 + in->spectators.count % 10);
            spectator_join(in, (viewer_options){.packed = true, .rate = rate}, tick % 2 ? whole_world : NULL);
        }
        theatre_run(in, 1, text_of("[%s]", random_command(&seed, in->world)));
        for (uint32_t i = 0; i < in->spectators.count && tick % 30 == 29; i++) {
            spectator *each = in->spectators.items[i];
            latest_snapshot(in, each);
            cr_assert_eq(check_rows(&each->rows, in->world), orr_world_counts(in->world).bodies);
            check_labels(each, in->world);
        }
    }
    theatre_close(in);
}
