// Making UTF-8 of a file, however it was saved.
#include "formats/source.h"

#include "base/error.h"
#include "formats/lines.h"

typedef struct wide_form {
    size_t unit_bytes;
    bool big_endian;
} wide_form;

static uint32_t unit_at(const uint8_t *data, wide_form form) {
    uint32_t unit = 0;
    for (size_t i = 0; i < form.unit_bytes; i++)
        unit = unit << 8U | data[form.big_endian ? i : form.unit_bytes - 1 - i];
    return unit;
}

// Every format here starts with an ASCII character, so the first unit tells the encoding even with no mark.
static const wide_form *detect_wide_form(orr_bytes bytes) {
    static const wide_form forms[] = {{4, false}, {4, true}, {2, false}, {2, true}};
    for (const wide_form *form = forms; form < forms + ORR_COUNT_OF(forms); form++) {
        uint32_t first = bytes.size >= form->unit_bytes ? unit_at(bytes.data, *form) : 0;
        if (first == 0xfeff || (first >= '\t' && first < 0x7f)) return form;
    }
    return NULL;
}

static void append_utf8(orr_buffer *out, uint32_t code) {
    static const uint8_t lead[] = {0, 0, 0xc0, 0xe0, 0xf0};
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    uint8_t *bytes = orr_buffer_extend(out, length);
    for (size_t i = length - 1; i > 0; i--, code >>= 6U) bytes[i] = (uint8_t)(0x80U | (code & 0x3fU));
    bytes[0] = (uint8_t)(lead[length] | code);
}

// Stops at the first broken character, and says whether it got to the end.
static bool narrow(orr_bytes wide, wide_form form, orr_buffer *out) {
    size_t at = 0, step = form.unit_bytes;
    for (; at + step <= wide.size; at += step) {
        uint32_t code = unit_at(wide.data + at, form);
        uint32_t next = at + 2 * step <= wide.size ? unit_at(wide.data + at + step, form) : 0;
        if (code >> 10U == 0xd800 >> 10U && next >> 10U == 0xdc00 >> 10U) {
            code = 0x10000 + ((code & 0x3ffU) << 10U) + (next & 0x3ffU);
            at += step;
        }
        if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) return false;
        append_utf8(out, code);
    }
    return at == wide.size;
}

static void drop_marks(orr_buffer *text) {
    enum { DOS_END_OF_FILE = 0x1a };
    size_t marks = 0;
    while (text->size - marks >= 3 && memcmp(text->data + marks, "\xef\xbb\xbf", 3) == 0) marks += 3;
    if (marks) memmove(text->data, text->data + marks, text->size -= marks);
    if (text->size && text->data[text->size - 1] == DOS_END_OF_FILE) text->size--;
}

bool orr_source_decode(orr_source *source, orr_error *error) {
    orr_buffer *text = &source->bytes;
    const wide_form *form = detect_wide_form(orr_buffer_bytes(text));
    bool whole = true;
    if (form) {
        orr_buffer wide = *text;
        *text = (orr_buffer){0};
        whole = narrow(orr_buffer_bytes(&wide), *form, text);
        orr_buffer_free(&wide);
    }
    drop_marks(text);
    *orr_buffer_extend(text, 1) = 0;
    text->size--;
    for (char *at = strchr(orr_source_text(source), '\r'); at; at = strchr(at + 1, '\r'))
        if (at[1] != '\n' && at[1] != '\r') *at = '\n';
    size_t length = strlen(orr_source_text(source));
    if (whole && length == text->size) return true;
    orr_fail(error, ORR_INVALID, "%s; expected a text file in UTF-8 or UTF-16",
             length < text->size ? "a zero byte" : "a broken character");
    return orr_blame(source, length, error);
}

// 0 for a byte that Windows-1252 does not have. It is Latin-1 but for these.
static uint32_t from_windows_1252(uint8_t byte) {
    static const uint16_t own[32] = {0x20ac, 0,      0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021,
                                     0x2c6,  0x2030, 0x160,  0x2039, 0x152,  0,      0x17d,  0,
                                     0,      0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014,
                                     0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0,      0x17e,  0x178};
    return byte >= 0x80 && byte < 0xa0 ? own[byte - 0x80] : byte;
}

void orr_append_windows_1252(orr_buffer *out, orr_bytes text) {
    for (size_t at = 0; at < text.size; at++) {
        uint32_t code = from_windows_1252(text.data[at]);
        append_utf8(out, code ? code : text.data[at]);
    }
}

// A short word in another code page looks no different, so the author is shown what was made of the first.
static void note_guess(const orr_source *source) {
    const char *text = orr_source_text(source), *at = text;
    while ((uint8_t)*at < 0x80) at++;
    while (at > text && !strchr("\"\n", at[-1])) at--;
    orr_note(source, at,
             "this file is not Unicode, and Windows-1252 gives %s; if that is wrong, save it as UTF-8",
             orr_quote_span(at, at + strcspn(at, "\"\r\n")).text);
}

bool orr_source_decode_ansi(orr_source *source, orr_error *error) {
    // Western words have a few accents among plain letters. Cyrillic, Greek and Asian ones are all high
    // bytes.
    enum { LONGEST_RUN = 3 };
    orr_buffer ansi = source->bytes;
    if (orr_utf8_span(orr_source_text(source), ansi.size) == ansi.size) return true;
    for (size_t at = 0, run = 0; at < ansi.size; at++) {
        run = ansi.data[at] < 0x80 ? 0 : run + 1;
        if (run <= LONGEST_RUN && from_windows_1252(ansi.data[at])) continue;
        orr_fail(error, ORR_INVALID,
                 "this text is in a code page that the file does not name; expected UTF-8, UTF-16 or "
                 "Windows-1252");
        return orr_blame(source, at, error);
    }
    source->bytes = (orr_buffer){0};
    orr_append_windows_1252(&source->bytes, (orr_bytes){ansi.data, ansi.size + 1});
    source->bytes.size--;
    orr_buffer_free(&ansi);
    note_guess(source);
    return true;
}
