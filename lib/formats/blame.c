// Saying where in a file a fault is, or something that its author should know of.
#include "base/error.h"
#include "formats/source.h"
#include "schema/text.h"

#include <stdarg.h>
#include <stdio.h>

static bool blame_place(const char *name, const char *place, orr_error *error) {
    enum { LONGEST_NAME = 240 };
    if (!error) return false;
    size_t length = strlen(name);
    bool cut = length > LONGEST_NAME;
    char shown[LONGEST_NAME + 16];
    orr_escape(shown, sizeof shown, cut ? name + length - LONGEST_NAME : name);
    orr_error cause = *error;
    return orr_fail(error, cause.status, "%s%s%s: %s", cut ? "..." : "", shown, place, cause.message);
}

bool orr_blame_file(const char *name, orr_error *error) {
    return blame_place(name, "", error);
}

bool orr_blame(const orr_source *source, size_t offset, orr_error *error) {
    size_t line = 1, column = 1;
    for (size_t at = 0; at < ORR_MIN(offset, source->bytes.size); at++) {
        uint8_t byte = source->bytes.data[at];
        line += byte == '\n';
        column = byte == '\n' ? 1 : column + ((byte & 0xc0U) != 0x80);
    }
    char place[48];
    snprintf(place, sizeof place, ":%zu:%zu", line, column);
    return blame_place(source->name, place, error);
}

void orr_note(const orr_source *source, const char *at, const char *format, ...) {
    if (!source->notes || source->notes->count == ORR_MAX_NOTES) return;
    orr_error *note = ORR_APPEND(source->notes);
    char words[2 * sizeof note->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    orr_fail(note, ORR_OK, "note: %s", words);
    if (at)
        orr_blame(source, (size_t)(at - orr_source_text(source)), note);
    else
        orr_blame_file(source->name, note);
}
