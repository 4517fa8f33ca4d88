// What a viewer can draw over a world: contacts, sleepers, agents' intentions and the navigation grid.
#include "ai/intent.h"
#include "match/inspect.h"
#include "match/world.h"

const char *const orr_overlay_names[ORR_OVERLAY_COUNT + 1] = {[ORR_OVERLAY_CONTACTS] = "contacts",
                                                              [ORR_OVERLAY_SLEEPERS] = "sleepers",
                                                              [ORR_OVERLAY_AGENTS] = "agents",
                                                              [ORR_OVERLAY_GRID] = "grid"};

// Gives how many points it wrote, of the `room` that is left.
static uint32_t write_contact(const orr_physics *physics, uint32_t slot, uint32_t room, orr_writer *writer) {
    const orr_contact *contact = &physics->contacts.contact[slot];
    const orr_manifold *manifold = &physics->contacts.manifold[slot];
    uint32_t count = 0;
    for (uint32_t i = 0; i < contact->points && count < room; i++) {
        if (i > 0 && manifold->point[i].separation > ORR_PARTING_GAP) continue;
        orr_point at = orr_shifted(&physics->bodies.position[contact->body[1]], manifold->point[i].at);
        double numbers[] = {at.x, at.y, at.z, manifold->normal.x, manifold->normal.y, manifold->normal.z};
        for (size_t k = 0; k < ORR_COUNT_OF(numbers); k++) orr_write_number(writer, numbers[k]);
        count++;
    }
    return count;
}

static void write_contacts(const orr_world *world, const orr_audience *audience, orr_writer *writer) {
    const orr_physics *physics = &world->physics;
    uint32_t room = ORR_MAX_OVERLAY_ITEMS;
    for (uint32_t body = 1; body < physics->bodies.slots.end && room; body++) {
        if (!orr_is_shown(world, body, audience)) continue;
        ORR_EACH_CONTACT(edge, physics, body) {
            const orr_contact *contact = &physics->contacts.contact[edge / 2];
            bool solid =
                (contact->flags & (ORR_CONTACT_TOUCHING | ORR_CONTACT_SENSOR)) == ORR_CONTACT_TOUCHING;
            if (edge % 2 && solid && orr_is_shown(world, contact->body[0], audience))
                room -= write_contact(physics, edge / 2, room, writer);
        }
    }
}

static void write_sleepers(const orr_world *world, const orr_audience *audience, orr_writer *writer) {
    for (uint32_t at = 0, room = ORR_MAX_OVERLAY_ITEMS; at < world->roster.count && room; at++) {
        uint32_t slot = world->roster.items[at].slot;
        const orr_body *body = &world->physics.bodies.body[slot];
        if (!slot || body->motion != ORR_DYNAMIC || body->awake_at || !orr_is_shown(world, slot, audience))
            continue;
        orr_write_number(writer, (double)body->id);
        room--;
    }
}

static void write_agent(const orr_world *world, uint32_t agent, const orr_audience *audience,
                        orr_writer *writer) {
    orr_intent intent;
    orr_read_intent(&world->ai, agent, &intent);
    const char *state = orr_read_agent(&world->ai, agent).state;
    orr_open_map(writer);
    orr_write_number(orr_key(writer, "id"), (double)orr_id_of_agent(&world->ai, agent));
    if (state) orr_write_string(orr_key(writer, "state"), state);
    bool aims = intent.has_target && orr_is_shown(world, intent.quarry, audience);
    if (aims) orr_write_doubles(orr_key(writer, "target"), intent.target, 3);
    if (aims && intent.path_count) {
        orr_open_list(orr_key(writer, "path"));
        for (uint32_t i = 0; i < intent.path_count; i++) orr_write_doubles(writer, intent.path[i], 3);
        orr_close(writer);
    }
    orr_close(writer);
}

static void write_agents(const orr_world *world, const orr_audience *audience, orr_writer *writer) {
    for (uint32_t at = 0, room = ORR_MAX_OVERLAY_ITEMS; at < world->roster.count && room; at++) {
        uint32_t slot = world->roster.items[at].slot, agent = orr_agent_of(&world->ai, slot);
        if (!agent || !orr_is_shown(world, slot, audience)) continue;
        write_agent(world, agent, audience, writer);
        room--;
    }
}

static bool hides_scenery(const orr_world *world, const orr_audience *audience) {
    for (uint32_t slot = 1; world->now.hidden_bodies && slot < world->physics.bodies.slots.end; slot++)
        if (world->physics.bodies.body[slot].motion == ORR_STATIC && !orr_is_shown(world, slot, audience))
            return true;
    return false;
}

// A cell is the square around a node.
static void write_grid(const orr_chart *chart, orr_writer *writer) {
    size_t columns = (size_t)chart->grid.width, cells = columns * (size_t)chart->grid.height;
    uint8_t *blocked = orr_alloc(cells / 8 + 1);
    for (size_t i = 0; i < cells; i++)
        if (!orr_is_open(&chart->grid, (orr_spot){(int32_t)(i % columns), (int32_t)(i / columns)}))
            blocked[i / 8] |= (uint8_t)(1U << i % 8);
    double half = chart->spacing / 2, origin[3] = {chart->left - half, chart->key.low, chart->top - half};
    orr_open_map(writer);
    orr_write_doubles(orr_key(writer, "origin"), origin, 3);
    orr_write_number(orr_key(writer, "cell"), chart->spacing);
    orr_write_number(orr_key(writer, "columns"), chart->grid.width);
    orr_write_number(orr_key(writer, "rows"), chart->grid.height);
    orr_write_bytes(orr_key(writer, "blocked"), (orr_bytes){blocked, (cells + 7) / 8});
    orr_close(writer);
    orr_free(blocked);
}

void orr_write_overlay(const orr_world *world, orr_overlay overlay, const orr_audience *audience,
                       orr_writer *writer) {
    ORR_EXACT_FLOATS;
    if (overlay == ORR_OVERLAY_GRID) {
        const orr_chart *chart = orr_latest_chart(&world->ai);
        if (chart && !hides_scenery(world, audience))
            write_grid(chart, writer);
        else
            orr_write_null(writer);
        return;
    }
    orr_open_list(writer);
    if (overlay == ORR_OVERLAY_CONTACTS) write_contacts(world, audience, writer);
    if (overlay == ORR_OVERLAY_SLEEPERS) write_sleepers(world, audience, writer);
    if (overlay == ORR_OVERLAY_AGENTS) write_agents(world, audience, writer);
    orr_close(writer);
}
