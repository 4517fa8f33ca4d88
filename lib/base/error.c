// Filling in an orr_error.
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

// A message cut short must still be UTF-8, so a cut drops the whole of the character that it falls in.
static void drop_last_character(char *text, size_t length) {
    while (length > 0 && ((unsigned char)text[--length] & 0xc0U) == 0x80U) continue;
    text[length] = '\0';
}

bool orr_fail(orr_error *error, orr_status status, const char *format, ...) {
    if (!error) return false;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof error->message) drop_last_character(error->message, sizeof error->message - 1);
    error->status = status;
    return false;
}
