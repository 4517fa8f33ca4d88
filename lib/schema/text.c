// Text from outside: checking it, showing it safely in a message, and guessing what a slip meant.
#include "schema/text.h"

#include "base/memory.h"

#include <stdio.h>

size_t orr_utf8_step(const char *text, size_t size) {
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] < 0x80) return 1;
    size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || length > size) return 0;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0U) != 0x80) return 0;
        code = code << 6U | (bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least_code[length] || code > 0x10ffff || surrogate ? 0 : length;
}

size_t orr_utf8_span(const char *text, size_t size) {
    size_t at = 0;
    while (at < size && text[at]) {
        size_t step = orr_utf8_step(text + at, size - at);
        if (!step) break;
        at += step;
    }
    return at;
}

bool orr_is_control(const char *character, size_t bytes) {
    const uint8_t *code = (const uint8_t *)character;
    return bytes == 1 ? code[0] < 0x20 || code[0] == 0x7f : bytes == 2 && code[0] == 0xc2 && code[1] < 0xa0;
}

// The code of a character that takes no room, or looks like a plain space, or joins the letter before it.
// Two names that differ only by one look the same. Any other gives 0.
static uint32_t unseen_code(const char *character, size_t bytes) {
    if (bytes != 2 && bytes != 3) return 0;
    uint32_t code = (uint8_t)character[0] & (0x7fU >> bytes);
    for (size_t i = 1; i < bytes; i++) code = code << 6U | ((uint8_t)character[i] & 0x3fU);
    bool unseen = code == 0xa0 || code == 0xad || (code >= 0x300 && code < 0x370) ||
                  (code >= 0x2000 && code < 0x2010) || (code >= 0x2028 && code < 0x2030) || code == 0xfeff;
    return unseen ? code : 0;
}

static void escape(char *out, size_t capacity, const char *text, bool reveal) {
    size_t used = 0, left = strlen(text), longest_piece = reveal ? strlen("\\u0000") : strlen("\\x00");
    while (left > 0 && used + longest_piece + sizeof "..." <= capacity) {
        size_t step = orr_utf8_step(text, left);
        if (reveal && unseen_code(text, step)) {
            used += (size_t)snprintf(out + used, capacity - used, "\\u%04x", unseen_code(text, step));
        } else if (step && !orr_is_control(text, step)) {
            memcpy(out + used, text, step);
            used += step;
        } else {
            step = 1;
            used += (size_t)snprintf(out + used, capacity - used, "\\x%02x", (uint8_t)*text);
        }
        text += step;
        left -= step;
    }
    snprintf(out + used, capacity - used, "%s", left > 0 ? "..." : "");
}

void orr_escape(char *out, size_t capacity, const char *text) {
    escape(out, capacity, text, false);
}

orr_quoted orr_quote(const char *text) {
    orr_quoted quoted = {"\""};
    escape(quoted.text + 1, sizeof quoted.text - 2, text, true);
    quoted.text[strlen(quoted.text)] = '"';
    return quoted;
}

static int fold_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

// The Levenshtein distance between the starts of two words, whatever their case.
static size_t count_edits(const char *from, const char *to) {
    enum { LONGEST = 32 };
    size_t from_length = strnlen(from, LONGEST), to_length = strnlen(to, LONGEST), row[LONGEST + 1];
    for (size_t j = 0; j <= LONGEST; j++) row[j] = j;
    for (size_t i = 0; i < from_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < to_length; j++) {
            size_t replace = diagonal + (fold_case(from[i]) != fold_case(to[j]));
            size_t add_or_drop = ORR_MIN(row[j], row[j + 1]) + 1;
            diagonal = row[j + 1];
            row[j + 1] = ORR_MIN(replace, add_or_drop);
        }
    }
    return row[to_length];
}

void orr_guess_offer(orr_guess *guess, const char *known) {
    size_t length = strlen(guess->wrong);
    bool abbreviated = length >= 3 && strncmp(guess->wrong, known, length) == 0;
    size_t edits = abbreviated ? 1 : count_edits(guess->wrong, known);
    if (guess->nearest && edits >= guess->edits) return;
    guess->nearest = known;
    guess->edits = edits;
}

int orr_word_index(const char *const *words, const char *word) {
    for (int i = 0; words && words[i]; i++)
        if (strcmp(words[i], word) == 0) return i;
    return -1;
}
