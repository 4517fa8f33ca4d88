// The part of writing that every encoding shares.
#include "schema/writer.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void orr_write_start(orr_writer *writer, const orr_value *value) {
    orr_open_value *parent = writer->depth ? &writer->open[writer->depth - 1] : NULL;
    size_t start = writer->out->size;
    writer->encoding->put(writer->out, parent, value);
    if (parent) parent->count++;
    if (value->type != ORR_LIST && value->type != ORR_MAP) return;
    if (writer->depth == ORR_MAX_DEPTH) abort(); // reading refuses anything that could get here
    writer->open[writer->depth++] = (orr_open_value){.type = value->type, .start = start};
}

void orr_write_null(orr_writer *writer) {
    orr_write_start(writer, &(orr_value){.type = ORR_NULL});
}

void orr_write_bool(orr_writer *writer, bool value) {
    orr_write_start(writer, &(orr_value){.type = ORR_BOOL, .boolean = value});
}

void orr_write_number(orr_writer *writer, double value) {
    orr_write_start(writer, &(orr_value){.type = ORR_NUMBER, .number = value});
}

void orr_write_string(orr_writer *writer, const char *text) {
    if (text)
        orr_write_start(writer,
                        &(orr_value){.type = ORR_STRING, .text = text, .count = (uint32_t)strlen(text)});
    else
        orr_write_null(writer);
}

void orr_write_bytes(orr_writer *writer, orr_bytes bytes) {
    orr_write_start(writer,
                    &(orr_value){.type = ORR_BYTES, .data = bytes.data, .count = (uint32_t)bytes.size});
}

void orr_write_floats(orr_writer *writer, const float *values, size_t count) {
    orr_open_list(writer);
    for (size_t i = 0; i < count; i++) orr_write_number(writer, values[i]);
    orr_close(writer);
}

void orr_write_doubles(orr_writer *writer, const double *values, size_t count) {
    orr_open_list(writer);
    for (size_t i = 0; i < count; i++) orr_write_number(writer, values[i]);
    orr_close(writer);
}

void orr_write_hash(orr_writer *writer, uint64_t hash) {
    char digits[17];
    snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    orr_write_string(writer, digits);
}

void orr_write_value(orr_writer *writer, const orr_value *value) {
    orr_write_start(writer, value);
    if (value->type != ORR_LIST && value->type != ORR_MAP) return;
    for (const orr_value *item = value->first; item; item = item->next)
        orr_write_value(item->key ? orr_key(writer, item->key) : writer, item);
    orr_close(writer);
}

void orr_open_list(orr_writer *writer) {
    orr_write_start(writer, &(orr_value){.type = ORR_LIST});
}

void orr_open_map(orr_writer *writer) {
    orr_write_start(writer, &(orr_value){.type = ORR_MAP});
}

void orr_close(orr_writer *writer) {
    writer->encoding->close(writer->out, &writer->open[--writer->depth]);
}
