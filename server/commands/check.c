// `orrery check`: validates a scene, and lists what overlaps in it.
#include "formats/snapshot.h"
#include "orrery/query.h"
#include "server/output.h"
#include "server/simulation.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct check_options {
    simulation_options simulation;
    bool contacts, json;
} check_options;

static const flag check_flags[] = {{{ORR_FIELD("--contacts", orr_bools, check_options, contacts)},
                                    NULL,
                                    "list the shapes that overlap at tick 0"},
                                   {0}};

static void write_contacts(orr_world *world, orr_writer *writer) {
    size_t count = 0;
    const orr_penetration *contacts = orr_world_penetrations(world, &count);
    orr_open_list(writer);
    for (size_t i = 0; i < count; i++) {
        const orr_penetration *contact = &contacts[i];
        orr_open_map(writer);
        orr_write_pair_entries(contact->a, contact->b, contact->part_a, contact->part_b, writer);
        orr_write_number(orr_key(writer, "depth"), contact->depth);
        orr_write_floats(orr_key(writer, "normal"), contact->normal, 3);
        orr_close(writer);
    }
    orr_close(writer);
}

static void print_json(orr_world *world, bool contacts) {
    orr_counts counts = orr_world_counts(world);
    json_result result;
    orr_writer *writer = result_open(&result);
    orr_write_number(orr_key(writer, "bodies"), counts.bodies);
    orr_write_number(orr_key(writer, "shapes"), counts.shapes);
    orr_write_number(orr_key(writer, "agents"), counts.agents);
    if (contacts) write_contacts(world, orr_key(writer, "contacts"));
    result_print(&result);
}

static void print_shape(const orr_world *world, orr_id id, const char *part) {
    orr_body_state body;
    printf("%" PRIu64, id);
    if (orr_world_body(world, id, &body) && body.name) printf(" \"%s\"", body.name);
    if (part) printf(" part \"%s\"", part);
}

static void print_text(orr_world *world, bool contacts) {
    orr_counts counts = orr_world_counts(world);
    printf("valid: %u bodies, %u shapes, %u agents\n", counts.bodies, counts.shapes, counts.agents);
    if (!contacts) return;
    size_t count = 0;
    const orr_penetration *found = orr_world_penetrations(world, &count);
    printf("%zu overlap%s\n", count, count == 1 ? "" : "s");
    for (size_t i = 0; i < count; i++) {
        printf("  ");
        print_shape(world, found[i].a, found[i].part_a);
        printf(" and ");
        print_shape(world, found[i].b, found[i].part_b);
        printf(": %.4g m along (%.3f, %.3f, %.3f)\n", found[i].depth, found[i].normal[0], found[i].normal[1],
               found[i].normal[2]);
    }
}

// Runs the first tick's hooks. Their commands are not applied, so the world stays at tick 0.
static bool try_rules(simulation *sim, orr_error *error) {
    size_t count = 0;
    orr_rules_decide(sim->rules, &count);
    simulation_say_notes(sim);
    return simulation_rules_hold(sim, error);
}

static exit_status check_main(const void *options, const char *const *operands) {
    const check_options *given = options;
    simulation sim;
    orr_error error;
    bool good = simulation_open(&sim, operands[0], &given->simulation, false, &error);
    for (uint32_t i = 0; i < sim.scene.notes.count; i++) say("%s", sim.scene.notes.items[i].message);
    good = good && try_rules(&sim, &error);
    if (good) (given->json ? print_json : print_text)(sim.world, given->contacts);
    simulation_close(&sim);
    return good ? EXIT_DONE : refuse(&error);
}

const subcommand check_subcommand = {
    .name = "check",
    .operands = "SCENE",
    .summary = "Validate a scene and its rules",
    .print_notes = print_scene_notes,
    .groups = FLAG_GROUPS({check_flags}, {rules_flags, offsetof(check_options, simulation.limits)},
                          {host_flags, offsetof(check_options, simulation.host)},
                          {json_flags, offsetof(check_options, json)}),
    .options_size = sizeof(check_options),
    .run = check_main,
};
