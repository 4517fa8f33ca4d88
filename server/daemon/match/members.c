// Who is in a match: taking and leaving seats, and telling the rules, the recording and the bodies of it.
#include "server/daemon/match/state.h"

#include <stdio.h>

// After a resume, a player that was connected counts as present for this long.
static const uint64_t RETURN_WITHIN_NS = 5000000000;

static uint32_t find(const match *self, const char *player) {
    for (uint32_t seat = 0; seat < self->members.count; seat++)
        if (strcmp(self->members.items[seat].player.text, player) == 0) return seat;
    return ORR_NONE;
}

static orr_seat as_seat(const member *which) {
    return (orr_seat){which->player.text, label_text(&which->team), which->seq, .left = !which->present};
}

const orr_seat *members_as_seats(match *self) {
    orr_seat *seats = orr_arena_alloc(&self->scratch, self->members.count * sizeof *seats);
    for (uint32_t i = 0; i < self->members.count; i++) seats[i] = as_seat(&self->members.items[i]);
    return seats;
}

static void mark_changed(match *self, uint32_t seat) {
    member *which = &self->members.items[seat];
    if (!which->changed) *ORR_APPEND(&self->changed_members) = seat;
    which->changed = true;
}

void members_restore(match *self, const orr_seats *seats) {
    for (uint32_t i = 0; i < seats->list.count; i++) {
        const orr_seat *seat = &seats->list.items[i];
        if (seat->left && self->members.count >= self->stage->max_players) continue;
        *ORR_APPEND(&self->members) =
            (member){label_of(seat->player), label_of(seat->team), seat->seq, .present = !seat->left};
        feed_set_seq(self->feed, seat->player, seat->seq);
    }
    self->return_by_ns = uv_hrtime() + RETURN_WITHIN_NS;
}

// An owner that has never had a seat, or else one that has left it, or else a new name.
static label choose_name(const match *self) {
    const char *left = NULL;
    orr_body_state body;
    for (size_t at = 0; orr_world_next(world_of(self), &at, &body);) {
        if (!body.owner) continue;
        uint32_t seat = find(self, body.owner);
        if (seat == ORR_NONE) return label_of(body.owner);
        if (!left && !self->members.items[seat].present) left = body.owner;
    }
    label name = label_of(left);
    for (uint32_t number = self->members.count + 1; !left; number++) {
        snprintf(name.text, sizeof name.text, "player-%u", number);
        if (find(self, name.text) == ORR_NONE) break;
    }
    return name;
}

// In a full match, the seat that has been empty for longest is forgotten.
static uint32_t add_seat(match *self) {
    if (self->members.count < self->stage->max_players) {
        *ORR_APPEND(&self->members) = (member){0};
        return self->members.count - 1;
    }
    member *oldest = NULL;
    for (member *each = self->members.items; each < self->members.items + self->members.count; each++)
        if (!each->present && !each->changed && !each->in_hand &&
            (!oldest || each->left_ns < oldest->left_ns))
            oldest = each;
    if (!oldest) return ORR_NONE;
    feed_set_seq(self->feed, oldest->player.text, 0);
    *oldest = (member){.forgotten = oldest->player};
    return (uint32_t)(oldest - self->members.items);
}

static bool take_seat(match *self, parcel *request) {
    grant *granted = request->grant;
    if (!label_text(&granted->player)) granted->player = choose_name(self);
    uint32_t seat = find(self, granted->player.text);
    if (seat == ORR_NONE && (seat = add_seat(self)) == ORR_NONE) return false;
    member *taken = &self->members.items[seat];
    request->seat = seat;
    request->seat_seq = taken->seq;
    request->new_seat = !taken->met;
    taken->player = granted->player;
    taken->team = granted->team;
    taken->holder = request->client;
    taken->admin = granted->role == ORR_ADMIN;
    taken->present = taken->met = true;
    taken->idling = false;
    mark_changed(self, seat);
    return true;
}

const orr_id *find_owned(const orr_world *world, const char *player, orr_arena *arena, size_t *count) {
    *count = orr_world_find_owned(world, player, NULL, 0);
    orr_id *ids = orr_arena_alloc(arena, *count * sizeof *ids);
    orr_world_find_owned(world, player, ids, *count);
    return ids;
}

static void write_seat(match *self, const member *taken, orr_writer *writer) {
    orr_write_string(orr_key(writer, "player"), taken->player.text);
    if (label_text(&taken->team)) orr_write_string(orr_key(writer, "team"), taken->team.text);
    size_t count = 0;
    const orr_id *ids = find_owned(world_of(self), taken->player.text, &self->scratch, &count);
    orr_open_list(orr_key(writer, "bodies"));
    for (size_t i = 0; i < count; i++) orr_write_number(writer, (double)ids[i]);
    orr_close(writer);
}

void members_join(match *self, parcel *request) {
    const grant *granted = request->grant;
    bool seated = granted->role == ORR_PLAYER || (granted->role == ORR_ADMIN && label_text(&granted->player));
    if (seated && !take_seat(self, request)) {
        post_refusal(self, request, ORR_LIMIT, "the match has no free seat; the limit is --max-players");
        return;
    }
    orr_writer writer;
    match_news news = match_get_news(self);
    orr_write_status_entries(&news.status, open_details(request, &writer));
    orr_write_bool(orr_key(&writer, "rules"), self->simulation.rules != NULL);
    if (seated) write_seat(self, &self->members.items[request->seat], &writer);
    orr_close(&writer);
    post(self, request);
}

static void vacate(match *self, uint32_t seat) {
    member *left = &self->members.items[seat];
    left->holder = NULL;
    left->present = false;
    left->idling = true;
    left->left_ns = uv_hrtime();
    mark_changed(self, seat);
}

void members_leave(match *self, parcel *request) {
    // If another has taken the seat over, the player has not left.
    if (self->members.items[request->seat].holder == request->client) vacate(self, request->seat);
    post(self, request);
}

void members_introduce(match *self) {
    for (uint32_t seat = 0; seat < self->members.count; seat++) {
        self->members.items[seat].idling = false;
        if (self->members.items[seat].present) mark_changed(self, seat);
    }
}

void members_hear(match *self, const parcel *from) {
    if (from->seat == ORR_NONE) return;
    member *sender = &self->members.items[from->seat];
    sender->seq = ORR_MAX(sender->seq, from->verdict.seq);
    feed_set_seq(self->feed, sender->player.text, sender->seq);
    // What a player sent before it left must not leave its bodies running.
    if (sender->present) return;
    sender->idling = true;
    mark_changed(self, from->seat);
}

static void give_up_on_the_absent(match *self) {
    self->return_by_ns = 0;
    for (uint32_t seat = 0; seat < self->members.count; seat++)
        if (self->members.items[seat].present && !self->members.items[seat].holder) vacate(self, seat);
}

void members_add_arrivals(match *self) {
    if (self->return_by_ns && uv_hrtime() >= self->return_by_ns) give_up_on_the_absent(self);
    for (uint32_t i = 0; i < self->changed_members.count; i++) {
        const member *each = &self->members.items[self->changed_members.items[i]];
        if (each->present) orr_rules_join(self->simulation.rules, each->player.text, label_text(&each->team));
    }
}

static void idle_bodies(match *self, const char *player) {
    size_t count = 0;
    const orr_id *ids = find_owned(world_of(self), player, &self->agenda.arena, &count);
    orr_command idle;
    for (size_t i = 0; i < count; i++)
        if (orr_world_idle_command(world_of(self), ids[i], &idle)) tick_add_command(self, NULL, &idle, NULL);
}

void members_add_departures(match *self) {
    agenda *next = &self->agenda;
    for (uint32_t i = 0; i < self->changed_members.count; i++) {
        member *each = &self->members.items[self->changed_members.items[i]];
        if (!each->present) orr_rules_leave(self->simulation.rules, each->player.text);
        if (each->idling) idle_bodies(self, each->player.text);
        if (label_text(&each->forgotten) && find(self, each->forgotten.text) == ORR_NONE)
            *ORR_APPEND(&next->seats) =
                (orr_seat){orr_arena_string(&next->arena, each->forgotten.text), .freed = true};
        *ORR_APPEND(&next->seats) = as_seat(each);
        each->changed = each->idling = false;
        each->forgotten = label_of(NULL);
    }
    self->changed_members.count = 0;
}
