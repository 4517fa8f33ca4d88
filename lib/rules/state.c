// The script's state and the host's ledger as bytes, and back.
//
// The bytes are a version, the counters, and a value for `state` and for each slot of the ledger. Unlike the
// packed form they keep all that a script can tell apart: integers from floats, keys of any type, and one
// table in two places from two equal tables.
#include "base/hash.h"
#include "rules/host.h"

#include <math.h>

enum { VERSION = 1, MAX_BYTES = 1 << 20, MAX_DEPTH = 100, LONGEST_VARINT = 10 };

// Recordings hold these numbers, so they never change.
enum tag {
    TAG_NIL,
    TAG_FALSE,
    TAG_TRUE,
    TAG_INTEGER,  // zigzag
    TAG_FLOAT,    // 8 bytes
    TAG_STRING,   // its length, and its bytes
    TAG_BODY,     // its id
    TAG_VECTOR,   // 24 bytes
    TAG_CONSTANT, // its number
    TAG_AGAIN,    // a table that came earlier, by its order
    TAG_TABLE,    // its metatable; then keys and values, up to a nil key
};

typedef struct saver {
    lua_State *lua;
    orr_rules *rules;
    const char *root;
    uint32_t deepest_table;
    uint32_t depth, path[MAX_DEPTH]; // of the keys that lead to this value
} saver;

static _Noreturn void refuse_value(const saver *self, const char *fault) {
    char path[160];
    size_t length = (size_t)snprintf(path, sizeof path, "%s", self->root);
    for (uint32_t i = 0; i < self->depth && length < sizeof path; i++) {
        const rules_key *key = &self->rules->keys.items[self->path[i]];
        rules_push_key(self->lua, key);
        const char *text = rules_push_text(self->lua, -1, NULL);
        length += (size_t)snprintf(path + length, sizeof path - length,
                                   key->type == LUA_TSTRING ? ".%s" : "[%s]", text);
        lua_pop(self->lua, 2);
    }
    rules_raise(self->lua, "`%s` %s", path, fault);
}

static void put_varint(orr_buffer *out, uint64_t value) {
    uint8_t *at = orr_buffer_extend(out, LONGEST_VARINT);
    for (; value >= 0x80; value >>= 7U) *at++ = (uint8_t)(value | 0x80U);
    *at++ = (uint8_t)value;
    out->size = (size_t)(at - out->data);
}

static void put(const saver *self, enum tag tag, uint64_t number) {
    put_varint(&self->rules->saved, tag);
    put_varint(&self->rules->saved, number);
}

static void put_floats(const saver *self, enum tag tag, const double *numbers, size_t count) {
    // The bits of a NaN differ between CPUs.
    for (size_t i = 0; i < count; i++)
        if (isnan(numbers[i])) refuse_value(self, "is not a number, which cannot be kept");
    put_varint(&self->rules->saved, tag);
    orr_buffer_append(&self->rules->saved, numbers, count * sizeof *numbers);
}

static void put_scalar(const saver *self, rules_key scalar) {
    orr_buffer *out = &self->rules->saved;
    uint64_t bits = (uint64_t)scalar.integer;
    if (scalar.type == LUA_TSTRING) {
        put(self, TAG_STRING, scalar.length);
        orr_buffer_append(out, scalar.text, scalar.length);
    } else if (scalar.type == LUA_TBOOLEAN)
        put_varint(out, bits ? TAG_TRUE : TAG_FALSE);
    else if (scalar.type == LUA_TLIGHTUSERDATA)
        put(self, TAG_BODY, bits);
    else if (scalar.is_integer)
        put(self, TAG_INTEGER, scalar.integer < 0 ? ~(bits << 1U) : bits << 1U);
    else
        put_floats(self, TAG_FLOAT, &scalar.number, 1);
}

static void put_constant(const saver *self, int index, const char *otherwise) {
    lua_State *lua = self->lua;
    lua_pushvalue(lua, index);
    rules_push_slot(lua, SLOT_CONSTANTS);
    lua_insert(lua, -2);
    if (lua_rawget(lua, -2) != LUA_TNUMBER) refuse_value(self, otherwise);
    put(self, TAG_CONSTANT, (uint64_t)lua_tointeger(lua, -1));
    lua_pop(lua, 2);
}

// Gives the table's number if it came earlier, or else 0.
static uint32_t meet_table(orr_rules *rules, const void *table) {
    uint32_t hash = (uint32_t)orr_mix((uintptr_t)table), probes = 0;
    for (uint32_t number; (number = orr_index_next(&rules->table_index, hash, &probes));)
        if (rules->tables.items[number - 1] == table) return number;
    *ORR_APPEND(&rules->tables) = table;
    orr_index_add(&rules->table_index, hash, rules->tables.count);
    return 0;
}

static void put_value(saver *self);

static void put_entries(saver *self, int table) {
    lua_State *lua = self->lua;
    orr_rules *rules = self->rules;
    if (self->depth == MAX_DEPTH) refuse_value(self, "is nested too deeply; the limit is 100 tables");
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    uint32_t first = rules_sort_keys(lua, table), end = rules->keys.count;
    for (uint32_t i = first; i < end; i++) {
        self->path[self->depth++] = i;
        put_scalar(self, rules->keys.items[i]);
        rules_push_key(lua, &rules->keys.items[i]);
        lua_rawget(lua, table);
        put_value(self);
        self->depth--;
    }
    rules->keys.count = first;
    put_varint(&rules->saved, TAG_NIL);
}

static void put_table(saver *self, int table) {
    lua_State *lua = self->lua;
    if (rules_push_contents(lua, table)) {
        put_constant(self, table, "is a table of the library's, which cannot be kept");
        return;
    }
    self->deepest_table = ORR_MAX(self->deepest_table, self->depth);
    uint32_t earlier = meet_table(self->rules, lua_topointer(lua, table));
    if (earlier) {
        put(self, TAG_AGAIN, earlier);
        return;
    }
    put_varint(&self->rules->saved, TAG_TABLE);
    if (rules_push_metatable(lua, table) == LUA_TNIL) {
        put_varint(&self->rules->saved, TAG_NIL);
        rules_push_slot(lua, SLOT_PLAIN);
        lua_setmetatable(lua, table);
    } else {
        put_constant(
            self, -1,
            "has a metatable that cannot be kept; expected one that a variable of the top level holds");
    }
    put_entries(self, table);
}

// Pops it.
static void put_value(saver *self) {
    lua_State *lua = self->lua;
    int value = lua_gettop(lua);
    switch (lua_type(lua, value)) {
    case LUA_TNIL: put_varint(&self->rules->saved, TAG_NIL); break;
    case LUA_TTABLE: put_table(self, value); break;
    case LUA_TUSERDATA: put_floats(self, TAG_VECTOR, rules_to_vector(lua, value), 3); break;
    case LUA_TFUNCTION:
        put_constant(
            self, value,
            "is a function that cannot be kept; expected one that a variable of the top level holds");
        break;
    default: put_scalar(self, rules_key_at(lua, value));
    }
    if (self->rules->saved.size > MAX_BYTES)
        rules_stop(lua, ORR_LIMIT, "the state is too large; the limit is %d bytes once saved", MAX_BYTES);
    lua_settop(lua, value - 1);
}

// Its bytes serve until it changes, unless a timer has a table, which the script may change or share.
static void put_ledger(saver *self) {
    static const char *const names[] = {"players", "scores", "timers", "controllers"};
    orr_rules *rules = self->rules;
    size_t start = rules->saved.size;
    orr_buffer_append(&rules->saved, rules->ledger.data, rules->ledger.size);
    if (rules->ledger.size) return;
    self->deepest_table = 0;
    for (int slot = SLOT_PLAYERS; slot < SLOT_HOOKS; slot++) {
        self->root = names[slot - SLOT_PLAYERS];
        rules_push_slot(self->lua, slot);
        put_value(self);
    }
    if (self->deepest_table <= 1)
        orr_buffer_append(&rules->ledger, rules->saved.data + start, rules->saved.size - start);
}

int rules_save(lua_State *lua) {
    orr_rules *rules = rules_of(lua);
    for (uint32_t i = 0; i < rules->tables.count; i++)
        orr_index_remove(&rules->table_index, (uint32_t)orr_mix((uintptr_t)rules->tables.items[i]), i + 1);
    rules->tables.count = 0;
    rules->saved.size = 0;
    put_varint(&rules->saved, VERSION);
    orr_buffer_append(&rules->saved, &rules->counters, sizeof rules->counters);
    saver self = {lua, rules, "state"};
    rules_push_slot(lua, SLOT_GLOBALS);
    lua_getfield(lua, -1, "state");
    put_value(&self);
    put_ledger(&self);
    lua_pop(lua, 1);
    return 0;
}

typedef struct loader {
    lua_State *lua;
    orr_bytes in;
    int tables, constants; // places on the stack
    lua_Integer table_count;
} loader;

static void expect(const loader *self, bool good) {
    if (!good) rules_raise(self->lua, "the script's saved state is damaged, or is another script's");
}

static const uint8_t *take_bytes(loader *self, uint64_t size) {
    expect(self, size <= self->in.size);
    self->in.data += size;
    self->in.size -= size;
    return self->in.data - size;
}

static uint64_t take_number(loader *self) {
    uint64_t number = 0;
    for (unsigned i = 0;; i++) {
        expect(self, i < LONGEST_VARINT);
        uint8_t byte = *take_bytes(self, 1);
        number |= (uint64_t)(byte & 0x7fU) << (7 * i);
        if (byte < 0x80) return number;
    }
}

static int take_value(loader *self, int depth);

static void take_table(loader *self, int depth) {
    lua_State *lua = self->lua;
    expect(self, depth < MAX_DEPTH);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    lua_newtable(lua);
    int table = lua_gettop(lua);
    lua_pushvalue(lua, table);
    lua_rawseti(lua, self->tables, ++self->table_count);
    int meta = take_value(self, MAX_DEPTH);
    expect(self, meta == LUA_TNIL || meta == LUA_TTABLE);
    if (meta == LUA_TTABLE) {
        rules_set_metatable(lua, table);
    } else {
        rules_push_slot(lua, SLOT_PLAIN);
        lua_setmetatable(lua, table);
    }
    while (take_value(self, MAX_DEPTH) != LUA_TNIL) {
        take_value(self, depth + 1);
        lua_rawset(lua, table);
    }
    lua_settop(lua, table);
}

// Pushes it, and gives its type.
static int take_value(loader *self, int depth) {
    lua_State *lua = self->lua;
    rules_charge(lua, 1);
    uint64_t tag = take_number(self);
    bool numbered =
        tag == TAG_INTEGER || tag == TAG_STRING || tag == TAG_BODY || tag == TAG_CONSTANT || tag == TAG_AGAIN;
    uint64_t number = numbered ? take_number(self) : 0;
    double floats[3];
    switch (tag) {
    case TAG_NIL: lua_pushnil(lua); break;
    case TAG_FALSE:
    case TAG_TRUE: lua_pushboolean(lua, tag == TAG_TRUE); break;
    case TAG_INTEGER:
        lua_pushinteger(lua, (lua_Integer)(number & 1U ? ~(number >> 1U) : number >> 1U));
        break;
    case TAG_BODY: rules_push_body(lua, number); break;
    case TAG_TABLE: take_table(self, depth); break;
    case TAG_FLOAT:
        memcpy(floats, take_bytes(self, sizeof *floats), sizeof *floats);
        lua_pushnumber(lua, floats[0]);
        break;
    case TAG_VECTOR:
        memcpy(floats, take_bytes(self, sizeof floats), sizeof floats);
        rules_push_vector(lua, floats[0], floats[1], floats[2]);
        break;
    case TAG_STRING: lua_pushlstring(lua, (const char *)take_bytes(self, number), number); break;
    case TAG_CONSTANT:
    case TAG_AGAIN:
        expect(self, lua_rawgeti(lua, tag == TAG_AGAIN ? self->tables : self->constants,
                                 (lua_Integer)number) != LUA_TNIL);
        break;
    default: expect(self, false);
    }
    return lua_type(lua, -1);
}

int rules_load(lua_State *lua) {
    orr_rules *rules = rules_of(lua);
    lua_newtable(lua);
    rules_push_slot(lua, SLOT_CONSTANTS);
    loader self = {lua, orr_buffer_bytes(&rules->state), lua_gettop(lua) - 1, lua_gettop(lua)};
    if (take_number(&self) > VERSION)
        rules_stop(lua, ORR_UNSUPPORTED, "the script's state was saved by a later release than %s",
                   ORR_RELEASE);
    memcpy(&rules->counters, take_bytes(&self, sizeof rules->counters), sizeof rules->counters);
    rules_push_slot(lua, SLOT_GLOBALS);
    take_value(&self, 0);
    lua_setfield(lua, -2, "state");
    for (int slot = SLOT_PLAYERS; slot < SLOT_HOOKS; slot++) {
        // The ledger is made of plain tables of its own.
        expect(&self, self.in.size > 1 && self.in.data[0] == TAG_TABLE && self.in.data[1] == TAG_NIL);
        take_value(&self, 0);
        rules_pop_to_slot(lua, slot);
    }
    rules->events_at = rules->state.size - self.in.size;
    rules->has_controllers = true;
    rules->saved.size = rules->ledger.size = 0;
    orr_buffer_append(&rules->saved, rules->state.data, rules->events_at);
    return 0;
}
