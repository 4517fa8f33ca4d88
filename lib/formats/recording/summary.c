// What a list says of a recording.
#include "formats/recording/summary.h"

#include "base/error.h"
#include "formats/recording/cursor.h"

void orr_note_player(orr_seats *players, const orr_record *mark) {
    if (mark->name && strcmp(mark->event, "joined") == 0 && players->list.count < ORR_MAX_LISTED_PLAYERS)
        orr_seats_change(players, &(orr_seat){.player = mark->name});
}

bool orr_find_players(const orr_outline *outline, orr_seats *players, orr_error *error) {
    orr_cursor cursor = {0};
    for (uint32_t i = 0; i < outline->segments.count; i++) {
        orr_cursor_start(&cursor, outline, i, ORR_MARK_CHUNK, 0);
        for (const orr_record *mark; (mark = orr_cursor_next(&cursor));) orr_note_player(players, mark);
    }
    return orr_cursor_finish(&cursor, error);
}

orr_names orr_player_names(const orr_seats *players, orr_arena *arena) {
    const char **names = orr_arena_alloc(arena, players->list.count * sizeof *names);
    for (uint32_t i = 0; i < players->list.count; i++)
        names[i] = orr_arena_string(arena, players->list.items[i].player);
    return (orr_names){names, players->list.count};
}

static void take_record(orr_summary *summary, uint32_t type, const orr_record *record) {
    if (type == ORR_MARK_CHUNK) {
        orr_note_player(&summary->players, record);
        return;
    }
    summary->last_tick = record->tick;
    summary->finished = record->finished;
    for (uint32_t i = 0; i < ORR_MIN(record->players.count, ORR_MAX_LISTED_PLAYERS); i++)
        orr_seats_change(&summary->players, &(orr_seat){.player = record->players.names[i]});
}

// False only if it is damaged.
static bool take_chunk(orr_summary *summary, orr_chunk_reader *reader, uint64_t offset, orr_error *error) {
    orr_chunk chunk = {0};
    orr_arena arena = {0};
    reader->next_offset = offset;
    bool good = orr_chunks_next(reader, &chunk, error) != ORR_CHUNK_DAMAGED;
    while (good && chunk.records.size > 0) {
        orr_record record;
        bool first = chunk.type == ORR_SEGMENT_CHUNK && !summary->about.match;
        orr_arena_reset(&arena);
        good = orr_read_record(chunk.type, &chunk.records, &record,
                               &(orr_reading){first ? &summary->arena : &arena, error});
        if (good && first) summary->about = record;
        if (good) take_record(summary, chunk.type, &record);
    }
    orr_arena_free(&arena);
    return good || orr_blame_chunk(offset, summary->last_tick, error);
}

// Of the chunks that say where the match has got to, only the last matters.
static bool read_on(orr_summary *summary, orr_chunk_reader *reader, orr_error *error) {
    uint64_t latest = 0;
    for (orr_chunk chunk;; summary->read_offset = reader->next_offset) {
        reader->next_offset = summary->read_offset;
        orr_chunk_result result = orr_chunks_next_header(reader, &chunk, error);
        if (result == ORR_CHUNK_DAMAGED) return orr_blame_chunk(reader->offset, summary->last_tick, error);
        if (result != ORR_CHUNK_READ) break;
        bool starts = chunk.type == ORR_SEGMENT_CHUNK && !summary->about.match;
        if (chunk.type == ORR_TICK_CHUNK || chunk.type == ORR_SEGMENT_CHUNK || chunk.type == ORR_END_CHUNK)
            latest = reader->offset;
        if ((starts || chunk.type == ORR_MARK_CHUNK) && !take_chunk(summary, reader, reader->offset, error))
            return false;
        if (starts) orr_chunks_go_to_last(reader, ORR_END_CHUNK);
    }
    if (!summary->about.match) return orr_fail(error, ORR_INVALID, "it is truncated before its match starts");
    return !latest || take_chunk(summary, reader, latest, error);
}

bool orr_summarise(orr_summary *summary, const char *path, orr_error *error) {
    orr_chunk_reader reader;
    bool good = orr_chunks_open(&reader, path, error);
    if (summary->read_offset > reader.size || !summary->about.match) {
        orr_summary_free(summary);
        *summary = (orr_summary){.read_offset = ORR_FIRST_CHUNK_OFFSET};
    }
    good = good && read_on(summary, &reader, error);
    summary->bytes = reader.size;
    summary->live = good && !summary->finished && reader.tape->type->is_live(reader.tape);
    orr_chunks_close(&reader);
    return good || orr_blame_file(path, error);
}

void orr_summary_free(orr_summary *summary) {
    orr_seats_free(&summary->players);
    orr_arena_free(&summary->arena);
}
