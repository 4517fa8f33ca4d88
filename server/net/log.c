// The daemon's log.
#include "server/net/log.h"

#include "formats/json.h"
#include "schema/text.h"
#include "server/output.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

enum { MAX_TEXT_BYTES = 1024 };

static const char *const level_names[] = {"debug", "info", "warning", "error", NULL};

const flag log_flags[] = {
    {{ORR_FIELD("--log-format", orr_word, log_options, format), .words = ORR_WORDS("text", "json")},
     "FORMAT",
     "text or json",
     "text"},
    {{ORR_FIELD("--log-level", orr_word, log_options, level), .words = level_names},
     "LEVEL",
     "the least that is logged: debug, info, warning or error",
     "info"},
    {0}};

static log_options settings = {.level = LEVEL_INFO};

// Text is cut to a bounded length, and can hold no control character or broken UTF-8.
typedef struct safe_text {
    char text[MAX_TEXT_BYTES];
} safe_text;

static safe_text made_safe(const char *text) {
    safe_text safe;
    orr_escape(safe.text, sizeof safe.text, text);
    return safe;
}

static void write_field(orr_writer *json, const log_field *field) {
    if (!field->is_number)
        orr_write_string(json, made_safe(field->text).text);
    else if (isfinite(field->number))
        orr_write_number(json, field->number);
    else
        orr_write_null(json);
}

static void write_entry(log_level level, const char *message, const log_field *fields) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char time[48];
    size_t length = strftime(time, sizeof time, "%FT%T", gmtime_r(&now.tv_sec, &(struct tm){0}));
    snprintf(time + length, sizeof time - length, ".%03ldZ", now.tv_nsec / 1000000);

    orr_buffer line = {0};
    orr_writer json = {.encoding = &orr_json, .out = &line};
    bool as_json = settings.format == LOG_AS_JSON;
    if (as_json) {
        orr_open_map(&json);
        orr_write_string(orr_key(&json, "time"), time);
        orr_write_string(orr_key(&json, "level"), level_names[level]);
        orr_write_string(orr_key(&json, "message"), made_safe(message).text);
    } else {
        append_text(&line, "%s %s: %s", time, level_names[level], made_safe(message).text);
    }
    for (; fields->key; fields++) {
        if (!fields->is_number && !fields->text) continue;
        if (as_json)
            orr_key(&json, fields->key);
        else
            append_text(&line, " %s=", fields->key);
        write_field(&json, fields);
    }
    if (as_json) orr_close(&json);
    orr_buffer_append(&line, "\n", 1);
    fwrite(line.data, 1, line.size, stderr);
    orr_buffer_free(&line);
}

void log_write(log_level level, const char *message, const log_field *fields) {
    if (level >= settings.level) write_entry(level, message, fields);
}

static void log_what_is_said(bool refusal, const char *line) {
    log_write(refusal ? LEVEL_ERROR : LEVEL_INFO, line, &(log_field){0});
}

void log_start(const log_options *options) {
    settings = *options;
    say_through(settings.format == LOG_AS_JSON ? log_what_is_said : NULL);
}
