// Sorting the agents of a crowd: first into strips, and then each strip by column and id.
#include "ai/layers.h"

enum { SHARE_GRAIN = 2048, AGENTS_IN_A_TASK = 512, FEW = 24, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void mark_seen(const orr_crowd *crowd) {
    uint32_t each_way = orr_strips_within(crowd, crowd->extents.items[0].farthest + orr_extra_outlook(crowd));
    uint32_t *wanted = crowd->wanted.items, strips = orr_strip_count(crowd);
    for (uint32_t strip = 0; strip < strips; strip++) {
        if (!(wanted[strip] & ORR_STRIP_LOOKS)) continue;
        for (uint32_t other = strip - ORR_MIN(strip, each_way);
             other <= ORR_MIN(strip + each_way, strips - 1); other++)
            wanted[other] |= ORR_STRIP_IS_SEEN;
    }
}

// From how many each share has in each strip to where they start.
static void add_up(const orr_crowd *crowd) {
    uint32_t strips = orr_strip_count(crowd), sum = 0;
    for (uint32_t strip = 0; strip < strips; strip++) {
        for (size_t share = 0; share < crowd->shares.count && crowd->wanted.items[strip]; share++) {
            uint32_t *tally = &crowd->tallies.items[share * strips + strip], count = *tally;
            *tally = sum;
            sum += count;
        }
        crowd->strip_starts.items[strip + 1] = sum;
    }
}

static void enter_shares(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_ai *ai = context;
    const orr_crowd *crowd = &ai->crowd;
    const uint32_t *cells = crowd->cells.items, *wanted = crowd->wanted.items;
    for (uint32_t share = begin; share < end; share++) {
        uint32_t *next = &crowd->tallies.items[(size_t)share * orr_strip_count(crowd)];
        uint32_t last = orr_share_start(crowd->shares, share + 1);
        for (uint32_t agent = orr_share_start(crowd->shares, share) + 1; agent <= last; agent++) {
            uint32_t strip = cells[agent] >> ORR_COLUMN_BITS;
            crowd->places.items[agent] = ORR_NONE;
            if (wanted[strip])
                crowd->entries.items[next[strip]++] = (orr_crowd_entry){(uint16_t)cells[agent], agent};
        }
    }
}

// By counting, one half of the column's bits and then the other.
static void sort_by_column(orr_crowd_entry *entries, orr_crowd_entry *spare, uint32_t count,
                           uint32_t columns) {
    uint32_t bits = (33 - (uint32_t)__builtin_clz(columns)) / 2, mask = (1U << bits) - 1, starts[2][DIGITS];
    for (int pass = 0; pass < 2; pass++) memset(starts[pass], 0, (mask + 1) * sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++)
        starts[0][entries[i].column & mask]++, starts[1][entries[i].column >> bits]++;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t digit = 0, sum = 0; digit <= mask; digit++) {
            sum += starts[pass][digit];
            starts[pass][digit] = sum - starts[pass][digit];
        }
    }
    for (uint32_t i = 0; i < count; i++) spare[starts[0][entries[i].column & mask]++] = entries[i];
    for (uint32_t i = 0; i < count; i++) entries[starts[1][spare[i].column >> bits]++] = spare[i];
}

static bool is_before(const orr_ai *ai, orr_crowd_entry a, orr_crowd_entry b) {
    if (a.column != b.column) return a.column < b.column;
    return orr_id_of_agent(ai, a.agent) < orr_id_of_agent(ai, b.agent);
}

// Shell's sort, which is plain insertion for a few.
static void sort_fully(const orr_ai *ai, orr_crowd_entry *entries, uint32_t count) {
    uint32_t gap = 1;
    while (gap < count / FEW) gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
        for (uint32_t i = gap; i < count; i++) {
            orr_crowd_entry entry = entries[i];
            uint32_t at = i;
            for (; at >= gap && is_before(ai, entry, entries[at - gap]); at -= gap)
                entries[at] = entries[at - gap];
            entries[at] = entry;
        }
    }
}

static void sort_strip(const orr_ai *ai, uint32_t strip) {
    const orr_crowd *crowd = &ai->crowd;
    uint32_t first = crowd->strip_starts.items[strip], count = crowd->strip_starts.items[strip + 1] - first;
    orr_crowd_entry *entries = &crowd->entries.items[first];
    if (count <= FEW) {
        sort_fully(ai, entries, count);
        return;
    }
    for (uint32_t at = 0; at < count; at++) __builtin_prefetch(&ai->agents.id[entries[at].agent]);
    sort_by_column(entries, &crowd->spare_entries.items[first], count, crowd->columns);
    for (uint32_t at = 0, end; at < count; at = end) {
        for (end = at + 1; end < count && entries[end].column == entries[at].column;) end++;
        if (end - at > 1) sort_fully(ai, &entries[at], end - at);
    }
}

static void sort_strips(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const orr_ai *ai = context;
    const orr_crowd *crowd = &ai->crowd;
    for (uint32_t strip = begin; strip < end; strip++) {
        sort_strip(ai, strip);
        for (uint32_t at = crowd->strip_starts.items[strip]; at < crowd->strip_starts.items[strip + 1]; at++)
            crowd->places.items[crowd->entries.items[at].agent] = at;
    }
}

void orr_run_on_strips(orr_ai *ai, orr_task task) {
    uint32_t strips = orr_strip_count(&ai->crowd);
    orr_run(ai->physics->host, task, ai, strips, AGENTS_IN_A_TASK * strips / orr_agent_count(ai) + 1);
}

void orr_form_ranks(orr_ai *ai) {
    const orr_host *host = ai->physics->host;
    orr_crowd *crowd = &ai->crowd;
    crowd->shares = orr_deal(host, orr_agent_count(ai), SHARE_GRAIN);
    crowd->tallies.count = 0;
    ORR_RESIZE(&crowd->tallies, (size_t)crowd->shares.count * orr_strip_count(crowd));
    memset(crowd->tallies.items, 0, crowd->tallies.count * sizeof(uint32_t));
    ORR_RUN_KERNEL(host, orr_entries_kernel, ai, crowd->shares.count, 1);
    mark_seen(crowd);
    add_up(crowd);
    orr_run(host, enter_shares, ai, crowd->shares.count, 1);
    orr_run_on_strips(ai, sort_strips);
}
