// Writing JSON: one line, with no spaces.
#include "formats/json.h"

#include "base/memory.h"
#include "formats/decimal.h"
#include "schema/text.h"

#include <stdio.h>

static void put_text(orr_buffer *out, const char *text) {
    orr_buffer_append(out, text, strlen(text));
}

static void put_hex(orr_buffer *out, const char *prefix, uint8_t byte) {
    char text[8];
    snprintf(text, sizeof text, "%s%02x", prefix, byte);
    put_text(out, text);
}

static void put_string(orr_buffer *out, const char *text, size_t size) {
    put_text(out, "\"");
    for (size_t at = 0, step = 0; at < size; at += ORR_MAX(step, 1)) {
        step = orr_utf8_step(text + at, size - at);
        if (text[at] == '"' || text[at] == '\\') put_text(out, "\\");
        if (step == 0)
            put_text(out, "\\ufffd"); // a path need not be UTF-8
        else if (orr_is_control(text + at, step))
            put_hex(out, "\\u00", (uint8_t)text[at + step - 1]);
        else
            orr_buffer_append(out, text + at, step);
    }
    put_text(out, "\"");
}

static void put(orr_buffer *out, const orr_open_value *parent, const orr_value *value) {
    if (parent && parent->count) put_text(out, parent->type == ORR_MAP && parent->count % 2 ? ":" : ",");
    char digits[ORR_DECIMAL_BYTES];
    switch (value->type) {
    case ORR_NULL: put_text(out, "null"); break;
    case ORR_BOOL: put_text(out, value->boolean ? "true" : "false"); break;
    case ORR_NUMBER: orr_buffer_append(out, digits, orr_write_decimal(digits, value->number)); break;
    case ORR_STRING: put_string(out, value->text, value->count); break;
    case ORR_LIST: put_text(out, "["); break;
    case ORR_MAP: put_text(out, "{"); break;
    case ORR_BYTES:
        put_text(out, "\"");
        for (size_t i = 0; i < value->count; i++) put_hex(out, "", value->data[i]);
        put_text(out, "\"");
        break;
    }
}

static void put_end(orr_buffer *out, const orr_open_value *closed) {
    put_text(out, closed->type == ORR_MAP ? "}" : "]");
}

const orr_encoding orr_json = {put, put_end};
