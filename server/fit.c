// `orrery bench --fit`: how many copies of a scene one core holds at its tick rate.
//
// Many worlds push each other out of the caches, so dividing by the time of one would promise too much.
// Each trial steps that many worlds in turn, as a server would.
#include "server/fit.h"

#include "base/error.h"
#include "orrery/state.h"
#include "server/output.h"

#include <inttypes.h>
#include <math.h>
#include <uv.h>

enum { MAX_TRIALS = 10, MAX_COPIES = 100000, MAX_MIB = 1024 };
static const double MAX_LEAD_IN_S = 10, TRIAL_S = 0.5, CLOSE_ENOUGH = 1.03;

typedef struct search {
    simulation *sim;              // its world is where every trial starts
    ORR_ARRAY(simulation) copies; // each with a world and rules, and no scene
    uint32_t most;                // that there is room for
    uint32_t holds, fails;        // the most copies that kept up and the fewest that did not, or 0
    double load;                  // the share of the core that `holds` copies took, or one copy if that is 0
} search;

static double seconds_since(uint64_t start_ns) {
    return (double)(uv_hrtime() - start_ns) / 1e9;
}

static bool memory_is_full(void) {
    size_t bytes = 0;
    uv_resident_set_memory(&bytes);
    return bytes >> 20 >= MAX_MIB;
}

static void step_copy(const search *self, uint32_t index) {
    const orr_script *script = &self->sim->script;
    simulation_advance(&self->copies.items[index], script->commands.items, script->commands.count);
}

static bool reset_copy(simulation *sim, simulation *copy, orr_error *error) {
    orr_world_copy(copy->world, sim->world);
    if (!sim->rules) return true;
    if (!copy->rules) copy->rules = simulation_make_rules(sim, copy->world, error);
    return copy->rules && orr_rules_restore(copy->rules, orr_rules_state(sim->rules), error);
}

// Gives how many there was room for, or 0 on an error. Each takes a tick that is not timed, in which it sizes
// its memory.
static uint32_t reset_copies(search *self, uint32_t count, orr_error *error) {
    orr_script_advance(&self->sim->script, orr_world_tick(self->sim->world) + 1);
    for (uint32_t i = 0; i < count; i++) {
        if (i == self->copies.count) {
            if (i > 0 && memory_is_full()) return self->most = i;
            *ORR_APPEND(&self->copies) = (simulation){.world = orr_world_create()};
            orr_world_set_host(self->copies.items[i].world, &(orr_host){self->sim->host.simd}, NULL);
        }
        if (!reset_copy(self->sim, &self->copies.items[i], error)) return 0;
        step_copy(self, i);
    }
    return count;
}

// The share of the core that they take. It stops as soon as they cannot keep up.
static double time_copies(search *self, uint32_t count) {
    double tick_rate = orr_world_settings(self->sim->world).tick_rate;
    uint32_t ticks = (uint32_t)ceil(TRIAL_S * tick_rate), done = 0;
    uint64_t start_ns = uv_hrtime();
    do {
        orr_script_advance(&self->sim->script, orr_world_tick(self->copies.items[0].world) + 1);
        for (uint32_t i = 0; i < count; i++) step_copy(self, i);
    } while (++done < ticks && seconds_since(start_ns) * tick_rate <= ticks);
    return seconds_since(start_ns) * tick_rate / done;
}

// Each trial aims at a full core, going by the one before, and stays between what held and what failed.
static bool find_fit(search *self, orr_error *error) {
    uint32_t count = 1, commands_taken = self->sim->script.taken;
    for (int trial = 0; trial < MAX_TRIALS; trial++) {
        self->sim->script.taken = commands_taken;
        count = reset_copies(self, count, error);
        if (count == 0) return false;
        double load = time_copies(self, count);
        const orr_error *fault = orr_rules_fault(self->copies.items[0].rules);
        if (fault) return orr_fail(error, fault->status, "%s", fault->message);
        if (orr_world_ended(self->copies.items[0].world, NULL))
            return orr_fail(error, ORR_ENDED,
                            "the match ends at tick %" PRIu64 "; expected it to outlast a trial",
                            orr_world_tick(self->copies.items[0].world));
        *(load <= 1 ? &self->holds : &self->fails) = count;
        if (load <= 1 || trial == 0) self->load = load;
        uint32_t least = (uint32_t)(self->holds * CLOSE_ENOUGH) + 1;
        uint32_t most = self->fails ? self->fails - 1 : self->most;
        if (least > most) break;
        count = (uint32_t)fmin(fmax(count / load, least), most);
    }
    return true;
}

static const char *limit_of(const search *self) {
    return !self->fails && self->holds * CLOSE_ENOUGH >= self->most ? "memory" : "time";
}

static void print_json(const search *self) {
    json_result result;
    orr_writer *writer = result_open(&result);
    orr_write_number(orr_key(writer, "copies"), self->holds);
    orr_write_string(orr_key(writer, "limit"), limit_of(self));
    orr_write_number(orr_key(writer, "load"), round(self->load * 1000) / 1000);
    orr_write_number(orr_key(writer, "tick_rate"), orr_world_settings(self->sim->world).tick_rate);
    orr_write_number(orr_key(writer, "from_tick"), (double)orr_world_tick(self->sim->world));
    orr_write_number(orr_key(writer, "bodies"), orr_world_counts(self->sim->world).bodies);
    orr_write_string(orr_key(writer, "simd"), orr_simd_name(self->sim->host.simd));
    result_print(&result);
}

static void print_text(const search *self) {
    const orr_world *world = self->sim->world;
    printf("one core holds %u cop%s at %g ticks a second, limited by %s\n", self->holds,
           self->holds == 1 ? "y" : "ies", orr_world_settings(world).tick_rate, limit_of(self));
    printf("%u x %u bodies, from tick %" PRIu64 ", took %.0f%% of it with %s\n", ORR_MAX(self->holds, 1),
           orr_world_counts(world).bodies, orr_world_tick(world), 100 * self->load,
           orr_simd_name(self->sim->host.simd));
}

exit_status print_fit(const char *scene, const simulation_options *given, uint64_t lead_in_ticks, bool json) {
    if (given->host.threads > 1) {
        say("orrery bench: \"--threads\" is %u; expected 1, since \"--fit\" measures one core",
            given->host.threads);
        return EXIT_BAD_INPUT;
    }
    simulation sim;
    orr_error error;
    bool good = simulation_open(&sim, scene, given, false, &error);
    uint64_t start_ns = uv_hrtime();
    while (good && simulation_goes_on(&sim, lead_in_ticks) && seconds_since(start_ns) < MAX_LEAD_IN_S)
        good = simulation_step(&sim, &error);
    search found = {&sim, .most = MAX_COPIES};
    good = good && find_fit(&found, &error);
    if (good) (json ? print_json : print_text)(&found);
    for (uint32_t i = 0; i < found.copies.count; i++) simulation_close(&found.copies.items[i]);
    ORR_RELEASE_ARRAY(&found.copies);
    simulation_close(&sim);
    return good ? EXIT_DONE : refuse(&error);
}
