// What the program prints: messages, JSON results and a progress bar.
#pragma once

#include "schema/writer.h"
#include "server/command_line.h"

// One line on stderr, with any control characters escaped.
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
// Says the error, and gives the status for it.
exit_status refuse(const orr_error *error);
// Has both hand their lines to a log instead. NULL undoes that.
void say_through(void (*log)(bool refusal, const char *line));

// Appends as printf would. A terminator follows, which the size does not count.
void append_text(orr_buffer *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

// One JSON object on stdout. Write its entries between the two calls.
typedef struct json_result {
    orr_buffer text;
    orr_writer writer;
} json_result;

orr_writer *result_open(json_result *result);
void result_print(json_result *result);

// Drawn on stderr if that is a terminal, once the work has taken a while.
typedef struct progress {
    bool on_terminal, drawn;
    uint64_t started_ns, due_ns;
} progress;

progress progress_start(void);
void progress_show(progress *bar, uint64_t done, uint64_t total);
void progress_clear(progress *bar);
