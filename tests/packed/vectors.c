// The C decoder against proto/vectors, and against those messages when they are damaged.
#include "proto/codec.h"
#include "proto/packed/decoder.h"
#include "tests/support/program.h"

#include <math.h>

static const orr_value *cases(const char *kind) {
    const orr_value *list =
        value_at(from_json((const char *)file_bytes("proto/vectors/packed.json").data), kind);
    cr_assert_gt(list->count, 10);
    return list->first;
}

static const orr_value *unpacked(orr_bytes bytes) {
    return bytes.size ? orr_msgpack_read(&bytes, &(orr_reading){.arena = test_arena()}) : from_json("{}");
}

static const orr_value *from_hex(const orr_value *hex) {
    uint8_t *bytes = orr_arena_alloc(test_arena(), hex->count / 2);
    for (uint32_t i = 0; i < hex->count / 2; i++)
        bytes[i] = (uint8_t)strtoul((char[]){hex->text[2 * i], hex->text[2 * i + 1], 0}, NULL, 16);
    return unpacked((orr_bytes){bytes, hex->count / 2});
}

static bool decode(orr_decoder *decoder, const orr_value *message, orr_error *error) {
    orr_decoder_begin(decoder, orr_value_get(message, "whole"));
    for (const orr_value *update = value_at(message, "blocks")->first; update; update = update->next)
        if (!orr_decoder_apply(decoder, (orr_bytes){update->data, update->count}, error)) return false;
    return true;
}

static const char *row_json(const orr_listed_row *listed) {
    const orr_packed_row *row = listed->row;
    const int32_t *p = row->position, *q = row->rotation;
    const char *pose =
        text_of("'id':%llu,'part':%d,'position':[%d,%d,%d],'rotation':[%d,%d,%d,%d]",
                (unsigned long long)row->id, row->part, p[0], p[1], p[2], q[0], q[1], q[2], q[3]);
    if (row->part) return text_of("{%s}", pose);
    return text_of("{%s,'asleep':%s,'teleported_at':%llu,'def':%s,'details':%s}", pose,
                   row->asleep ? "true" : "false", (unsigned long long)row->teleported_at,
                   as_json(unpacked(orr_buffer_bytes(&listed->def->bytes))),
                   as_json(unpacked((orr_bytes){row->details, row->details_size})));
}

Test(packed_vectors, each_message_leaves_the_stated_rows) {
    orr_row_list rows = {0};
    for (const orr_value *each = cases("decoded"); each; each = each->next) {
        const char *name = json_at(each, "name");
        orr_decoder decoder = {0};
        for (const orr_value *step = value_at(each, "steps")->first; step; step = step->next) {
            orr_error error;
            cr_assert(decode(&decoder, from_hex(value_at(step, "message")), &error), "%s: %s", name,
                      error.message);
            orr_decoder_list(&decoder, &rows);
            cr_assert_eq(rows.count, value_at(step, "rows")->count, "%s", name);
            const orr_listed_row *row = rows.items;
            for (const orr_value *wanted = value_at(step, "rows")->first; wanted;
                 wanted = wanted->next, row++)
                cr_assert_str_eq(as_json(from_json(row_json(row))), as_json(wanted), "%s: %s", name,
                                 row_json(row));
        }
        orr_decoder_free(&decoder);
    }
    ORR_RELEASE_ARRAY(&rows);
}

Test(packed_vectors, a_malformed_update_is_refused_and_so_is_all_until_a_whole_snapshot) {
    const orr_bytes empty_block = BYTES("\0\1\1\1\1");
    for (const orr_value *each = cases("refused"); each; each = each->next) {
        orr_decoder decoder = {0};
        orr_error error = {0};
        for (const orr_value *message = value_at(each, "messages")->first; message; message = message->next)
            cr_expect_eq(decode(&decoder, from_hex(message), &error), message->next != NULL, "%s",
                         json_at(each, "name"));
        expect_text(error.message, "an update of a packed snapshot");
        orr_decoder_begin(&decoder, false);
        cr_expect_not(orr_decoder_apply(&decoder, empty_block, NULL));
        orr_decoder_begin(&decoder, true);
        cr_expect(orr_decoder_apply(&decoder, empty_block, NULL));
        orr_decoder_free(&decoder);
    }
}

// Each update is in memory of exactly its size, so that a sanitizer sees any read past it.
static bool decode_damaged(orr_decoder *decoder, const orr_value *message, uint64_t *seed) {
    bool good = true;
    orr_decoder_begin(decoder, orr_value_get(message, "whole"));
    for (const orr_value *update = value_at(message, "blocks")->first; update && good;
         update = update->next) {
        size_t size = update->count - (seeded_bits(seed) % 64 == 0);
        uint8_t *copy = memcpy(malloc(size), update->data, size);
        if (seeded_bits(seed) % 4 == 0) copy[seeded_bits(seed) % size] ^= 1U << seeded_bits(seed) % 8;
        good = orr_decoder_apply(decoder, (orr_bytes){copy, size}, NULL);
        free(copy);
    }
    return good;
}

static bool is_sound(const orr_row_list *rows) {
    for (uint32_t i = 0; i < rows->count; i++) {
        const orr_packed_row *row = rows->items[i].row;
        double position[3];
        float q[4];
        orr_row_pose(row, position, q);
        if (!(fabsf(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] - 1) < 1e-5F)) return false;
        if (i && orr_compare_rows(row->id, row->part, rows->items[i - 1].row) <= 0) return false;
        if (!row->part && !rows->items[i].def->serial) return false;
    }
    return true;
}

Test(packed_vectors, damage_gives_a_refusal_or_sound_rows) {
    uint64_t seed = 1, refused = 0, taken = 0, unsound = 0;
    orr_row_list rows = {0};
    for (const orr_value *each = cases("decoded"); each; each = each->next) {
        const orr_value *messages[16], *steps = value_at(each, "steps");
        uint32_t count = 0;
        for (const orr_value *step = steps->first; step; step = step->next)
            messages[count++] = from_hex(value_at(step, "message"));
        // The case with the highest block number is slow to start again.
        for (int round = strstr(json_at(each, "name"), "dropped") ? 390 : 0; round < 400; round++) {
            orr_decoder decoder = {0};
            uint32_t done = 0;
            for (; done < count && decode_damaged(&decoder, messages[done], &seed); done++) {
                orr_decoder_list(&decoder, &rows);
                unsound += !is_sound(&rows);
            }
            *(done < count ? &refused : &taken) += 1;
            orr_decoder_free(&decoder);
        }
    }
    ORR_RELEASE_ARRAY(&rows);
    cr_expect(unsound == 0 && refused > 500 && taken > 500);
}
