// What the parts of the Lua host share. To read it, start with turn.c.
//
// A Lua error is a longjmp, so all memory that a part needs while Lua runs belongs to the struct here.
#pragma once

#include "base/index.h"
#include "rules/nursery.h"
#include "rules/rules.h"
#include "schema/writer.h"

#include <lauxlib.h>
#include <lua.h>

// A hook for each type of event follows these.
typedef enum rules_hook {
    ON_START,
    ON_TICK,
    ON_JOIN,
    ON_LEAVE,
    ON_INPUT,
    ON_EVENT,
    ON_EVENT_TYPE
} rules_hook;
enum { HOOK_COUNT = ON_EVENT_TYPE + ORR_EVENT_TYPE_COUNT };

// Where the host keeps its own values in Lua's registry. Lua reserves the integer keys there, so each is used
// as a light userdata.
typedef enum rules_slot {
    SLOT_GLOBALS,   // what is really in the globals, once they are constant
    SLOT_CONSTANTS, // the script's tables and functions by number, and their numbers by them
    SLOT_LOCALS,    // for each top-level local: a function that has it, and its value
    SLOT_MODULES,
    SLOT_ASSIGNED, // a set of names
    SLOT_ENTRY,    // the function that was last called
    SLOT_WORLD,
    SLOT_VECTOR, // a metatable
    SLOT_PLAIN,  // the metatable of a table in the state
    // The ledger, which is saved with the state.
    SLOT_PLAYERS,     // name: its team, or false
    SLOT_SCORES,      // name: number
    SLOT_TIMERS,      // id: a timer
    SLOT_CONTROLLERS, // a car's name, or else the car: function
    SLOT_HOOKS,       // and one more for each hook
} rules_slot;

// The indices in a metatable of the host's. A script's own metatable is copied, and never set itself.
enum { META_ORIGINAL = 1, META_CONTENTS, META_FALLBACK, META_COPY };

typedef struct rules_place {
    char file[LUA_IDSIZE];
    int line;
} rules_place;

typedef struct rules_budget {
    orr_rules_limits limits;
    int64_t steps_left, steps_given, steps_granted, steps_at_clock;
    size_t bytes, largest_block;
    int period; // instructions between two looks at the budget
    bool alarmed, long_string;
    bool refused; // an allocation, in this run
    int64_t wall_start_ns, cpu_start_ns;
} rules_budget;

// A table's key, in a form that sorts.
typedef struct rules_key {
    int type;
    bool is_integer;
    size_t length;
    union {
        lua_Integer integer; // also a boolean, or a body's id
        lua_Number number;
        const char *text;
    };
} rules_key;

typedef struct rules_message {
    rules_hook hook; // join, leave or input
    const char *player, *team;
    orr_bytes data;
    double seen;
} rules_message;

// The numbers that are saved with the state.
typedef struct rules_counters {
    uint64_t started, draws, timers, next_due;
} rules_counters;

struct orr_rules {
    lua_State *lua;
    orr_world *world;
    const orr_rules_def *loading; // while the top level runs
    uint64_t hash;
    uint32_t hooks;     // a bit for each that the script has
    orr_indices locals; // each top-level local's index among its function's upvalues
    rules_budget budget;
    rules_counters counters;

    ORR_ARRAY(rules_message) inbox;
    orr_arena inbox_arena;

    // Of this turn.
    ORR_ARRAY(orr_command) commands;
    ORR_ARRAY(rules_place) places; // of each command
    orr_arena arena;               // owns what the commands point to
    orr_command ending;
    bool gave, ends, scored, called;
    orr_body_state body; // the one that was last read

    orr_buffer saved; // the script's part of the state
    orr_buffer state; // that part, and then the last tick's events
    size_t events_at;
    orr_buffer ledger; // as it was last saved, or empty if it may have changed since
    bool has_controllers;

    orr_buffer notes; // each with its terminator
    size_t notes_taken;
    ORR_ARRAY(rules_place) warned;

    // Scratch.
    ORR_ARRAY(rules_key) keys; // a stack
    ORR_ARRAY(const void *) tables;
    orr_index table_index;
    ORR_ARRAY(orr_id) ids;
    orr_arena scratch;
    orr_buffer answer;

    rules_place script; // its first line
    orr_error fault;
    nursery nursery;
};

static inline orr_rules *rules_of(lua_State *lua) {
    return *(orr_rules **)lua_getextraspace(lua);
}

static inline void *rules_as_pointer(uintptr_t number) {
    return (void *)number; // NOLINT(performance-no-int-to-ptr)
}

static inline int rules_push_slot(lua_State *lua, int slot) {
    return lua_rawgetp(lua, LUA_REGISTRYINDEX, rules_as_pointer((uintptr_t)slot));
}

static inline void rules_pop_to_slot(lua_State *lua, int slot) {
    lua_rawsetp(lua, LUA_REGISTRYINDEX, rules_as_pointer((uintptr_t)slot));
}

static inline void rules_push_ledger_to_change(lua_State *lua, int slot) {
    rules_of(lua)->ledger.size = 0;
    rules_push_slot(lua, slot);
}

// A body is a light userdata that holds its id, so it costs nothing and compares by value. Id 0 is `null`.
static inline void rules_push_body(lua_State *lua, orr_id id) {
    lua_pushlightuserdata(lua, rules_as_pointer(id));
}

static inline orr_id rules_to_body(lua_State *lua, int index) {
    return lua_islightuserdata(lua, index) ? (uintptr_t)lua_touserdata(lua, index) : 0;
}

// budget.c
enum { BYTES_A_STEP = 16, MAX_STRING_BYTES = 1 << 20 };
void rules_open_lua(orr_rules *rules, orr_rules_limits limits);
// Runs `job` with this many ticks' steps. If it raises an error, that becomes the rules' fault.
bool rules_run(orr_rules *rules, lua_CFunction job, int budgets);
// Counts the library's work, and stops the script if it is past a limit.
void rules_charge(lua_State *lua, uint64_t steps);
// Adds to this turn's steps and time, or takes from them.
void rules_grant(orr_rules *rules, int64_t steps);
// lua_pcall, but a passed limit goes on up.
bool rules_try(lua_State *lua, int arguments, int results, int handler);

// faults.c
// The first line of the function that was last called, or else of the script.
rules_place rules_entry(lua_State *lua);
// The line that is running, or else that one.
rules_place rules_here(lua_State *lua);
// A message handler: makes text of any error, starting with a file and a line.
int rules_locate_error(lua_State *lua);
void rules_set_fault(orr_rules *rules, const char *message);
// Raises an error that no pcall catches.
_Noreturn void rules_stop(lua_State *lua, orr_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void rules_raise(lua_State *lua, const char *format, ...) __attribute__((format(printf, 2, 3)));
void rules_note(orr_rules *rules, const char *text);
// Notes it unless that line has had a warning.
void rules_warn(orr_rules *rules, rules_place place, const char *text);

// order.c
// Puts the table's keys in order on top of `keys`, and gives where they start. The caller takes them off.
uint32_t rules_sort_keys(lua_State *lua, int table);
rules_key rules_key_at(lua_State *lua, int index);
void rules_push_key(lua_State *lua, const rules_key *key);
// Pushes a list of the table's keys in order, and gives its length.
lua_Integer rules_list_keys(lua_State *lua, int table);
int rules_pairs(lua_State *lua);
int rules_next(lua_State *lua);

// metatables.c
void rules_open_metatables(lua_State *lua);
// Pushes the table that really holds this one's entries, and gives whether it is a constant.
bool rules_push_contents(lua_State *lua, int table);
// Pops a script's metatable, and gives the table its metamethods.
void rules_set_metatable(lua_State *lua, int table);
// Pushes the one that the script set, or nil.
int rules_push_metatable(lua_State *lua, int table);

// assignments.c. The text has a terminator, and no other zero.
void rules_note_assignments(lua_State *lua, const char *text);
bool rules_may_assign(lua_State *lua, const char *name);

// constants.c
// Makes a constant of all that the script can reach but `state`. `library` is a set of the host's tables.
void rules_freeze(lua_State *lua, int library);
void rules_check_locals(lua_State *lua);

// state.c. Both are jobs: one writes `saved`, and the other reads the start of `state`.
int rules_save(lua_State *lua);
int rules_load(lua_State *lua);

// values.c
// Adds a Lua value to a tree, or a table's entries to the map that is open.
void rules_build(lua_State *lua, int index, orr_builder *builder);
void rules_build_entries(lua_State *lua, int table, orr_builder *builder);
void rules_build_value(lua_State *lua, orr_value value, orr_builder *builder);
void rules_build_text(lua_State *lua, const char *text, orr_builder *builder);
// Raises the error that reading the finished tree gave.
_Noreturn void rules_refuse_built(lua_State *lua, const orr_builder *builder);
void rules_push_value(lua_State *lua, const orr_value *value);
// The same for the engine's own maps, in which ids become bodies and points become vectors.
void rules_push_report(lua_State *lua, const orr_value *value);
// Reads one packed value and advances `in`. It holds until the next call.
const orr_value *rules_unpack(lua_State *lua, orr_bytes *in);
// No bytes give an empty table.
void rules_push_packed(lua_State *lua, orr_bytes packed);

// vectors.c
void rules_open_vectors(lua_State *lua);
void rules_push_vector(lua_State *lua, double x, double y, double z);
void rules_push_numbers(lua_State *lua, const double *numbers, int count);
// Or NULL. A script can reach no other userdata.
static inline const double *rules_to_vector(lua_State *lua, int index) {
    return lua_type(lua, index) == LUA_TUSERDATA ? lua_touserdata(lua, index) : NULL;
}

// Lua's own library, made safe: library.c, lists.c, strings.c and numbers.c.
// Pushes a table that is both a list and a set of the library's tables.
void rules_open_library(lua_State *lua);
// Each fills the table on top.
void rules_open_lists(lua_State *lua);
void rules_open_strings(lua_State *lua);
void rules_open_numbers(lua_State *lua);
// Sets these members of one of Lua's modules in the table on top, each counting its work. Either list may be
// NULL.
void rules_adopt(lua_State *lua, lua_CFunction open_module, const char *const *names,
                 const luaL_Reg *wrappers);
// From within a wrapper, calls the function that it wraps.
int rules_call_original(lua_State *lua);
// Pushes any value as text, with no address in it.
const char *rules_push_text(lua_State *lua, int index, size_t *length);
// Runs a file, and leaves what it returns.
void rules_run_file(lua_State *lua, const char *name);

// Each adds its functions to the table `world`, which is on top: reading.c, commands.c and ledger.c.
void rules_open_reading(lua_State *lua);
void rules_open_commands(lua_State *lua);
void rules_open_ledger(lua_State *lua);
// The rules, unless the script is still loading.
orr_rules *rules_in_hook(lua_State *lua);
// What a body, an id or a name stands for, or NULL. It holds until the next call.
const orr_body_state *rules_find_body(lua_State *lua, int index);
void rules_add_command(lua_State *lua, const orr_command *command, rules_place place);
int rules_set_props(lua_State *lua);
void rules_publish_scores(lua_State *lua);
void rules_run_timers(lua_State *lua);
void rules_run_controllers(lua_State *lua);

// turn.c
void rules_find_hooks(lua_State *lua);
// Calls a function of the script's, and checks that it has left nothing behind.
void rules_call(lua_State *lua, int arguments, int results);
// A job: all the hooks of one tick.
int rules_take_turn(lua_State *lua);
// Appends those of the last tick's events that the script has a hook for.
void rules_pack_events(const orr_rules *rules, orr_buffer *out);
