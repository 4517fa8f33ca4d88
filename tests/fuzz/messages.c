// Fuzz targets for what comes over the wire: a client's frames, its token, and a server's packed snapshots.
#include "tests/fuzz/fuzz.h"

#include "formats/json.h"
#include "match/answers.h"
#include "proto/c/timeline.h"
#include "proto/codec.h"
#include "server/daemon/token.h"
#include "server/replay/requests.h"
#include "server/stream/camera.h"
#include "server/stream/track.h"
#include "server/stream/view.h"

#include <math.h>
#include <openssl/hmac.h>
#include <stdlib.h>

// All that the server writes must be msgpack that a client can read.
static void require_readable(orr_bytes written) {
    orr_arena arena = {0};
    orr_error error;
    while (written.size) REQUIRE_OK(orr_msgpack_read(&written, &(orr_reading){&arena, &error}), error);
    orr_arena_free(&arena);
}

static void require_round_trip(const orr_value *value, orr_arena *arena) {
    orr_buffer first = {0}, second = {0};
    orr_write_value(&(orr_writer){&orr_msgpack, &first}, value);
    orr_bytes written = orr_buffer_bytes(&first);
    value = next_value(FORM_MSGPACK, &written, arena);
    REQUIRE(value && !written.size);
    orr_write_value(&(orr_writer){&orr_msgpack, &second}, value);
    REQUIRE(same_bytes(orr_buffer_bytes(&first), orr_buffer_bytes(&second)));
    orr_buffer_free(&first);
    orr_buffer_free(&second);
}

static void obey(const orr_message *message) {
    static const orr_audience player = {"ann", "blue"};
    orr_commands given =
        message->type == ORR_COMMAND ? (orr_commands){&message->command, 1} : message->commands;
    if (!given.count && !message->queries.count) return;
    orr_world *world = yard_at(2);
    orr_error error;
    for (uint32_t i = 0; i < given.count; i++)
        if (!orr_world_permits(world, &player, &given.commands[i], &error)) refused(&error);
    if (given.count) orr_world_step(world, given.commands, given.count, NULL);
    orr_buffer answers = {0};
    for (uint32_t i = 0; i < message->queries.count; i++)
        orr_answer_query(world, &message->queries.queries[i], i % 2 ? &player : NULL,
                         &(orr_writer){&orr_msgpack, &answers});
    require_readable(orr_buffer_bytes(&answers));
    orr_buffer_free(&answers);
}

// As a daemon reads it, and as a replay server does.
static bool take_request(const orr_value *map, orr_reading *reading) {
    require_round_trip(map, reading->arena);
    bool replayed = is_replay_request(map) &&
                    (replay_request_read(map, &(replay_request){0}, reading) || refused(reading->error));
    orr_message message;
    if (!orr_read_request(map, &message, reading) ||
        !interest_read(message.interest, &(interest){0}, reading))
        return refused(reading->error) || replayed;
    obey(&message);
    return true;
}

static bool take_frame(orr_bytes input) {
    orr_arena arena = {0};
    orr_error error = {0};
    orr_reading reading = {&arena, &error};
    const orr_value *map = orr_read_payload(input, &reading);
    bool good = map ? take_request(map, &reading) : refused(&error);
    orr_arena_free(&arena);
    return good;
}

static void plant_as_msgpack(const char *path, const char *envelope, seed_sink *plant) {
    orr_arena arena = {0};
    orr_bytes lines = project_file(path);
    for (const orr_value *map; (map = next_value(FORM_JSON_LINES, &lines, &arena));) {
        orr_buffer payload = {0};
        orr_writer writer = {&orr_msgpack, &payload};
        orr_open_map(&writer);
        if (envelope) orr_write_string(orr_key(&writer, "type"), envelope);
        if (envelope) orr_write_number(orr_key(&writer, "seq"), 1);
        for (const orr_value *item = map->first; item; item = item->next)
            orr_write_value(orr_key(&writer, item->key), item);
        orr_close(&writer);
        plant(orr_buffer_bytes(&payload));
        orr_buffer_free(&payload);
    }
    REQUIRE(!lines.size);
    orr_arena_free(&arena);
}

static void sow_frames(seed_sink *plant) {
    plant_as_msgpack(YARD "requests.jsonl", NULL, plant);
    plant_as_msgpack(YARD "commands.jsonl", "command", plant);
}

const fuzz_target frames_target = {"frames", take_frame, sow_frames, FORM_MSGPACK};

// An input for a token is a line for its header and then its claims, which are signed here. One with no line
// break is a token's own text.

static const char KEY[] = "a key that is only for the fuzzer, and long enough";

static void append_base64url(orr_bytes bytes, orr_buffer *out) {
    size_t start = out->size, letters = (4 * bytes.size + 2) / 3;
    EVP_EncodeBlock(orr_buffer_extend(out, letters + 4), bytes.data, (int)bytes.size);
    out->size = start + letters;
    for (uint8_t *at = out->data + start; at < out->data + out->size; at++)
        *at = *at == '+' ? '-' : *at == '/' ? '_' : *at;
}

static void append_signature(const EVP_MD *hash, orr_buffer *token) {
    uint8_t digest[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    HMAC(hash, KEY, sizeof KEY - 1, token->data, token->size, digest, &size);
    orr_buffer_append(token, ".", 1);
    append_base64url((orr_bytes){digest, size}, token);
    orr_buffer_append(token, "", 1);
}

// A token that is taken gives the same token when its claims are signed, read and signed again.
static bool verify(const orr_buffer *token) {
    enum { NOW_S = 1000 };
    orr_arena arena = {0};
    orr_error error = {0};
    orr_reading reading = {&arena, &error};
    token_claims claims;
    bool good = token_verify((const char *)token->data, text_bytes(KEY), NOW_S, &claims, &reading);
    orr_buffer signed_again[2] = {0};
    for (int i = 0; good && i < 2; i++) {
        REQUIRE(claims.expires_s > NOW_S && claims.starts_s <= NOW_S &&
                (claims.player || claims.role != ORR_PLAYER));
        token_sign(&claims, text_bytes(KEY), &signed_again[i]);
        REQUIRE_OK(
            token_verify((const char *)signed_again[i].data, text_bytes(KEY), NOW_S, &claims, &reading),
            error);
    }
    REQUIRE(same_bytes(orr_buffer_bytes(&signed_again[0]), orr_buffer_bytes(&signed_again[1])));
    for (int i = 0; i < 2; i++) orr_buffer_free(&signed_again[i]);
    orr_arena_free(&arena);
    return good || refused(&error);
}

static bool take_token(orr_bytes input) {
    const uint8_t *end = input.size ? memchr(input.data, '\n', input.size) : NULL;
    orr_buffer text = {0};
    if (end) {
        append_base64url((orr_bytes){input.data, (size_t)(end - input.data)}, &text);
        orr_buffer_append(&text, ".", 1);
        append_base64url((orr_bytes){end + 1, (size_t)(input.data + input.size - end - 1)}, &text);
    } else {
        orr_buffer_append(&text, input.data, input.size);
    }
    size_t unsigned_size = text.size;
    orr_buffer_append(&text, "", 1);
    REQUIRE(!verify(&text));
    const EVP_MD *hashes[] = {EVP_sha256(), EVP_sha384(), EVP_sha512()};
    int taken = 0;
    for (size_t i = 0; i < ORR_COUNT_OF(hashes); i++) {
        text.size = unsigned_size;
        append_signature(hashes[i], &text);
        taken += verify(&text);
    }
    orr_buffer_free(&text);
    REQUIRE(taken <= 1);
    return taken;
}

static void sow_tokens(seed_sink *plant) {
    plant(text_bytes("{\"alg\":\"HS256\",\"typ\":\"JWT\"}\n{\"jti\":\"t\",\"exp\":2000.5,\"nbf\":9,\"role\":"
                     "\"player\",\"player\":\"ann\",\"team\":\"red\",\"match\":\"m\",\"full_view\":true}"));
    plant(
        text_bytes("{\"alg\":\"HS512\"}\n{\"jti\":\"t\",\"exp\":2000,\"role\":\"player\",\"sub\":\"bob\"}"));
    // {"alg":"HS384"} and {"jti":"t","exp":2000,"role":"admin"}
    plant(text_bytes("eyJhbGciOiJIUzM4NCJ9.eyJqdGkiOiJ0IiwiZXhwIjoyMDAwLCJyb2xlIjoiYWRtaW4ifQ"));
}

const fuzz_target token_target = {"token", take_token, sow_tokens, FORM_JSON_LINES,
                                  (const char *const[]){"crit", "none", "HS384", "viewer", "==", NULL}};

// An input for the packed decoder is snapshots in a row. The C client reads them, and so does a track.

static void look_at(orr_timeline *timeline, double tick) {
    orr_client_view shown = orr_timeline_at(timeline, tick);
    for (uint32_t i = 0; i < shown.count; i++) {
        const orr_posed *item = &shown.items[i];
        REQUIRE(i == 0 || item[-1].id <= item->id);
        REQUIRE(isfinite(item->position[0] + item->position[1] + item->position[2]));
        orr_timeline_details(timeline, item->id);
    }
    orr_timeline_props(timeline);
}

static bool show(orr_bytes snapshots) {
    orr_timeline timeline = {0};
    orr_arena arena = {0};
    bool good = true;
    for (const orr_value *snapshot; (snapshot = next_value(FORM_MSGPACK, &snapshots, &arena));) {
        const orr_value *tick = orr_value_get(snapshot, "tick");
        // The client refuses such a tick before its timeline sees it.
        if (!tick || tick->type != ORR_NUMBER || !(tick->number >= 0 && tick->number <= (double)ORR_MAX_ID))
            continue;
        orr_error error = {0};
        good = (orr_timeline_add(&timeline, snapshot, &error) || refused(&error)) && good;
        look_at(&timeline, tick->number - 0.5);
    }
    orr_timeline_free(&timeline);
    orr_arena_free(&arena);
    return good && !snapshots.size;
}

// A replay server writes a track's frames as plain snapshots, and packs them again.
static void relay(const frame *shown, track_writer *packer) {
    orr_buffer out = {0};
    orr_writer writer = {&orr_msgpack, &out};
    orr_open_map(&writer);
    frame_write_entries(shown, &writer);
    orr_close(&writer);
    track_write(packer, shown, false, &out);
    orr_buffer_free(&out);
}

static void play_track(orr_bytes entries) {
    track_reader *reader = track_reader_create();
    track_writer *packer = track_writer_create();
    orr_error error = {0};
    for (frame *shown; entries.size; frame_release(shown)) {
        shown = track_read(reader, &entries, &error) ? track_frame(reader, &error) : NULL;
        if (!shown && !refused(&error)) break;
        relay(shown, packer);
    }
    track_writer_destroy(packer);
    track_reader_destroy(reader);
}

static bool take_snapshots(orr_bytes input) {
    play_track(input);
    return show(input);
}

static void plant_yard_track(seed_sink *plant) {
    track_writer *packer = track_writer_create();
    orr_buffer entries = {0};
    for (uint64_t tick = 0; tick < 7; tick++) {
        camera *lens = camera_create();
        frame *taken = camera_capture(lens, yard_at(tick));
        track_write(packer, taken, tick == 0, &entries);
        plant(orr_buffer_bytes(&entries));
        frame_release(taken);
        camera_destroy(lens);
    }
    orr_buffer_free(&entries);
    track_writer_destroy(packer);
}

static void plant_vectors(seed_sink *plant) {
    orr_arena arena = {0};
    orr_source file = {.name = "proto/vectors/packed.json"};
    REQUIRE(orr_read_file(file.name, &file.bytes, NULL) && orr_json_prepare(&file, NULL));
    const orr_value *all = orr_json_read(&file, 0, file.bytes.size, NULL, &(orr_reading){&arena});
    for (const orr_value *each = orr_value_get(all, "decoded")->first; each; each = each->next) {
        orr_buffer messages = {0};
        for (const orr_value *step = orr_value_get(each, "steps")->first; step; step = step->next)
            for (const char *hex = orr_value_get(step, "message")->text; *hex; hex += 2)
                *orr_buffer_extend(&messages, 1) = (uint8_t)strtoul((char[]){hex[0], hex[1], 0}, NULL, 16);
        plant(orr_buffer_bytes(&messages));
        orr_buffer_free(&messages);
    }
    orr_buffer_free(&file.bytes);
    orr_arena_free(&arena);
}

static void sow_snapshots(seed_sink *plant) {
    plant_yard_track(plant);
    plant_vectors(plant);
}

const fuzz_target packed_target = {"packed", take_snapshots, sow_snapshots, FORM_MSGPACK};
