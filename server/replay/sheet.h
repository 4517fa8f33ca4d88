// Rows of CSV, as RFC 4180 has them, in which no text is taken for a formula by a spreadsheet.
#pragma once

#include "schema/writer.h"

// Each appends a cell and a comma. NULL gives an empty cell.
void sheet_number(orr_buffer *out, double number);
void sheet_text(orr_buffer *out, const char *text);
// A number or a string as above, and any other value as JSON.
void sheet_value(orr_buffer *out, const orr_value *value);
// Turns the last comma into the end of the line.
void sheet_end_row(orr_buffer *out);
