// `orrery diff`: names the first tick, body and field where two recordings part.
#include "formats/json.h"
#include "schema/text.h"
#include "server/output.h"
#include "server/pool.h"
#include "server/replay/parting.h"
#include "server/replay/range.h"

#include <inttypes.h>

typedef struct diff_options {
    host_options host;
    bool json;
} diff_options;

static void write_or_null(orr_writer *writer, const char *key, bool known, uint64_t number) {
    if (known)
        orr_write_number(orr_key(writer, key), (double)number);
    else
        orr_write_null(orr_key(writer, key));
}

static void print_json(const parting *found) {
    const orr_difference *difference = &found->difference;
    json_result result;
    orr_writer *writer = result_open(&result);
    write_or_null(writer, "tick", found->found, found->tick);
    write_or_null(writer, "body", found->explained && difference->body, difference->body);
    orr_write_string(orr_key(writer, "name"), found->explained ? difference->name : NULL);
    orr_write_string(orr_key(writer, "field"), found->explained ? difference->field : NULL);
    if (found->explained) {
        orr_write_value(orr_key(writer, "a"), difference->values[0]);
        orr_write_value(orr_key(writer, "b"), difference->values[1]);
        orr_write_bool(orr_key(writer, "exact"), found->exact);
        orr_write_number(orr_key(writer, "seen_at"), (double)found->seen_at);
    }
    orr_open_list(orr_key(writer, "hashes"));
    orr_write_hash(writer, found->hashes[0]);
    orr_write_hash(writer, found->hashes[1]);
    orr_close(writer);
    orr_write_doubles(orr_key(writer, "compared"),
                      (double[]){(double)found->first_tick, (double)found->last_tick}, 2);
    result_print(&result);
}

static void print_escaped(const char *text) {
    char shown[1024];
    orr_escape(shown, sizeof shown, text);
    fputs(shown, stdout);
}

static void print_difference(const parting *found, const char *const *paths) {
    const orr_difference *difference = &found->difference;
    if (!found->exact) printf(", which shows at tick %" PRIu64 " in what was recorded", found->seen_at);
    if (difference->body)
        printf(": body %" PRIu64 "%s%s, ", difference->body, difference->name ? " " : "",
               difference->name ? orr_quote(difference->name).text : "");
    else
        printf(": the world, ");
    print_escaped(difference->field);
    for (int side = 0; side < 2; side++) {
        orr_buffer json = {0};
        orr_write_value(&(orr_writer){.encoding = &orr_json, .out = &json}, difference->values[side]);
        printf("\n  ");
        print_escaped(paths[side]);
        printf(": %.*s", (int)json.size, (const char *)json.data);
        orr_buffer_free(&json);
    }
}

static void print_text(const parting *found, const char *const *paths) {
    if (!found->found) {
        printf("they agree from tick %" PRIu64 " to %" PRIu64 ", which is all that both have\n",
               found->first_tick, found->last_tick);
        return;
    }
    printf("they part at tick %" PRIu64, found->tick);
    if (found->explained)
        print_difference(found, paths);
    else
        printf(": hash %016" PRIx64 " and %016" PRIx64 ", though no pose that was recorded shows it",
               found->hashes[0], found->hashes[1]);
    printf("\n");
}

static exit_status diff_main(const void *options, const char *const *operands) {
    const diff_options *given = options;
    orr_error error;
    pool *threads = pool_open(&given->host, &error);
    if (!threads) return refuse(&error);
    playback both[2];
    both[0] = both[1] = (playback){.wants_exact = true, .host = pool_host(threads, given->host.simd)};
    parting found = {0};
    bool good = orr_outline_open(&both[0].outline, operands[0], &error) &&
                orr_outline_open(&both[1].outline, operands[1], &error) && parting_find(&found, both, &error);
    if (good && given->json) print_json(&found);
    if (good && !given->json) print_text(&found, operands);
    for (int side = 0; side < 2; side++) {
        if (good) mention_truncation(&both[side].outline);
        playback_close(&both[side]);
    }
    parting_free(&found);
    pool_destroy(threads);
    return !good ? refuse(&error) : found.found ? EXIT_CHECK_FAILED : EXIT_DONE;
}

const subcommand diff_subcommand = {
    .name = "diff",
    .operands = "A B",
    .summary = "Name the first tick, body and field where two recordings part",
    .groups =
        FLAG_GROUPS({host_flags, offsetof(diff_options, host)}, {json_flags, offsetof(diff_options, json)}),
    .options_size = sizeof(diff_options),
    .run = diff_main,
};
