// Keeping events, and picking out each viewer's.
#include "server/stream/news.h"

#include "formats/snapshot.h"
#include "proto/codec.h"
#include "server/stream/sight.h"

#include <math.h>

typedef struct bulletin {
    frame_events events;
    uint64_t bytes_before;
    uint32_t counts[ORR_EVENT_TYPE_COUNT];
    bool is_public;       // everyone may see them all
    anthology encoded[2]; // plain and packed, once they are needed
} bulletin;

static bulletin *bulletin_at(const news *self, uint64_t number) {
    return self->bulletins.items[self->bulletins.count - (self->end - number)];
}

void news_trim(news *self, uint64_t first_needed) {
    uint32_t kept = (uint32_t)ORR_MIN(self->end - first_needed, self->bulletins.count);
    uint32_t gone = self->bulletins.count - kept;
    if (!gone) return;
    for (uint32_t i = 0; i < gone; i++) {
        bulletin *each = self->bulletins.items[i];
        frame_events_free(&each->events);
        anthology_free(&each->encoded[0]);
        anthology_free(&each->encoded[1]);
        orr_free(each);
    }
    memmove(self->bulletins.items, self->bulletins.items + gone, kept * sizeof(bulletin *));
    self->bulletins.count = kept;
}

void news_free(news *self) {
    news_trim(self, self->end);
    ORR_RELEASE_ARRAY(&self->bulletins);
}

void news_add(news *self, frame_events *events) {
    if (!events->list.count) return;
    bulletin *added = *ORR_APPEND(&self->bulletins) = orr_alloc(sizeof *added);
    *added = (bulletin){.events = *events, .bytes_before = self->bytes, .is_public = true};
    for (uint32_t i = 0; i < events->list.count; i++) {
        const frame_event *each = &events->list.items[i];
        added->counts[each->event.type]++;
        added->is_public &=
            !each->secret && !each->event.to.count && !each->audiences[0].count && !each->audiences[1].count;
    }
    // A bulletin of one event takes several times what that event does.
    size_t slack = (events->list.capacity - events->list.count) * sizeof(frame_event);
    self->bytes += events->bytes + sizeof *added + ORR_MIN(slack, 16 * sizeof(frame_event));
    self->end++;
    *events = (frame_events){0};
}

uint64_t news_bytes_since(const news *self, uint64_t first) {
    return first == self->end ? 0 : self->bytes - bulletin_at(self, first)->bytes_before;
}

static bool is_for(const subscription *reader, const orr_audience *audience, const frame_event *each) {
    return reader->types >> each->event.type & 1U && each->event.tick > reader->after_tick &&
           !(each->secret && audience) && sees_event(audience, &each->event, each->audiences);
}

static uint32_t count_of_types(const bulletin *self, uint32_t types) {
    uint32_t count = 0;
    for (unsigned type = 0; type < ORR_EVENT_TYPE_COUNT; type++)
        count += (types >> type & 1U) * self->counts[type];
    return count;
}

// Whether an event's type is all that could keep it from the reader.
static bool is_open_to(const bulletin *self, const subscription *reader, const orr_audience *audience) {
    return (self->is_public || !audience) && self->events.list.items[0].event.tick > reader->after_tick;
}

void news_enforce_cap(const news *self, subscription *reader, const orr_audience *audience) {
    if (news_bytes_since(self, reader->next) <= MAX_WAITING_NEWS_BYTES) return;
    for (; reader->next < self->end; reader->next++) {
        const bulletin *each = bulletin_at(self, reader->next);
        if (is_open_to(each, reader, audience))
            reader->lost += count_of_types(each, reader->types);
        else
            for (uint32_t i = 0; i < each->events.list.count; i++)
                reader->lost += is_for(reader, audience, &each->events.list.items[i]);
    }
}

static void write_packed_event(const orr_event *event, orr_writer *writer) {
    bool begins = event->type == ORR_CONTACT_BEGIN;
    if ((!begins && event->type != ORR_CONTACT_END) || event->part_a || event->part_b) {
        orr_write_event(event, writer);
        return;
    }
    orr_open_list(writer);
    orr_write_number(writer, (double)event->tick);
    orr_write_number(writer, (double)event->a);
    orr_write_number(writer, (double)event->b);
    // Adding zero turns a negative zero, which would take five bytes, into a plain one.
    for (int axis = 0; axis < 3 && begins; axis++)
        orr_write_number(writer, round(event->point[axis] * 1000) + 0.0);
    for (int axis = 0; axis < 3 && begins; axis++)
        orr_write_number(writer, round(event->normal[axis] * 127.0) + 0.0);
    if (begins) orr_write_number(writer, event->impulse);
    orr_close(writer);
}

static const anthology *encoded(bulletin *self, bool packed) {
    anthology *made = &self->encoded[packed];
    if (made->text) return made;
    made->text = blob_create();
    orr_writer writer = {.encoding = &orr_msgpack, .out = &made->text->bytes};
    for (uint32_t i = 0; i < self->events.list.count; i++) {
        (packed ? write_packed_event : orr_write_event)(&self->events.list.items[i].event, &writer);
        *ORR_APPEND(&made->ends) = made->text->bytes.size;
    }
    return made;
}

// It happens where the smaller of its bodies is, since the other may be the ground.
static bool is_nearby(const orr_event *event, const view *seen, const frame *now) {
    if (!seen->bounded || !event->a) return true;
    const frame_row *a = frame_find(now, event->a), *b = event->b ? frame_find(now, event->b) : a;
    return !a || !b || view_reaches(seen, now, a->label->def->reach <= b->label->def->reach ? a : b);
}

static void write_bulletin(bulletin *self, const subscription *reader, const view *seen, const frame *now,
                           letter *to, letter_list *list) {
    uint32_t count = self->events.list.count, wanted = count_of_types(self, reader->types), first = 0;
    if (!wanted) return;
    const anthology *all = encoded(self, reader->packed);
    bool takes_all = wanted == count && !seen->bounded && is_open_to(self, reader, seen->audience);
    for (uint32_t i = 0; i < count && !takes_all; i++) {
        const frame_event *each = &self->events.list.items[i];
        if (is_for(reader, seen->audience, each) && is_nearby(&each->event, seen, now)) continue;
        letter_quote(to, list, all, first, i);
        first = i + 1;
    }
    letter_quote(to, list, all, first, count);
}

void news_write(news *self, subscription *reader, uint64_t end, const view *seen, const frame *now,
                letter *to) {
    if (reader->lost) orr_write_number(letter_key(to, "events_lost"), (double)reader->lost);
    reader->lost = 0;
    letter_list list = letter_open_list(to, "events");
    for (; reader->next < end; reader->next++)
        write_bulletin(bulletin_at(self, reader->next), reader, seen, now, to, &list);
    letter_close_list(to, &list, !reader->packed);
}
