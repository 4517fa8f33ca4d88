// A pattern is compiled to a list of items, each with its set of bytes, and matched by backtracking.
#include "rules/patterns.h"

#include "rules/host.h"

#include <ctype.h>

// Matching recurses once for each item that repeats.
enum { MAX_REPEATS = 200, STEPS_A_CLASS = 32 };

typedef enum item_type { DONE, BYTES, OPEN, CLOSE, AGAIN, BALANCED, FRONTIER, AT_END } item_type;

typedef struct pattern_item {
    item_type type;
    char repeat;      // bytes: one of * + - ?, or 0
    char open, close; // balanced
    uint8_t capture;  // open, close, again
    uint8_t set[32];  // bytes, frontier
} pattern_item;

typedef struct compiler {
    lua_State *lua;
    pattern *made;
    const char *at, *end;
    int repeats, depth;
    uint8_t open[MAX_CAPTURES];
} compiler;

static void include(pattern_item *item, unsigned byte) {
    item->set[byte / 8] |= (uint8_t)(1U << (byte % 8));
}

static bool includes(const pattern_item *item, char byte) {
    return item->set[(uint8_t)byte / 8] & (1U << ((uint8_t)byte % 8U));
}

static uint8_t take(compiler *self, const char *missing) {
    if (self->at == self->end) rules_raise(self->lua, "malformed pattern (missing %s)", missing);
    return (uint8_t)*self->at++;
}

static bool take_if(compiler *self, char wanted) {
    bool found = self->at < self->end && *self->at == wanted;
    self->at += found;
    return found;
}

// What follows a %. Only ASCII is in a class, whatever the locale.
static void include_class(const compiler *self, pattern_item *item, uint8_t letter) {
    static const char letters[] = "acdglpsuwx";
    static int (*const tests[])(int) = {isalpha, iscntrl, isdigit, isgraph, islower,
                                        ispunct, isspace, isupper, isalnum, isxdigit};
    const char *found = letter < 128 && isalpha(letter) ? strchr(letters, tolower(letter)) : NULL;
    if (!found) {
        include(item, letter);
        return;
    }
    rules_charge(self->lua, STEPS_A_CLASS);
    for (int byte = 0; byte < 256; byte++)
        if ((byte < 128 && tests[found - letters](byte)) != (isupper(letter) != 0))
            include(item, (unsigned)byte);
}

// What follows a [.
static void compile_set(compiler *self, pattern_item *item) {
    bool inverted = take_if(self, '^');
    do {
        unsigned first = take(self, "']'"), last = first;
        if (first == '%') {
            include_class(self, item, take(self, "']'"));
            continue;
        }
        if (self->end - self->at > 1 && self->at[1] != ']' && take_if(self, '-')) last = take(self, "']'");
        for (unsigned byte = first; byte <= last; byte++) include(item, byte);
    } while (!take_if(self, ']'));
    for (size_t i = 0; inverted && i < sizeof item->set; i++) item->set[i] ^= 0xffU;
}

static void compile_repeat(compiler *self, pattern_item *item) {
    item->type = BYTES;
    if (self->at == self->end || !*self->at || !strchr("*+-?", *self->at)) return;
    item->repeat = *self->at++;
    if (++self->repeats > MAX_REPEATS) rules_raise(self->lua, "pattern too complex");
}

static void compile_escape(compiler *self, pattern_item *item) {
    uint8_t letter = take(self, "what follows '%'");
    if (letter == 'b') {
        item->type = BALANCED;
        item->open = (char)take(self, "arguments to '%b'");
        item->close = (char)take(self, "arguments to '%b'");
    } else if (letter == 'f') {
        item->type = FRONTIER;
        if (!take_if(self, '[')) rules_raise(self->lua, "missing '[' after '%%f' in pattern");
        compile_set(self, item);
    } else if (isdigit(letter)) {
        *item = (pattern_item){AGAIN, .capture = (uint8_t)(letter - '1')};
        if (item->capture >= self->made->capture_count ||
            memchr(self->open, item->capture, (size_t)self->depth))
            rules_raise(self->lua, "invalid capture index %%%c in pattern", letter);
    } else {
        include_class(self, item, letter);
        compile_repeat(self, item);
    }
}

static void compile_item(compiler *self, pattern_item *item) {
    pattern *made = self->made;
    char first = *self->at++;
    if (first == '(') {
        if (made->capture_count == MAX_CAPTURES) rules_raise(self->lua, "too many captures");
        *item = (pattern_item){OPEN, .capture = (uint8_t)made->capture_count++};
        made->captures[item->capture].is_position = take_if(self, ')');
        if (!made->captures[item->capture].is_position) self->open[self->depth++] = item->capture;
    } else if (first == ')') {
        if (self->depth == 0) rules_raise(self->lua, "invalid pattern capture");
        *item = (pattern_item){CLOSE, .capture = self->open[--self->depth]};
    } else if (first == '$' && self->at == self->end) {
        item->type = AT_END;
    } else if (first == '%') {
        compile_escape(self, item);
    } else {
        if (first == '[')
            compile_set(self, item);
        else if (first == '.')
            memset(item->set, 0xff, sizeof item->set);
        else
            include(item, (uint8_t)first);
        compile_repeat(self, item);
    }
}

pattern *pattern_compile(lua_State *lua, const char *text, size_t length, bool may_anchor) {
    size_t size = sizeof(pattern) + (length + 1) * sizeof(pattern_item);
    rules_charge(lua, length);
    pattern *made = memset(lua_newuserdatauv(lua, size, 0), 0, size);
    pattern_item *item = (pattern_item *)(made + 1);
    compiler self = {lua, made, text, text + length};
    made->items = item;
    made->anchored = may_anchor && take_if(&self, '^');
    while (self.at < self.end) compile_item(&self, item++);
    if (self.depth > 0) rules_raise(lua, "unfinished capture");
    return made;
}

typedef struct matcher {
    lua_State *lua;
    pattern *found;
    const char *text;
    size_t length;
} matcher;

static const size_t NO_MATCH = SIZE_MAX;

static bool match_from(const matcher *self, const pattern_item *item, size_t at);

static bool fits(const matcher *self, const pattern_item *item, size_t at) {
    return at < self->length && includes(item, self->text[at]);
}

static bool match_repeated(const matcher *self, const pattern_item *item, size_t at) {
    if (item->repeat == '-') {
        for (; !match_from(self, item + 1, at); at++)
            if (!fits(self, item, at)) return false;
        return true;
    }
    size_t count = 0, most = item->repeat == '?' ? 1 : SIZE_MAX, least = item->repeat == '+';
    while (count < most && fits(self, item, at + count)) count++;
    rules_charge(self->lua, count / 4);
    for (size_t taken = count + 1; taken-- > least;)
        if (match_from(self, item + 1, at + taken)) return true;
    return false;
}

static size_t pass_balanced(const matcher *self, const pattern_item *item, size_t at) {
    if (at == self->length || self->text[at] != item->open) return NO_MATCH;
    size_t depth = 1, end = at + 1;
    for (; depth > 0 && end < self->length; end++)
        depth = self->text[end] == item->close ? depth - 1 : depth + (self->text[end] == item->open);
    rules_charge(self->lua, (end - at) / 4);
    return depth == 0 ? end : NO_MATCH;
}

static size_t pass_again(const matcher *self, const pattern_capture *capture, size_t at) {
    size_t size = capture->end - capture->begin;
    if (capture->is_position || size > self->length - at) return NO_MATCH;
    rules_charge(self->lua, size / BYTES_A_STEP);
    return memcmp(self->text + capture->begin, self->text + at, size) == 0 ? at + size : NO_MATCH;
}

// Where an item that does not repeat ends. A Lua string has a zero after it, as a frontier wants.
static size_t pass(const matcher *self, const pattern_item *item, size_t at) {
    pattern_capture *capture = &self->found->captures[item->capture];
    switch (item->type) {
    case OPEN: return capture->begin = at;
    case CLOSE: return capture->end = at;
    case AGAIN: return pass_again(self, capture, at);
    case BALANCED: return pass_balanced(self, item, at);
    case AT_END: return at == self->length ? at : NO_MATCH;
    case FRONTIER:
        return !includes(item, at ? self->text[at - 1] : '\0') && includes(item, self->text[at]) ? at
                                                                                                 : NO_MATCH;
    default: return fits(self, item, at) ? at + 1 : NO_MATCH;
    }
}

static bool match_from(const matcher *self, const pattern_item *item, size_t at) {
    for (; item->type != DONE; item++) {
        rules_charge(self->lua, 1);
        if (item->repeat) return match_repeated(self, item, at);
        at = pass(self, item, at);
        if (at == NO_MATCH) return false;
    }
    self->found->whole.end = at;
    return true;
}

bool pattern_search(lua_State *lua, pattern *self, const char *subject, size_t length, size_t from,
                    size_t not_ending_at) {
    matcher search = {lua, self, subject, length};
    for (size_t at = from; at <= length && (at == from || !self->anchored); at++) {
        self->whole.begin = at;
        if (match_from(&search, self->items, at) && self->whole.end != not_ending_at) return true;
    }
    return false;
}
