// Rows of CSV.
#include "server/replay/sheet.h"

#include "base/memory.h"
#include "formats/decimal.h"
#include "formats/json.h"

static void put(orr_buffer *out, char character) {
    orr_buffer_append(out, &character, 1);
}

void sheet_number(orr_buffer *out, double number) {
    char digits[ORR_DECIMAL_BYTES];
    orr_buffer_append(out, digits, orr_write_decimal(digits, number));
    put(out, ',');
}

// Spreadsheets pass over spaces and quotes first, and some take the full-width signs too.
static bool starts_formula(const char *text) {
    static const char *const signs[] = {"=",  "+",      "-",      "@",      "\t",    "\r",
                                        "\n", "\uff1d", "\uff0b", "\uff0d", "\uff20"};
    text += strspn(text, " \"");
    for (size_t i = 0; i < ORR_COUNT_OF(signs); i++)
        if (strncmp(text, signs[i], strlen(signs[i])) == 0) return true;
    return false;
}

// An apostrophe makes text of a formula. Where lists are set apart by semicolons or tabs, a spreadsheet
// starts a cell after those too.
void sheet_text(orr_buffer *out, const char *text) {
    if (text) put(out, '"');
    for (const char *at = text; at && *at; at++) {
        if ((at == text || strchr(";\t\r\n", at[-1])) && starts_formula(at)) put(out, '\'');
        if (*at == '"') put(out, '"');
        put(out, *at);
    }
    if (text) put(out, '"');
    put(out, ',');
}

void sheet_value(orr_buffer *out, const orr_value *value) {
    if (value && value->type == ORR_NUMBER) {
        sheet_number(out, value->number);
    } else if (!value || value->type == ORR_STRING) {
        sheet_text(out, value ? value->text : NULL);
    } else {
        orr_buffer json = {0};
        orr_write_value(&(orr_writer){.encoding = &orr_json, .out = &json}, value);
        put(&json, 0);
        sheet_text(out, (const char *)json.data);
        orr_buffer_free(&json);
    }
}

void sheet_end_row(orr_buffer *out) {
    out->size--;
    orr_buffer_append(out, "\r\n", 2);
}
