// The daemon's log: a line on stderr for each entry, as text or JSON. Any thread may write one.
//
//     log_info("a player joined", LOG_TEXT("player", name), LOG_NUMBER("tick", tick));
//
// Put users' text in fields, which are quoted and escaped. Never log a token or a key.
#pragma once

#include "server/command_line.h"

typedef enum log_level { LEVEL_DEBUG, LEVEL_INFO, LEVEL_WARNING, LEVEL_ERROR } log_level;
typedef enum log_format { LOG_AS_TEXT, LOG_AS_JSON } log_format;

typedef struct log_options {
    log_level level;
    log_format format;
} log_options;

// Fills a log_options.
extern const flag log_flags[];

// Call it before starting threads. If the log is JSON, what `say` prints becomes entries of it.
void log_start(const log_options *options);

typedef struct log_field {
    const char *key;
    bool is_number;
    const char *text; // NULL leaves the field out
    double number;
} log_field;

#define LOG_TEXT(name, value) ((log_field){.key = (name), .text = (value)})
#define LOG_NUMBER(name, value) ((log_field){.key = (name), .is_number = true, .number = (double)(value)})

// The fields end with {0}.
void log_write(log_level level, const char *message, const log_field *fields);

#define LOG_AT(level, message, ...) log_write(level, message, (const log_field[]){__VA_ARGS__})
// What a client can cause at will belongs at this level, so that it cannot flood the log.
#define log_debug(...) LOG_AT(LEVEL_DEBUG, __VA_ARGS__, {0})
#define log_info(...) LOG_AT(LEVEL_INFO, __VA_ARGS__, {0})
#define log_warning(...) LOG_AT(LEVEL_WARNING, __VA_ARGS__, {0})
#define log_error(...) LOG_AT(LEVEL_ERROR, __VA_ARGS__, {0})
