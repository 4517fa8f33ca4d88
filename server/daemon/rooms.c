// The directory of matches: opening, finding, listing and ending them.
#include "server/daemon/hub.h"

#include "base/error.h"
#include "schema/text.h"
#include "server/net/metrics.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { LINGER_MS = 60000 };

METRIC(matches, GAUGE, "orrery_matches", "Matches that this daemon has.");

// Where the name is, or would go.
static uint32_t place_of(const hub *self, const char *name) {
    uint32_t low = 0, high = self->directory.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (strcmp(self->directory.items[middle]->name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

room *room_find(const hub *self, const char *name) {
    uint32_t place = place_of(self, name);
    room *found = place < self->directory.count ? self->directory.items[place] : NULL;
    return found && strcmp(found->name, name) == 0 ? found : NULL;
}

room *room_oldest(const hub *self) {
    room *oldest = NULL;
    for (uint32_t i = 0; i < self->directory.count; i++)
        if (!oldest || self->directory.items[i]->number < oldest->number) oldest = self->directory.items[i];
    return oldest;
}

static size_t count_name_letters(const char *text) {
    size_t count = 0;
    while (isalnum((unsigned char)text[count]) || text[count] == '_' || (count > 0 && text[count] == '-'))
        count++;
    return count;
}

bool room_check_name(const hub *self, const char *name, orr_error *error) {
    size_t letters = count_name_letters(name);
    if (letters == 0 || name[letters] || letters > MAX_MATCH_NAME_BYTES)
        return orr_fail(error, ORR_INVALID,
                        "a match cannot be called %s; expected up to %d letters, digits, _ and -",
                        orr_quote(name).text, MAX_MATCH_NAME_BYTES);
    return !room_find(self, name) || orr_fail(error, ORR_CONFLICT, "there is a match \"%s\" already", name);
}

room *room_open(hub *self, const char *name, const match_settings *settings, match_origin origin) {
    room *opened = orr_alloc(sizeof *opened);
    *opened = (room){.hub = self,
                     .feed = feed_create(self->loop),
                     .scene = label_of(settings->scene),
                     .number = ++self->rooms_ever,
                     .loading = origin.request != NULL,
                     .kept = settings->kept};
    snprintf(opened->name, sizeof opened->name, "%s", name);
    opened->match = match_create(&self->stage, opened, name, settings, opened->feed, origin);
    opened->news = match_get_news(opened->match);
    uint32_t place = place_of(self, name);
    room **end = ORR_APPEND(&self->directory), **at = &self->directory.items[place];
    memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
    *at = opened;
    metric_set(&matches, 0, self->directory.count);
    return opened;
}

label room_suggest_name(const char *scene, uint64_t number) {
    const char *file = strrchr(scene, '/') ? strrchr(scene, '/') + 1 : scene;
    int letters = (int)ORR_MIN(count_name_letters(file), 40);
    label name;
    snprintf(name.text, sizeof name.text, "%.*s-%" PRIu64, letters ? letters : 5, letters ? file : "match",
             number);
    return name;
}

static label invent_name(const hub *self, const char *scene) {
    label name;
    uint64_t number = self->rooms_ever;
    do name = room_suggest_name(scene, ++number);
    while (room_find(self, name.text));
    return name;
}

room *room_open_asked(hub *self, const char *name, parcel *request, vault *records_to) {
    orr_arena arena = {0};
    orr_message message = parcel_decode(request, &arena);
    match_settings settings = self->defaults;
    settings.scene = message.scene;
    settings.seed = message.seed;
    settings.has_seed = message.has_seed;
    settings.params = message.params;
    if (message.has_lockstep) settings.lockstep = message.lockstep;
    if (message.players) settings.players = message.players;
    if (message.step_timeout > 0) settings.step_timeout_s = message.step_timeout;
    room *opened = room_open(self, name, &settings, (match_origin){.request = request, .vault = records_to});
    orr_arena_free(&arena);
    return opened;
}

bool room_create(client *from, const orr_message *message, orr_bytes payload, orr_error *error) {
    hub *self = from->hub;
    const char *asked = message->match ? message->match : label_text(&from->session.grant.match);
    label name = asked ? label_of(asked) : invent_name(self, message->scene);
    if (!room_check_name(self, name.text, error)) return false;
    if (self->directory.count >= self->max_matches)
        return orr_fail(error, ORR_LIMIT, "the daemon is full; the limit is %u matches", self->max_matches);
    room *opened = room_open_asked(self, name.text, client_request(from, message, payload), NULL);
    scheduler_wake(self->stage.scheduler, match_actor(opened->match));
    return true;
}

void room_unlist(room *self) {
    room_list *directory = &self->hub->directory;
    room **at = &directory->items[place_of(self->hub, self->name)];
    memmove(at, at + 1, (size_t)(&directory->items[--directory->count] - at) * sizeof *at);
    *ORR_APPEND(&self->hub->closing) = self;
    self->closing = true;
    metric_set(&matches, 0, directory->count);
}

void room_unmute_all(room *self) {
    for (uint32_t i = 0; self->muted && i < self->clients.count; i++)
        client_mute(self->clients.items[i], false);
}

void room_end(room *self, parcel *request) {
    if (!request) {
        request = parcel_create(REQUEST_PARCEL);
        request->asks = ORR_ASK_END;
    }
    room_unmute_all(self);
    hub_send(self, request, true);
    room_unlist(self);
}

void room_depart(room *self) {
    self->moving = true;
    if (self->closing) return;
    hub_send(self, parcel_create(DEPART_PARCEL), true);
    room_unlist(self);
}

bool room_keeps_time(const room *self) {
    return !self->news.status.lockstep && !self->news.status.paused && !self->news.ended && !self->loading;
}

static void announce_status(const room *self) {
    orr_buffer message = {0};
    orr_writer writer;
    orr_open_frame(&writer, &message, "status");
    orr_write_status_entries(&self->news.status, &writer);
    orr_close_frame(&writer);
    for (uint32_t i = 0; i < self->clients.count; i++)
        link_send_frames(self->clients.items[i]->session.link, orr_buffer_bytes(&message));
    orr_buffer_free(&message);
}

void room_hear_news(room *self, const match_news *news) {
    orr_match_status before = self->news.status;
    bool kept_time = room_keeps_time(self);
    self->news = *news;
    self->loading = false;
    self->ended_ms = uv_now(self->hub->loop);
    if (news->status.epoch != before.epoch)
        for (uint32_t i = 0; i < self->seats.count; i++) self->seats.items[i].latest_due_tick = 0;
    if (news->status.epoch != before.epoch || news->status.paused != before.paused) announce_status(self);
    if (room_keeps_time(self)) room_unmute_all(self);
    // Whoever joined or sent a command a moment ago was counting on a tick that will not come.
    if (kept_time && !room_keeps_time(self) && !self->closing)
        hub_send(self, parcel_create(CAPTURE_PARCEL), true);
}

void room_write(const room *self, bool full_view, orr_writer *writer) {
    orr_match_status status = self->news.status;
    match_glance glance = match_glance_at(self->match, status.tick_rate);
    status.tick = glance.tick;
    orr_open_map(writer);
    orr_write_status_entries(&status, writer);
    orr_write_string(orr_key(writer, "scene"), self->scene.text);
    orr_write_number(orr_key(writer, "bodies"), glance.bodies - (full_view ? 0 : glance.hidden));
    orr_write_number(orr_key(writer, "clients"), self->clients.count);
    orr_open_list(orr_key(writer, "players"));
    for (const seat *each = self->seats.items; each < self->seats.items + self->seats.count; each++)
        if (each->client) orr_write_string(writer, each->client->session.grant.player.text);
    orr_close(writer);
    orr_write_bool(orr_key(writer, "ended"), self->news.ended);
    if (self->hub->node_name) orr_write_string(orr_key(writer, "node"), self->hub->node_name);
    orr_close(writer);
}

void room_write_absent(const char *name, const char *scene, orr_writer *writer) {
    orr_open_map(writer);
    orr_write_status_entries(
        &(orr_match_status){name, .tick_rate = orr_default_settings().tick_rate, .paused = true}, writer);
    orr_write_string(orr_key(writer, "scene"), scene);
    orr_write_number(orr_key(writer, "bodies"), 0);
    orr_write_number(orr_key(writer, "clients"), 0);
    orr_open_list(orr_key(writer, "players"));
    orr_close(writer);
    orr_write_bool(orr_key(writer, "ended"), false);
    orr_write_bool(orr_key(writer, "moving"), true);
    orr_close(writer);
}

void room_write_list(const hub *self, const grant *granted, orr_writer *writer) {
    orr_open_list(writer);
    for (uint32_t i = 0; i < self->directory.count; i++) {
        const room *each = self->directory.items[i];
        if (!each->loading && grant_covers(granted, each->name)) room_write(each, granted->full_view, writer);
    }
    orr_close(writer);
}

void rooms_sweep(hub *self) {
    for (uint32_t i = self->directory.count; i-- > 0;) {
        room *each = self->directory.items[i];
        if (each->news.ended && !each->kept && !each->news.status.lockstep &&
            uv_now(self->loop) - each->ended_ms >= LINGER_MS)
            room_end(each, NULL);
    }
}

void room_free(room *self) {
    match_destroy(self->match);
    feed_destroy(self->feed);
    for (uint32_t i = 0; i < self->seats.count; i++) seat_clear(&self->seats.items[i]);
    ORR_RELEASE_ARRAY(&self->seats);
    ORR_RELEASE_ARRAY(&self->clients);
    orr_free(self);
}
