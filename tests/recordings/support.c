// A small match to record, and ways to spoil, read and watch recordings.
#include "tests/recordings/support.h"

#include "formats/json.h"
#include "proto/codec.h"
#include "schema/text.h"

#include <glob.h>
#include <math.h>
#include <unistd.h>

static const char *scene_at(int tick_rate) {
    scratch_file("floor.obj", "v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nf 1 2 3 4\n");
    return scratch_file(
        "yard.json",
        text_of("{'tick_rate': %d, 'bodies': [{'mesh': 'floor.obj', 'scale': 40},"
                "{'name': 'crate', 'box': [0.5, 0.5, 0.5], 'position': [0, 2, 0]},"
                "{'name': 'ball', 'sphere': 0.4, 'position': [3, 4, 0], 'restitution': 0.5, 'props': "
                "{'worth': 3}},"
                "{'name': 'moon', 'sphere': 1, 'position': [0, 50, 0], 'gravity_scale': 0, 'velocity': [1, "
                "0, 0.5],"
                " 'angular_velocity': [0, 1, 0]},"
                "{'name': 'guard', 'capsule': [0.35, 0.55], 'position': [8, 0.9, 8], 'owner': 'ann',"
                " 'agent': {'max_speed': 2}}]}",
                tick_rate));
}

const char *yard_scene(void) {
    return scene_at(10);
}

static const char *record_scene(const char *scene, const char *name, const char *more) {
    const char *commands = scratch_file(
        "yard.jsonl", text_of("{'tick': %d, 'do': 'impulse', 'body': 'crate', 'impulse': [-2000, 3000, 0]}\n"
                              "{'tick': %d, 'do': 'spawn', 'def': {'name': 'late', 'sphere': 0.3, "
                              "'position': [-9, 3, 9], 'lifetime': 5}}\n"
                              "{'tick': %d, 'do': 'emit', 'name': 'goal', 'data': {'by': 'ann'}}\n"
                              "{'tick': 290, 'do': 'steer', 'body': 'guard', 'steer': [{'do': 'arrive', "
                              "'target': [8, 0.9, -6]}]}\n"
                              "{'tick': 310, 'do': 'props', 'props': {'score': 1}}\n%s",
                              YARD_KICK, YARD_SPAWN, YARD_EMIT, more));
    const char *path = scratch_path(name);
    program_result(ARGUMENTS("run", scene, "--ticks", text_of("%d", YARD_TICKS), "--commands", commands,
                             "--record", path, "--trace", text_of("%s.trace", path), "--threads", "1",
                             "--json"));
    return path;
}

const char *record_yard(const char *name, const char *more) {
    return record_scene(yard_scene(), name, more);
}

const char *record_quick_yard(const char *name) {
    return record_scene(scene_at(60), name, "");
}

const orr_value **lines_of(const char *text) {
    orr_source source = {"the output"};
    orr_buffer_append(&source.bytes, text, strlen(text));
    cr_assert(orr_json_prepare(&source, NULL));
    size_t count = 0;
    for (const char *at = text; (at = strchr(at, '\n')); at++) count++;
    const orr_value **lines = orr_arena_alloc(test_arena(), (count + 1) * sizeof *lines);
    for (size_t i = 0, at = 0; i < count; i++) {
        size_t end = at + strcspn(text + at, "\n");
        lines[i] = orr_json_read(&source, at, end, NULL, &(orr_reading){.arena = test_arena()});
        cr_assert(lines[i], "line %zu is not JSON", i + 1);
        at = end + 1;
    }
    orr_buffer_free(&source.bytes);
    return lines;
}

size_t count_lines(const orr_value *const *lines) {
    size_t count = 0;
    while (lines[count]) count++;
    return count;
}

const orr_value **trace_of(const char *recording) {
    return lines_of((const char *)file_bytes(text_of("%s.trace", recording)).data);
}

const orr_value **output_lines(const char *const *arguments) {
    program_run run = run_program(arguments);
    cr_assert_eq(run.status, 0, "exit %d: %s", run.status, run.err);
    return lines_of(run.out);
}

void expect_same_bodies(const orr_value *snapshot, const orr_value *truth, double metres) {
    const orr_value *body = value_at(snapshot, "bodies")->first, *real = value_at(truth, "bodies")->first;
    for (; body && real; body = body->next, real = real->next) {
        double squared = 0;
        const orr_value *a = value_at(body, "position")->first, *b = value_at(real, "position")->first;
        for (; a; a = a->next, b = b->next) squared += (a->number - b->number) * (a->number - b->number);
        cr_assert(number_at(body, "id") == number_at(real, "id") && sqrt(squared) <= metres,
                  "at tick %g, %s is not %s", number_at(truth, "tick"), as_json(body), as_json(real));
    }
    cr_assert(!body && !real, "at tick %g, the bodies are not the same ones", number_at(truth, "tick"));
}

static void write_edited(const orr_value *record, uint32_t type, const edit *change, orr_buffer *out) {
    bool chosen = type == change->type && (change->tick < 0 || number_at(record, "tick") == change->tick);
    if (chosen && !change->patch) return;
    const orr_value *patch = from_json(chosen ? change->patch : "{}");
    orr_writer writer = {.encoding = &orr_msgpack, .out = out};
    orr_open_map(&writer);
    for (const orr_value *field = record->first; field; field = field->next)
        if (!orr_value_get(patch, field->key)) orr_write_value(orr_key(&writer, field->key), field);
    for (const orr_value *field = patch->first; field; field = field->next) {
        orr_key(&writer, field->key);
        if (orr_word_index(ORR_WORDS("data", "commands", "script", "events"), field->key) >= 0)
            orr_write_bytes(&writer, (orr_bytes){field->data, field->count});
        else
            orr_write_value(&writer, field);
    }
    orr_close(&writer);
}

const char *edited(const char *path, edit change) {
    const char *copy = scratch_path("edited.orr");
    unlink(copy);
    orr_chunk_reader reader;
    orr_chunk_writer writer;
    cr_assert(orr_chunks_open(&reader, path, NULL) && orr_chunks_create(&writer, copy, NULL));
    for (orr_chunk chunk; orr_chunks_next(&reader, &chunk, NULL) == ORR_CHUNK_READ;) {
        if (!orr_record_table(chunk.type)) continue;
        orr_buffer records = {0};
        while (chunk.records.size > 0)
            write_edited(orr_msgpack_read(&chunk.records, &(orr_reading){.arena = test_arena()}), chunk.type,
                         &change, &records);
        chunk.records = keep_bytes(&records);
        orr_chunks_add(&writer, &(orr_chunk){ORR_CHUNK_TYPE('N', 'E', 'X', 'T'), 0, BYTES("\xc1 anything")},
                       NULL);
        if (chunk.records.size > 0) orr_chunks_add(&writer, &chunk, NULL);
    }
    cr_assert(orr_chunks_flush(&writer, NULL));
    orr_chunks_finish(&writer);
    orr_chunks_close(&reader);
    return copy;
}

size_t offset_of_chunk(const char *path, uint32_t type, uint64_t tick) {
    orr_chunk_reader reader;
    orr_chunk chunk = {0};
    cr_assert(orr_chunks_open(&reader, path, NULL));
    while (chunk.type != type || chunk.tick < tick)
        cr_assert_eq(orr_chunks_next(&reader, &chunk, NULL), ORR_CHUNK_READ);
    size_t offset = reader.offset;
    orr_chunks_close(&reader);
    return offset;
}

const char *flipped(const char *path, size_t offset) {
    orr_bytes bytes = file_bytes(path);
    ((uint8_t *)bytes.data)[offset] ^= 0x10U;
    return scratch_bytes("flipped.orr", bytes);
}

const char *recording_of(const char *match) {
    glob_t found;
    cr_assert(glob(scratch_path(text_of("matches/%s-*.orr", match)), 0, NULL, &found) == 0 &&
              found.gl_pathc == 1);
    const char *path = text_of("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

const char *only_recording(void) {
    return recording_of("*");
}

test_daemon start_replay(const char *const *arguments) {
    const char *command[16] = {"replay", "--listen", "127.0.0.1:0", "--json"};
    for (size_t i = 0; arguments[i]; i++) command[4 + i] = arguments[i];
    int out_pipe = -1;
    test_daemon daemon = {.process = start_program(command, &out_pipe)};
    char line[64] = "";
    cr_assert(read(out_pipe, line, sizeof line - 1) > 0, "%s", file_bytes(scratch_path("stderr")).data);
    daemon.port = (uint16_t)strtol(strrchr(line, ':') + 1, NULL, 10);
    return daemon;
}

int join_with(test_daemon daemon, const char *keys, const orr_value **welcome) {
    int client = dial_daemon(daemon);
    send_message(client, text_of("{'type': 'hello', 'protocol': 1%s}", keys));
    const orr_value *first = next_of_type(client, "welcome");
    if (welcome) *welcome = first;
    return client;
}

static bool is_of_type(const orr_value *message, const char *type) {
    cr_assert(message, "the connection was closed: %s", file_bytes(scratch_path("stderr")).data);
    return strcmp(value_at(message, "type")->text, type) == 0;
}

const orr_value *await_type(int client, const char *type) {
    for (;;) {
        const orr_value *message = next_message(client);
        if (is_of_type(message, type)) return message;
        cr_assert_not(is_of_type(message, "error"), "%s", as_json(message));
    }
}

answer ask_for(int client, const char *keys) {
    static unsigned seq;
    send_message(client, text_of("{'seq': %u, %s}", ++seq, keys));
    for (answer found = {0};;) {
        found.reply = next_message(client);
        if (is_of_type(found.reply, "status")) found.status = found.reply;
        if (is_of_type(found.reply, "snapshot")) found.snapshot = found.reply;
        if (!is_of_type(found.reply, "ack") && !is_of_type(found.reply, "error")) continue;
        cr_assert_eq(number_at(found.reply, "seq"), seq, "%s", as_json(found.reply));
        return found;
    }
}
