// Reading JSON: yajl finds the tokens, and a builder makes values of them.
#include "formats/json.h"

#include "base/error.h"
#include "base/memory.h"
#include "formats/decimal.h"
#include "schema/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <yajl/yajl_parse.h>

// The quote that closes the string opened at `at`, or the last character before the line or text ends.
static char *string_end(char *at) {
    for (at++; *at && *at != '\n'; at++) {
        if (*at == '"') return at;
        if (*at == '\\' && at[1]) at++;
    }
    return at - 1;
}

// Returns the comment's last character, or NULL if it never ends.
static char *blank_comment(char *at) {
    char *end = at[1] == '/' ? at + strcspn(at, "\n") : strstr(at + 2, "*/");
    if (!end) return NULL;
    if (at[1] == '*') end += 2;
    for (; at < end; at++)
        if (*at != '\n') *at = ' ';
    return end - 1;
}

bool orr_json_prepare(orr_source *source, orr_error *error) {
    if (!orr_source_decode(source, error)) return false;
    char *text = orr_source_text(source), *comma = NULL, previous = ',';
    for (char *at = text; *at; at++) {
        if ((uint8_t)*at <= ' ') continue;
        if (*at == '/' && (at[1] == '/' || at[1] == '*')) {
            size_t start = (size_t)(at - text);
            at = blank_comment(at);
            if (at) continue;
            orr_fail(error, ORR_INVALID, "this comment never ends; expected */");
            return orr_blame(source, start, error);
        }
        if (comma && (*at == ']' || *at == '}')) *comma = ' ';
        comma = *at == ',' && previous != '[' && previous != '{' && previous != ',' ? at : NULL;
        previous = *at;
        if (*at == '"') at = string_end(at);
    }
    return true;
}

typedef struct parser {
    yajl_handle yajl;
    const char *text;
    size_t begin, end;
    size_t done; // where the last token ended
    bool drained;
    const orr_json_stream *stream;
    orr_builder top, item;
    orr_reading item_reading;
} parser;

static const orr_builder *active_builder(const parser *self) {
    return self->item.depth ? &self->item : &self->top;
}

// What must come between the last token and the next key or value, or 0.
static char separator_due(const parser *self) {
    const orr_builder *builder = active_builder(self);
    if (builder->depth == 0 || self->done == builder->open[builder->depth - 1].container->offset + 1)
        return 0;
    return builder->key ? ':' : ',';
}

static size_t skip_space(const parser *self, size_t at) {
    while (at < self->end && isspace((unsigned char)self->text[at])) at++;
    return at;
}

// yajl tells only where a token ends. It starts after the one before, and after any separator.
static size_t next_token(const parser *self) {
    size_t at = skip_space(self, self->done);
    return at < self->end && self->text[at] == separator_due(self) ? skip_space(self, at + 1) : at;
}

static uint32_t take_token(parser *self) {
    size_t start = next_token(self);
    // A number that ends the text is reported only once yajl has been told that no more is coming.
    self->done = self->drained ? self->end : self->begin + yajl_get_bytes_consumed(self->yajl);
    return (uint32_t)start;
}

static bool is_streaming(const parser *self) {
    const orr_value *list = self->stream && self->top.depth == 2 ? self->top.open[1].container : NULL;
    return list && list->type == ORR_LIST && list->key && strcmp(list->key, self->stream->key) == 0;
}

// Hands the item over if it is complete.
static bool advance_item(parser *self, bool good) {
    if (good && self->item.depth == 0) {
        good = self->stream->take(self->stream->user, self->item.root, self->top.root, &self->item_reading);
        self->item.value_count = 0;
        orr_arena_reset(self->item_reading.arena);
    }
    if (!good) self->top.reading->offset = self->item_reading.offset;
    return good;
}

static int add(parser *self, orr_value value) {
    value.offset = take_token(self);
    if (self->item.depth || is_streaming(self)) return advance_item(self, orr_build(&self->item, value));
    return orr_build(&self->top, value);
}

static int on_null(void *self) {
    return add(self, (orr_value){.type = ORR_NULL});
}

static int on_bool(void *self, int value) {
    return add(self, (orr_value){.type = ORR_BOOL, .boolean = value});
}

static bool is_inexact_integer(const char *text, size_t length) {
    const char *digits = text + (*text == '-');
    return digits + strspn(digits, "0123456789") == text + length && strtoull(digits, NULL, 10) > ORR_MAX_ID;
}

static int on_number(void *context, const char *token, size_t length) {
    parser *self = context;
    (void)token; // may be a copy with no terminator
    size_t start = next_token(self);
    double number = 0;
    orr_read_decimal(self->text + start, &number);
    if (fabs(number) >= (double)ORR_MAX_ID && is_inexact_integer(self->text + start, length))
        return orr_refuse(
            self->top.reading, start, ORR_INVALID,
            "this integer is above 2^53 and would lose digits; expected a smaller one, or a string");
    return add(self, (orr_value){.type = ORR_NUMBER, .number = number});
}

static int on_string(void *self, const unsigned char *text, size_t length) {
    return add(self, (orr_value){.type = ORR_STRING, .text = (const char *)text, .count = (uint32_t)length});
}

static int on_map(void *self) {
    return add(self, (orr_value){.type = ORR_MAP});
}

static int on_list(void *self) {
    return add(self, (orr_value){.type = ORR_LIST});
}

static int on_close(void *context) {
    parser *self = context;
    take_token(self);
    return self->item.depth ? advance_item(self, orr_build_close(&self->item)) : orr_build_close(&self->top);
}

static const yajl_callbacks callbacks = {
    .yajl_null = on_null,
    .yajl_boolean = on_bool,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_map,
    .yajl_map_key = on_string,
    .yajl_end_map = on_close,
    .yajl_start_array = on_list,
    .yajl_end_array = on_close,
};

// What the grammar calls for after the last good token.
static const char *expectation(const parser *self, size_t fault) {
    const orr_builder *builder = active_builder(self);
    if (builder->depth == 0) return builder->root ? "nothing after the value" : "a JSON value, such as {...}";
    const orr_value *container = builder->open[builder->depth - 1].container;
    if (separator_due(self) && fault == skip_space(self, self->done)) {
        if (builder->key) return "a colon after the key";
        return container->type == ORR_MAP ? "a comma or }" : "a comma or ]";
    }
    if (self->text[fault] == '"') return "a string that closes on its line, with each \\ written as \\\\";
    if (container->type == ORR_MAP && !builder->key) return "a key in plain double quotes";
    return "a number such as 0.5, a string in plain double quotes, true, false, null, [...] or {...}";
}

// What the text at a fault does not show by itself.
static const char *hidden_cause(const parser *self, size_t fault) {
    const char *at = self->text + fault;
    if (strncmp(at, "\xc2\xa0", 2) == 0) return " (a no-break space)";
    if (strncmp(at, "\xef\xbb\xbf", 3) == 0) return " (a byte order mark, as when two files are joined)";
    bool splits_number = fault >= 2 && at[-1] == ',' && isdigit((uint8_t)at[-2]) && isdigit((uint8_t)at[0]);
    return splits_number ? " (after a decimal comma, which should be a point)" : "";
}

static void refuse_syntax(const parser *self, orr_reading *reading) {
    size_t fault = next_token(self);
    const char *expected = expectation(self, fault);
    if (fault == self->end) {
        orr_refuse(reading, self->done, ORR_INVALID, "the %s ends here; expected %s",
                   self->text[fault] ? "line" : "text", expected);
        return;
    }
    char token[32] = "", shown[48];
    size_t length = 1 + strcspn(self->text + fault + 1, " \t\r\n,:]}");
    memcpy(token, self->text + fault, ORR_MIN(length, sizeof token - 1));
    orr_escape(shown, sizeof shown, token);
    orr_refuse(reading, fault, ORR_INVALID, "found %s%s; expected %s", shown, hidden_cause(self, fault),
               expected);
}

const orr_value *orr_json_read(const orr_source *source, size_t begin, size_t end,
                               const orr_json_stream *stream, orr_reading *reading) {
    orr_arena item_arena = {0};
    parser self = {
        .text = orr_source_text(source), .begin = begin, .end = end, .done = begin, .stream = stream};
    self.item_reading = (orr_reading){.arena = &item_arena, .error = reading->error};
    self.top = (orr_builder){.reading = reading, .max_depth = ORR_MAX_NESTING};
    self.item = (orr_builder){.reading = &self.item_reading, .max_depth = ORR_MAX_NESTING - 2};
    self.yajl = yajl_alloc(&callbacks, NULL, &self);
    yajl_config(self.yajl, yajl_dont_validate_strings, 1); // the builder does, and more strictly
    yajl_status status = yajl_parse(self.yajl, source->bytes.data + begin, end - begin);
    self.drained = true;
    if (status == yajl_status_ok) status = yajl_complete_parse(self.yajl);
    if (status == yajl_status_error) refuse_syntax(&self, reading);
    yajl_free(self.yajl);
    orr_arena_free(&item_arena);
    return status == yajl_status_ok ? self.top.root : NULL;
}
