// Reading grid maps and their lists of problems.
#include "formats/map.h"

#include "base/error.h"
#include "formats/decimal.h"
#include "schema/text.h"

#include <stdio.h>
#include <strings.h>

static const char blanks[] = " \t\r";

typedef struct reader {
    const orr_source *source;
    const char *next;        // line
    const char *begin, *end; // of what is left of this line, without blanks
    const char *fault;
    orr_error *error;
} reader;

// Notes where the fault is, and gives false.
#define REFUSE(self, at, ...) ((self)->fault = (at), orr_fail((self)->error, __VA_ARGS__))

static void trim(reader *self) {
    while (self->begin < self->end && strchr(blanks, *self->begin)) self->begin++;
    while (self->begin < self->end && strchr(blanks, self->end[-1])) self->end--;
}

// Skips empty lines. False at the end of the file.
static bool next_line(reader *self) {
    do {
        self->begin = self->next;
        self->end = self->begin + strcspn(self->begin, "\n");
        self->next = self->end + (*self->end != '\0');
        trim(self);
    } while (self->begin == self->end && *self->next);
    return self->begin < self->end;
}

static orr_quoted quote_span(const char *begin, const char *end) {
    char text[64];
    snprintf(text, sizeof text, "%.*s", (int)ORR_MIN(end - begin, 60), begin);
    return orr_quote(text);
}

// Takes the line's first word if it is this one, in either case.
static bool take_word(reader *self, const char *word) {
    size_t length = strcspn(self->begin, " \t\r\n");
    if (length != strlen(word) || strncasecmp(self->begin, word, length) != 0) return false;
    self->begin += length;
    trim(self);
    return true;
}

// Takes the line's last word as a number.
static bool take_last_number(reader *self, const char *what, double *number) {
    const char *end = self->end;
    while (self->end > self->begin && !strchr(blanks, self->end[-1])) self->end--;
    self->fault = self->end;
    if (self->end == end || orr_read_decimal(self->end, number) != end)
        return REFUSE(self, self->end, ORR_INVALID, "the %s is %s; expected a number", what,
                      quote_span(self->end, end).text);
    trim(self);
    return true;
}

static bool take_last_whole(reader *self, const char *what, uint32_t least, uint32_t most, uint32_t *whole) {
    double number = 0;
    if (!take_last_number(self, what, &number)) return false;
    if (!(number >= least && number <= most && number == (uint32_t)number))
        return orr_fail(self->error, number > most ? ORR_LIMIT : ORR_INVALID,
                        "the %s is %g; expected a whole number from %u to %u", what, number, least, most);
    *whole = (uint32_t)number;
    return true;
}

static bool refuse_header(reader *self) {
    char word[32];
    snprintf(word, sizeof word, "%.*s", (int)ORR_MIN(strcspn(self->begin, " \t\r\n"), sizeof word - 1),
             self->begin);
    orr_guess guess = {.wrong = word};
    for (const char *const *known = (const char *const[]){"type", "height", "width", "map", NULL}; *known;
         known++)
        orr_guess_offer(&guess, *known);
    return REFUSE(self, self->begin, ORR_INVALID,
                  "unknown word %s in a map's header; the nearest known one is \"%s\"", orr_quote(word).text,
                  guess.nearest);
}

static bool read_header(reader *self, orr_map *map) {
    for (bool ended = false; !ended;) {
        if (!next_line(self))
            return REFUSE(
                self, self->begin, ORR_INVALID,
                "the file ends in its header; expected \"type\", \"height\", \"width\" and then \"map\"");
        if (take_word(self, "type")) {
            if (!take_word(self, "octile"))
                return REFUSE(self, self->begin, ORR_INVALID, "the type is %s; expected \"octile\"",
                              quote_span(self->begin, self->end).text);
        } else if (take_word(self, "height")) {
            if (!take_last_whole(self, "height", 1, ORR_MAX_MAP_CELLS, &map->height)) return false;
        } else if (take_word(self, "width")) {
            if (!take_last_whole(self, "width", 1, ORR_MAX_MAP_CELLS, &map->width)) return false;
        } else if (!(ended = take_word(self, "map"))) {
            return refuse_header(self);
        }
        if (self->begin < self->end)
            return REFUSE(self, self->begin, ORR_INVALID, "%s is too much; expected the line to end",
                          quote_span(self->begin, self->end).text);
    }
    if (map->width && map->height) return true;
    return REFUSE(self, self->begin, ORR_INVALID, "\"%s\" is missing; expected it before \"map\"",
                  map->height ? "width" : "height");
}

static bool read_row(reader *self, orr_map *map, uint32_t row) {
    if (!next_line(self))
        return REFUSE(self, self->begin, ORR_INVALID, "the map ends after %u rows; expected %u, its height",
                      row, map->height);
    const char *stranger = self->begin + strspn(self->begin, ".GS@OTW");
    if (stranger < self->end)
        return REFUSE(
            self, stranger, ORR_INVALID, "%s is no kind of cell; expected one of . G S @ O T W",
            quote_span(stranger,
                       stranger + ORR_MAX(orr_utf8_step(stranger, (size_t)(self->end - stranger)), 1))
                .text);
    if (self->end - self->begin != map->width)
        return REFUSE(self, self->begin, ORR_INVALID, "this row has %td cells; expected %u, the map's width",
                      self->end - self->begin, map->width);
    for (const char *cell = self->begin; cell < self->end; cell++) {
        *ORR_APPEND(&map->blocked) = !strchr(".GS", *cell);
        *ORR_APPEND(&map->water) = *cell == 'W';
    }
    return true;
}

static bool read_map(reader *self, orr_map *map) {
    if (!read_header(self, map)) return false;
    for (uint32_t row = 0; row < map->height; row++)
        if (!read_row(self, map, row)) return false;
    return !next_line(self) || REFUSE(self, self->begin, ORR_INVALID,
                                      "there are more rows; expected %u, the map's height", map->height);
}

// From the right, since the name of its map may have spaces in it.
static bool read_problem(reader *self, const orr_map *map, orr_problem *problem) {
    double length;
    uint32_t width = 0, height = 0, words = 0;
    for (const char *at = self->begin; at < self->end; at += strspn(at, blanks), words++)
        at += strcspn(at, " \t\r\n");
    if (words < 9)
        return REFUSE(self, self->begin, ORR_INVALID,
                      "this line has %u of a problem's 9 fields; expected bucket, map, width, height, start "
                      "column and row, "
                      "goal column and row, and length, with tabs or spaces between them",
                      words);
    if (!take_last_number(self, "length", &length) ||
        !take_last_whole(self, "goal's row", 0, map->height - 1, &problem->goal[1]) ||
        !take_last_whole(self, "goal's column", 0, map->width - 1, &problem->goal[0]) ||
        !take_last_whole(self, "start's row", 0, map->height - 1, &problem->start[1]) ||
        !take_last_whole(self, "start's column", 0, map->width - 1, &problem->start[0]) ||
        !take_last_whole(self, "map's height", 0, UINT32_MAX, &height) ||
        !take_last_whole(self, "map's width", 0, UINT32_MAX, &width))
        return false;
    if ((width == map->width && height == map->height) || (width == map->height && height == map->width))
        return true;
    return orr_fail(self->error, ORR_INVALID, "this problem is for a map of %u by %u; expected %u by %u",
                    width, height, map->width, map->height);
}

static bool read_problems(reader *self, const orr_map *map, orr_problems *problems) {
    double version = 0;
    if (!next_line(self) || !take_word(self, "version"))
        return REFUSE(self, self->begin, ORR_INVALID, "the file starts with %s; expected \"version 1\"",
                      quote_span(self->begin, self->end).text);
    if (!take_last_number(self, "version", &version)) return false;
    if (version != 1) return orr_fail(self->error, ORR_UNSUPPORTED, "the version is %g; expected 1", version);
    while (next_line(self))
        if (!read_problem(self, map, ORR_APPEND(problems))) return false;
    return true;
}

static bool blame(const reader *self) {
    return orr_blame(self->source, (size_t)(self->fault - orr_source_text(self->source)), self->error);
}

bool orr_map_read(orr_source *source, orr_map *map, orr_error *error) {
    if (!orr_source_decode(source, error)) return false;
    reader self = {source, orr_source_text(source), .error = error};
    return read_map(&self, map) || blame(&self);
}

bool orr_problems_read(orr_source *source, const orr_map *map, orr_problems *problems, orr_error *error) {
    if (!orr_source_decode(source, error)) return false;
    reader self = {source, orr_source_text(source), .error = error};
    return read_problems(&self, map, problems) || blame(&self);
}

void orr_map_free(orr_map *map) {
    ORR_RELEASE_ARRAY(&map->blocked);
    ORR_RELEASE_ARRAY(&map->water);
}
