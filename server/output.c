// What the program prints: messages, JSON results and a progress bar.
#include "server/output.h"

#include "formats/json.h"
#include "schema/text.h"

#include <stdarg.h>
#include <unistd.h>
#include <uv.h>

static void (*log_line)(bool refusal, const char *line);

void say_through(void (*log)(bool refusal, const char *line)) {
    log_line = log;
}

enum { MAX_LINE_BYTES = 1024 };

static void put_line(bool refusal, const char *line) {
    char shown[2 * MAX_LINE_BYTES];
    orr_escape(shown, sizeof shown, line);
    if (log_line)
        log_line(refusal, shown);
    else
        fprintf(stderr, "%s\n", shown);
}

void say(const char *format, ...) {
    char line[MAX_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    put_line(false, line);
}

exit_status refuse(const orr_error *error) {
    put_line(true, error->message);
    return EXIT_BAD_INPUT;
}

void append_text(orr_buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t room = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf((char *)orr_buffer_extend(out, room), room, format, arguments);
    va_end(arguments);
    out->size--;
}

orr_writer *result_open(json_result *result) {
    *result = (json_result){.writer = {.encoding = &orr_json, .out = &result->text}};
    orr_open_map(&result->writer);
    return &result->writer;
}

void result_print(json_result *result) {
    orr_close(&result->writer);
    fwrite(result->text.data, 1, result->text.size, stdout);
    putchar('\n');
    orr_buffer_free(&result->text);
}

enum { QUIET_NS = 500000000, REDRAW_NS = 100000000 };

progress progress_start(void) {
    uint64_t now_ns = uv_hrtime();
    return (progress){
        .on_terminal = isatty(STDERR_FILENO), .started_ns = now_ns, .due_ns = now_ns + QUIET_NS};
}

void progress_show(progress *bar, uint64_t done, uint64_t total) {
    static const char full[] = "##############################";
    enum { WIDTH = sizeof full - 1 };
    uint64_t now_ns = bar->on_terminal ? uv_hrtime() : 0;
    if (now_ns < bar->due_ns || done == 0) return;
    bar->due_ns = now_ns + REDRAW_NS;
    bar->drawn = true;
    double share = (double)done / (double)total,
           seconds_left = (double)(now_ns - bar->started_ns) / 1e9 * (1 - share) / share;
    fprintf(stderr, "\r[%-*.*s] %3.0f%%  %.0f s left\033[K", WIDTH, (int)(share * WIDTH), full, 100 * share,
            seconds_left);
}

void progress_clear(progress *bar) {
    if (bar->drawn) fputs("\r\033[K", stderr);
    bar->drawn = false;
}
