// The limits on a script's work and memory.
//
// Work is counted in steps: Lua's instructions, bytes allocated, and what the library charges for its loops.
// A few instructions take time that no count shows, such as comparing two long strings, so a clock backs the
// count up. The larger the script's blocks of memory, the more often both are looked at.
#include "base/error.h"
#include "rules/host.h"

#include <stdlib.h>
#include <time.h>

enum {
    DEFAULT_STEPS = 1000000,
    DEFAULT_MEMORY_MIB = 16,
    LONGEST_PERIOD = 1000,
    SHORTEST_PERIOD = 8,
    BYTES_A_PERIOD = 4 << 20,
    // Up to here an allocation is granted, so that the script is stopped at a line and after a collection.
    OVERDRAFT = 3,
    COLLECTED_BYTES_A_STEP = 64,
    STRING_HEADER_BYTES = 32,
    NS_A_STEP = 250,
    LEAST_NS = 100000000,
    UNTIMED_NS = 2000000,
};

static size_t memory_limit(const rules_budget *budget) {
    return (size_t)budget->limits.memory_mib << 20U;
}

static int64_t now_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

// Only this thread's own time counts, so a busy machine stops no script. That clock is slow to read.
static void check_time(lua_State *lua, rules_budget *budget) {
    budget->steps_at_clock = budget->steps_left;
    int64_t wall_ns = now_ns(CLOCK_MONOTONIC);
    if (!budget->wall_start_ns) budget->wall_start_ns = wall_ns;
    if (wall_ns - budget->wall_start_ns < UNTIMED_NS) return;
    int64_t cpu_ns = now_ns(CLOCK_THREAD_CPUTIME_ID),
            most_ns = ORR_MAX((budget->steps_given + budget->steps_granted) * NS_A_STEP, LEAST_NS);
    if (!budget->cpu_start_ns) budget->cpu_start_ns = cpu_ns;
    if (cpu_ns - budget->cpu_start_ns > most_ns)
        rules_stop(lua, ORR_LIMIT, "the script ran too long; the limit is %lld ms of processor time",
                   (long long)(most_ns / 1000000));
}

static void on_period(lua_State *lua, lua_Debug *unused) {
    (void)unused;
    rules_charge(lua, (uint64_t)lua_gethookcount(lua));
}

static void set_period(lua_State *lua, rules_budget *budget) {
    size_t period = BYTES_A_PERIOD / (budget->largest_block + 1);
    budget->period = (int)ORR_MAX(ORR_MIN(period, LONGEST_PERIOD), SHORTEST_PERIOD);
    budget->alarmed = false;
    lua_sethook(lua, on_period, LUA_MASKCOUNT, budget->period);
}

static void check_memory(lua_State *lua, rules_budget *budget) {
    if (budget->long_string)
        rules_stop(lua, ORR_LIMIT, "a string is too long; the limit is %d bytes", MAX_STRING_BYTES);
    if (budget->bytes > memory_limit(budget)) {
        budget->steps_left -= (int64_t)(budget->bytes / COLLECTED_BYTES_A_STEP);
        lua_gc(lua, LUA_GCCOLLECT);
    }
    if (budget->bytes > memory_limit(budget))
        rules_stop(lua, ORR_LIMIT, "the script holds too much memory; the limit is %u MiB",
                   budget->limits.memory_mib);
    set_period(lua, budget);
}

void rules_charge(lua_State *lua, uint64_t steps) {
    rules_budget *budget = &rules_of(lua)->budget;
    budget->steps_left -= (int64_t)ORR_MIN(steps, UINT64_C(1) << 40U);
    if (budget->alarmed) check_memory(lua, budget);
    if (budget->steps_left < 0)
        rules_stop(lua, ORR_LIMIT, "the script ran too long; the limit is %lld steps",
                   (long long)budget->steps_given);
    if (budget->steps_at_clock - budget->steps_left >= budget->period) check_time(lua, budget);
}

void rules_grant(orr_rules *rules, int64_t steps) {
    rules->budget.steps_left += steps;
    rules->budget.steps_at_clock += steps;
    rules->budget.steps_granted += steps;
}

// An allocator may raise no error, so it has the next instruction look at the budget. Setting a hook is safe
// at any moment: Lua's own interpreter does it from a signal handler.
static void count_growth(orr_rules *rules, size_t growth, size_t size, bool is_string) {
    rules_budget *budget = &rules->budget;
    bool largest = size > 2 * budget->largest_block;
    if (largest) budget->largest_block = size;
    if (is_string && size > MAX_STRING_BYTES + STRING_HEADER_BYTES) budget->long_string = true;
    budget->steps_left -= (int64_t)(growth / BYTES_A_STEP);
    bool due =
        largest || budget->long_string || budget->steps_left < 0 || budget->bytes > memory_limit(budget);
    if (!due || budget->alarmed || !rules->lua) return;
    budget->alarmed = true;
    lua_sethook(rules->lua, on_period, LUA_MASKCOUNT, 1);
}

// For a new block, Lua gives the object's type in place of the old size.
static void *allocate(void *user, void *block, size_t old_size, size_t size) {
    orr_rules *rules = user;
    rules_budget *budget = &rules->budget;
    bool is_string = !block && old_size == LUA_TSTRING;
    if (!block) old_size = 0;
    bool too_much = size > old_size && size - old_size > OVERDRAFT * memory_limit(budget) - budget->bytes;
    void *moved = too_much ? NULL : nursery_resize(&rules->nursery, block, old_size, size);
    if (size && !moved) {
        budget->refused = true;
        return NULL;
    }
    budget->bytes += size - old_size;
    if (size > old_size) count_growth(rules, size - old_size, size, is_string);
    return moved;
}

void rules_open_lua(orr_rules *rules, orr_rules_limits limits) {
    if (!limits.steps) limits.steps = DEFAULT_STEPS;
    if (!limits.memory_mib) limits.memory_mib = DEFAULT_MEMORY_MIB;
    rules->budget = (rules_budget){limits, .largest_block = BYTES_A_PERIOD / LONGEST_PERIOD};
    rules->lua = lua_newstate(allocate, rules);
    if (!rules->lua) abort();
    *(orr_rules **)lua_getextraspace(rules->lua) = rules;
}

// Lua also gives LUA_ERRMEM for any error whose text is "not enough memory", which may be a player's.
static void fail_for_memory(orr_rules *rules) {
    if (rules->fault.status != ORR_OK || !rules->budget.refused) return;
    rules_place place = rules_entry(rules->lua);
    orr_fail(&rules->fault, ORR_LIMIT, "%s:%d: the script asked for too much memory; the limit is %u MiB",
             place.file, place.line, rules->budget.limits.memory_mib);
}

bool rules_try(lua_State *lua, int arguments, int results, int handler) {
    orr_rules *rules = rules_of(lua);
    uint32_t keys = rules->keys.count;
    int status = lua_pcall(lua, arguments, results, handler);
    rules->keys.count = keys;
    if (status == LUA_ERRMEM) fail_for_memory(rules);
    if (rules->fault.status != ORR_OK) lua_error(lua);
    return status == LUA_OK;
}

bool rules_run(orr_rules *rules, lua_CFunction job, int budgets) {
    lua_State *lua = rules->lua;
    rules_budget *budget = &rules->budget;
    budget->steps_left = budget->steps_at_clock = budget->steps_given =
        (int64_t)budget->limits.steps * budgets;
    budget->wall_start_ns = budget->cpu_start_ns = budget->steps_granted = 0;
    budget->refused = false;
    set_period(lua, budget);
    lua_pushcfunction(lua, rules_locate_error);
    lua_pushcfunction(lua, job);
    int status = lua_pcall(lua, 0, 0, 1);
    if (status == LUA_ERRMEM) fail_for_memory(rules);
    if (status != LUA_OK && rules->fault.status == ORR_OK) rules_set_fault(rules, lua_tostring(lua, -1));
    lua_settop(lua, 0);
    return status == LUA_OK;
}
