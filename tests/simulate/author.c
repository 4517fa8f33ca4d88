// Expanding patterns. Every draw is made in the order of the text, so a seed means the same to any compiler.
#include "author.h"

#include <stdio.h>

static void put_number(author *self, double number) {
    char digits[32];
    orr_buffer_append(&self->text, digits, (size_t)snprintf(digits, sizeof digits, "%.9g", number));
}

// The first of `marks` that is not inside a further pair of brackets.
static const char *find_mark(const char *at, const char *marks) {
    for (int depth = 0; depth || !strchr(marks, *at); at++) depth += (*at == '(') - (*at == ')');
    return at;
}

static const char *compose_number(author *self, const char *at) {
    char *end;
    double low = strtod(at, &end);
    bool extreme = *end == '^';
    double high = strtod(end + 1, &end);
    uint32_t way = extreme ? roll(&self->rng, 4) : 0;
    put_number(self, !extreme   ? uniform(&self->rng, low, high)
                     : way == 0 ? low
                     : way == 1 ? high
                                : exp(uniform(&self->rng, log(low), log(high))));
    return end + 1;
}

static const char *compose_group(author *self, const char *at) {
    const char *close = find_mark(at, ")"), *wild = find_mark(at, "~)");
    char *end;
    uint32_t times = 1, number = (uint32_t)strtoul(at, &end, 10);
    if (*end == '%') {
        times = roll(&self->rng, 100) < number;
        at = end + 2;
    } else if (end[0] == '.' && end[1] == '.') {
        times = number + roll(&self->rng, (uint32_t)strtoul(end + 2, &end, 10) - number + 1);
        at = end + 1;
    }
    if (wild != close && roll(&self->rng, 100) < self->wildness) at = wild + 1;
    uint32_t choices = 1;
    for (const char *bar = at; *(bar = find_mark(bar, "|~)")) == '|'; bar++) choices++;
    while (times--) {
        const char *choice = at;
        for (uint32_t skip = roll(&self->rng, choices); skip; skip--) choice = find_mark(choice, "|") + 1;
        compose(self, choice);
    }
    return close + 1;
}

static bool plays(const orr_body_state *body, const char *role) {
    return strcmp(role, "an_agent") == 0 ? body->agent.move != ORR_NO_AGENT
           : strcmp(role, "a_car") == 0  ? body->agent.move == ORR_CAR
           : strcmp(role, "a_rig") == 0  ? body->bone_count != 0
                                         : true;
}

// The name or id of a body that suits the role, if there is one; now and then, an id that may be stale.
static void compose_reference(author *self, const char *role) {
    orr_body_state body, chosen = {.id = 1 + roll(&self->rng, self->scene_bodies)};
    uint32_t found = 0;
    if (self->world && roll(&self->rng, 20))
        for (size_t at = 0; orr_world_next(self->world, &at, &body);)
            if (body.id > 1 && plays(&body, role) && !roll(&self->rng, ++found)) chosen = body;
    if (!chosen.name || roll(&self->rng, 2)) {
        put_number(self, (double)chosen.id);
        return;
    }
    compose(self, "'"), compose(self, chosen.name), compose(self, "'");
}

static void compose_word(author *self, const char *word) {
    const rule *found = grammar;
    while (found->name && strcmp(found->name, word) != 0) found++;
    if (found->name)
        compose(self, found->pattern);
    else if (strcmp(word, "body") == 0)
        compose(self, self->cast);
    else if (strcmp(word, "across") == 0)
        put_number(self, self->corner + uniform(&self->rng, 0, self->side));
    else if (strcmp(word, "corner") == 0)
        put_number(self, self->corner);
    else if (strcmp(word, "serial") == 0)
        put_number(self, ++self->names);
    else
        require(word[0] == 'a', word), compose_reference(self, word);
}

void compose(author *self, const char *pattern) {
    for (const char *at = pattern; !strchr("|~)", *at);) {
        char letter = *at++, word[32] = {0};
        if (letter == '(') {
            at = compose_group(self, at);
        } else if (letter == '<') {
            at = compose_number(self, at);
        } else if (letter == '$') {
            size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz_");
            compose_word(self, memcpy(word, at, length));
            at += length;
        } else {
            orr_buffer_append(&self->text, letter == '\'' ? "\"" : &letter, 1);
        }
    }
}
