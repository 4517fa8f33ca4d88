// Applying updates to blocks. Each step gives NULL, or else says what is wrong with the update.
#include "proto/packed/decoder.h"

#include "base/error.h"
#include "proto/packed/syntax.h"

#include <stdlib.h>

typedef struct orr_held_block {
    orr_block block;
    uint64_t snapshot; // the last that updated it
    uint32_t updates;  // in that one
} held_block;

static const char malformed[] = "is cut short, or has a number out of its range";
static const char too_much[] = "has more rows or definitions than a decoder holds";

static void empty_block(orr_decoder *decoder, orr_block *block) {
    decoder->row_count -= block->rows.count;
    decoder->def_count -= block->defs.count;
    orr_block_free(block);
}

static void forget_block(orr_decoder *decoder, uint32_t number) {
    held_block **held = &decoder->blocks.items[number];
    if (*held) empty_block(decoder, &(*held)->block);
    orr_free(*held);
    *held = NULL;
}

static void forget_all(orr_decoder *decoder) {
    for (uint32_t number = 0; number < decoder->blocks.count; number++) forget_block(decoder, number);
    decoder->blocks.count = 0;
}

void orr_decoder_free(orr_decoder *decoder) {
    forget_all(decoder);
    orr_free(decoder->blocks.items);
    orr_free(decoder->arrivals.items);
    *decoder = (orr_decoder){.last_serial = decoder->last_serial};
}

void orr_decoder_begin(orr_decoder *decoder, bool whole) {
    decoder->snapshots++;
    if (!whole) return;
    forget_all(decoder);
    decoder->broken = false;
}

static uint32_t take_from_one(orr_byte_reader *in, uint32_t most) {
    uint32_t value = (uint32_t)orr_take_uint(in, most);
    in->bad |= value == 0;
    return value;
}

static void coast(orr_packed_row *row, const orr_packed_row *end, const orr_stride *stride) {
    for (; row < end; row++) {
        if (orr_row_is_still(row)) continue;
        orr_predict(row, stride);
        orr_move_row(row, &(orr_correction){0}, 0);
        orr_turn_row(row, &(orr_correction){0}, 0);
    }
}

static const char *take_step(orr_block *block, orr_byte_reader *in) {
    orr_stride stride = {.old_span = block->span, .span = take_from_one(in, ORR_MAX_SPAN)};
    orr_take_ints(in, stride.fall, 3);
    uint64_t count = orr_take_uint(in, block->rows.count);
    orr_bit_reader bits = {.bytes = orr_take_bytes(in)};
    if (in->bad) return malformed;
    block->span = stride.span;
    if (!block->rows.count) return NULL;
    orr_packed_row *row = block->rows.items, *end = row + block->rows.count;
    for (; count > 0 && !bits.bad; count--, row++) {
        uint32_t skipped = orr_take_skip(&bits);
        if (skipped >= (size_t)(end - row)) return "corrects a row past the last";
        coast(row, row + skipped, &stride);
        row += skipped;
        orr_correction move = orr_take_correction(&bits, true), turn = orr_take_correction(&bits, false);
        orr_predict(row, &stride);
        orr_move_row(row, &move, block->precision.move_step);
        orr_turn_row(row, &turn, block->precision.turn_step);
    }
    coast(row, end, &stride);
    return bits.bad || bits.at > 8 * (uint64_t)bits.bytes.size ? malformed : NULL;
}

static const char *take_defs(orr_decoder *decoder, orr_block *block, orr_byte_reader *in) {
    for (uint64_t count = orr_take_uint(in, ORR_MAX_ROWS); count > 0; count--) {
        uint64_t index = orr_take_uint(in, block->defs.count);
        orr_bytes bytes = orr_take_bytes(in);
        if (in->bad) break;
        if (index == block->defs.count) {
            if (decoder->def_count == ORR_MAX_ROWS) return too_much;
            decoder->def_count++;
            *ORR_APPEND(&block->defs) = (orr_def){0};
        }
        orr_def *def = &block->defs.items[index];
        def->bytes.size = 0;
        orr_buffer_append(&def->bytes, bytes.data, bytes.size);
        def->serial = ++decoder->last_serial;
    }
    return in->bad ? malformed : NULL;
}

static bool is_near_unit(const int32_t rotation[4]) {
    double squared = 0;
    for (int i = 0; i < 4; i++) squared += (double)rotation[i] * rotation[i];
    return squared >= 0x1p29 && squared <= 0x1p31;
}

static const char *take_fields(const orr_block *block, orr_packed_row *row, uint64_t flags,
                               orr_byte_reader *in) {
    if (flags & ORR_EDIT_POSITION) orr_take_ints(in, row->position, 3);
    if (flags & ORR_EDIT_ROTATION) orr_take_ints(in, row->rotation, 4);
    if (flags & ORR_EDIT_DEF) row->def = (uint32_t)orr_take_uint(in, UINT32_MAX);
    if (flags & ORR_EDIT_VELOCITY) orr_take_ints(in, row->velocity, 3);
    if (flags & ORR_EDIT_SPIN) orr_take_ints(in, row->spin, 3);
    row->asleep = flags & ORR_EDIT_ASLEEP;
    row->falling = flags & ORR_EDIT_FALLING;
    if (flags & ORR_EDIT_DETAILS) orr_set_details(row, orr_take_bytes(in));
    if (flags & ORR_EDIT_TELEPORT) row->teleported_at = orr_take_uint(in, ORR_MAX_ID);
    if (in->bad) return malformed;
    if (flags & ORR_EDIT_ROTATION && !is_near_unit(row->rotation))
        return "has a rotation of the wrong length";
    return row->part || row->def < block->defs.count ? NULL : "has a body with no definition";
}

// How far the edits have got.
typedef struct place {
    orr_packed_row last; // of which only the id and the part count
    uint32_t index;      // of the first row that is not before it
} place;

static const char *take_edit(orr_decoder *decoder, orr_block *block, place *at, orr_byte_reader *in) {
    orr_id id = at->last.id + orr_take_uint(in, ORR_MAX_ID - at->last.id);
    uint64_t flags = orr_take_uint(in, ORR_EDIT_REMOVE | ORR_EDIT_PART);
    uint16_t part = flags & ORR_EDIT_PART ? (uint16_t)take_from_one(in, UINT16_MAX) : 0;
    if (in->bad || !id) return malformed;
    if (orr_compare_rows(id, part, &at->last) <= 0) return "has edits out of order";
    at->last.id = id;
    at->last.part = part;

    int order = 1;
    while (at->index < block->rows.count &&
           (order = orr_compare_rows(id, part, &block->rows.items[at->index])) > 0)
        at->index++;
    orr_packed_row *row = order == 0 ? &block->rows.items[at->index++] : NULL;
    if (flags & ORR_EDIT_REMOVE) {
        if (row) orr_strike_row(row);
        return row ? NULL : "removes a row that is not there";
    }
    if (!row) {
        if (decoder->row_count + decoder->arrivals.count >= ORR_MAX_ROWS) return too_much;
        row = ORR_APPEND(&decoder->arrivals);
        *row = orr_new_row(id, part);
    }
    return take_fields(block, row, flags, in);
}

static const char *take_edits(orr_decoder *decoder, orr_block *block, orr_byte_reader *in) {
    if (!in->rest.size) return NULL;
    const char *fault = take_defs(decoder, block, in);
    decoder->arrivals.count = 0;
    for (place at = {0}; !fault && in->rest.size;) fault = take_edit(decoder, block, &at, in);
    // Even after a fault, so that the block owns the arrivals' details.
    ORR_RESERVE(&block->rows, (size_t)block->rows.count + decoder->arrivals.count);
    decoder->row_count -= block->rows.count;
    block->rows.count = orr_merge_rows(block->rows.items, block->rows.count, decoder->arrivals.items,
                                       decoder->arrivals.count, sizeof(orr_packed_row));
    decoder->row_count += block->rows.count;
    return fault;
}

static const char *take_key(orr_decoder *decoder, orr_block *block, orr_byte_reader *in) {
    empty_block(decoder, block);
    block->precision.move_step = (int32_t)take_from_one(in, ORR_MAX_STEP);
    block->precision.turn_step = (int32_t)take_from_one(in, ORR_MAX_STEP);
    block->span = take_from_one(in, ORR_MAX_SPAN);
    return in->bad ? malformed : NULL;
}

static const char *take_update(orr_decoder *decoder, orr_byte_reader *in) {
    uint32_t number = (uint32_t)orr_take_uint(in, ORR_MAX_BLOCKS - 1);
    uint64_t kind = orr_take_uint(in, ORR_DELTA);
    if (in->bad) return malformed;
    while (decoder->blocks.count <= number) *ORR_APPEND(&decoder->blocks) = NULL;
    held_block **held = &decoder->blocks.items[number];
    if (!*held && kind != ORR_KEY) return "is for a block that was never sent";
    if (kind == ORR_DROP) {
        forget_block(decoder, number);
        return in->rest.size ? "goes on after a drop" : NULL;
    }
    if (!*held) *held = orr_alloc(sizeof **held);
    (*held)->updates = (*held)->snapshot == decoder->snapshots ? (*held)->updates + 1 : 1;
    (*held)->snapshot = decoder->snapshots;
    if ((*held)->updates > ORR_MAX_UPDATES_OF_BLOCK) return "is one too many for its block";
    orr_block *block = &(*held)->block;
    const char *fault = kind == ORR_KEY ? take_key(decoder, block, in) : take_step(block, in);
    return fault ? fault : take_edits(decoder, block, in);
}

bool orr_decoder_apply(orr_decoder *decoder, orr_bytes update, orr_error *error) {
    const char *fault = decoder->broken ? "follows one that was refused"
                                        : take_update(decoder, &(orr_byte_reader){.rest = update});
    if (!fault) return true;
    forget_all(decoder);
    decoder->broken = true;
    return orr_fail(error, fault == too_much ? ORR_LIMIT : ORR_INVALID, "an update of a packed snapshot %s",
                    fault);
}

static int compare_listed(const void *left, const void *right) {
    const orr_packed_row *row = ((const orr_listed_row *)left)->row;
    return orr_compare_rows(row->id, row->part, ((const orr_listed_row *)right)->row);
}

static void list_block(const orr_block *block, orr_row_list *list) {
    for (uint32_t i = 0; i < block->rows.count; i++) {
        const orr_packed_row *row = &block->rows.items[i];
        *ORR_APPEND(list) = (orr_listed_row){row, block, row->part ? NULL : &block->defs.items[row->def]};
    }
}

static void sort_list(orr_row_list *list) {
    for (uint32_t i = 1; i < list->count; i++) {
        if (compare_listed(&list->items[i - 1], &list->items[i]) <= 0) continue;
        qsort(list->items, list->count, sizeof *list->items, compare_listed);
        return;
    }
}

void orr_decoder_list(const orr_decoder *decoder, orr_row_list *list) {
    // Blocks usually cover ranges of ids, so that with the blocks in order the rows are too.
    orr_row_list firsts = {0};
    for (uint32_t number = 0; number < decoder->blocks.count; number++) {
        const held_block *held = decoder->blocks.items[number];
        if (held && held->block.rows.count)
            *ORR_APPEND(&firsts) = (orr_listed_row){.row = held->block.rows.items, .block = &held->block};
    }
    sort_list(&firsts);
    list->count = 0;
    for (uint32_t i = 0; i < firsts.count; i++) list_block(firsts.items[i].block, list);
    ORR_RELEASE_ARRAY(&firsts);
    sort_list(list);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        const orr_packed_row *row = list->items[i].row, *before = kept ? list->items[kept - 1].row : NULL;
        bool same_body = before && before->id == row->id;
        if (row->part ? same_body && before->part != row->part : !same_body)
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
}
