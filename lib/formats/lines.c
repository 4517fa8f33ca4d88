// Reading a decoded source line by line.
#include "formats/lines.h"

#include "formats/source.h"

#include <strings.h>

void orr_trim_line(orr_lines *line) {
    while (line->begin < line->end && strchr(ORR_BLANKS, *line->begin)) line->begin++;
    while (line->begin < line->end && strchr(ORR_BLANKS, line->end[-1])) line->end--;
}

bool orr_next_line(orr_lines *line) {
    do {
        line->begin = line->next;
        line->end = line->begin + strcspn(line->begin, "\n");
        line->next = line->end + (*line->end != '\0');
        orr_trim_line(line);
    } while (line->begin == line->end && *line->next);
    return line->begin < line->end;
}

const char *orr_word_end(const orr_lines *line) {
    const char *at = line->begin;
    while (at < line->end && !strchr(ORR_BLANKS, *at)) at++;
    return at;
}

void orr_skip_word(orr_lines *line) {
    line->begin = orr_word_end(line);
    orr_trim_line(line);
}

bool orr_take_word(orr_lines *line, const char *word) {
    size_t length = strlen(word);
    if (strncasecmp(line->begin, word, length) != 0 || orr_word_end(line) != line->begin + length)
        return false;
    orr_skip_word(line);
    return true;
}

orr_quoted orr_quote_span(const char *begin, const char *end) {
    char text[2 * sizeof(orr_quoted)] = "";
    memcpy(text, begin, ORR_MIN((size_t)(end - begin), sizeof text - 1));
    return orr_quote(text);
}

const char *orr_label_of_span(const char *begin, const char *end, orr_arena *arena) {
    char label[ORR_MAX_NAME_BYTES + 1];
    size_t size = (size_t)(end - begin), kept = ORR_MIN(size, sizeof label);
    orr_buffer text = {0};
    if (orr_utf8_span(begin, size) == size)
        orr_buffer_append(&text, begin, kept);
    else
        orr_append_windows_1252(&text, (orr_bytes){(const uint8_t *)begin, kept});
    orr_buffer_append(&text, "", 1);
    orr_escape(label, sizeof label, (const char *)text.data);
    orr_buffer_free(&text);
    return orr_arena_string(arena, label);
}
