// Reading grid maps and their lists of problems.
#include "formats/map.h"

#include "base/error.h"
#include "formats/decimal.h"
#include "formats/lines.h"

#include <stdio.h>

typedef struct reader {
    const orr_source *source;
    orr_lines line;
    const char *fault;
    orr_error *error;
} reader;

// Notes where the fault is, and gives false.
#define REFUSE(self, at, ...) ((self)->fault = (at), orr_fail((self)->error, __VA_ARGS__))

// Not for a map's rows, where a # is more likely meant as a wall.
static bool next_statement(orr_lines *line) {
    while (orr_next_line(line))
        if (*line->begin != '#' && strncmp(line->begin, "//", 2) != 0) return true;
    return false;
}

// Takes the line's last word as a number.
static bool take_last_number(reader *self, const char *what, double *number) {
    orr_lines *line = &self->line;
    const char *end = line->end;
    while (line->end > line->begin && !strchr(ORR_BLANKS, line->end[-1])) line->end--;
    self->fault = line->end;
    if (line->end == end || orr_read_decimal(line->end, number) != end)
        return REFUSE(self, line->end, ORR_INVALID, "the %s is %s; expected a number such as 2 or 2.5", what,
                      orr_quote_span(line->end, end).text);
    orr_trim_line(line);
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
    orr_lines *line = &self->line;
    char word[32];
    snprintf(word, sizeof word, "%.*s", (int)(orr_word_end(line) - line->begin), line->begin);
    orr_guess guess = {.wrong = word};
    for (const char *const *known = (const char *const[]){"type", "height", "width", "map", NULL}; *known;
         known++)
        orr_guess_offer(&guess, *known);
    return REFUSE(self, line->begin, ORR_INVALID,
                  "unknown word %s in a map's header; the nearest known one is \"%s\"", orr_quote(word).text,
                  guess.nearest);
}

static bool read_header(reader *self, orr_map *map) {
    orr_lines *line = &self->line;
    for (bool ended = false; !ended;) {
        if (!next_statement(line))
            return REFUSE(
                self, line->begin, ORR_INVALID,
                "the file ends in its header; expected \"type\", \"height\", \"width\" and then \"map\"");
        if (orr_take_word(line, "type")) {
            if (!orr_take_word(line, "octile"))
                return REFUSE(self, line->begin, ORR_INVALID, "the type is %s; expected \"octile\"",
                              orr_quote_span(line->begin, line->end).text);
        } else if (orr_take_word(line, "height")) {
            if (!take_last_whole(self, "height", 1, ORR_MAX_MAP_CELLS, &map->height)) return false;
        } else if (orr_take_word(line, "width")) {
            if (!take_last_whole(self, "width", 1, ORR_MAX_MAP_CELLS, &map->width)) return false;
        } else if (!(ended = orr_take_word(line, "map"))) {
            return refuse_header(self);
        }
        if (line->begin < line->end)
            return REFUSE(self, line->begin, ORR_INVALID, "%s is too much; expected the line to end",
                          orr_quote_span(line->begin, line->end).text);
    }
    if (map->width && map->height) return true;
    return REFUSE(self, line->begin, ORR_INVALID, "\"%s\" is missing; expected it before \"map\"",
                  map->height ? "width" : "height");
}

static bool read_row(reader *self, orr_map *map, uint32_t row) {
    orr_lines *line = &self->line;
    if (!orr_next_line(line))
        return REFUSE(self, line->begin, ORR_INVALID, "the map ends after %u rows; expected %u, its height",
                      row, map->height);
    const char *stranger = line->begin + strspn(line->begin, ".GS@OTW");
    if (stranger < line->end)
        return REFUSE(
            self, stranger, ORR_INVALID, "%s is no kind of cell; expected one of . G S @ O T W",
            orr_quote_span(stranger,
                           stranger + ORR_MAX(orr_utf8_step(stranger, (size_t)(line->end - stranger)), 1))
                .text);
    if (line->end - line->begin != map->width)
        return REFUSE(self, line->begin, ORR_INVALID, "this row has %td cells; expected %u, the map's width",
                      line->end - line->begin, map->width);
    for (const char *cell = line->begin; cell < line->end; cell++) {
        *ORR_APPEND(&map->blocked) = !strchr(".GS", *cell);
        *ORR_APPEND(&map->water) = *cell == 'W';
    }
    return true;
}

static bool read_map(reader *self, orr_map *map) {
    orr_lines *line = &self->line;
    if (!read_header(self, map)) return false;
    for (uint32_t row = 0; row < map->height; row++)
        if (!read_row(self, map, row)) return false;
    return !orr_next_line(line) || REFUSE(self, line->begin, ORR_INVALID,
                                          "there are more rows; expected %u, the map's height", map->height);
}

// From the right, since the name of its map may have spaces in it.
static bool read_problem(reader *self, const orr_map *map, orr_problem *problem) {
    orr_lines *line = &self->line;
    double length;
    uint32_t width = 0, height = 0, words = 0;
    for (orr_lines rest = *line; rest.begin < rest.end; words++) orr_skip_word(&rest);
    if (words < 9)
        return REFUSE(self, line->begin, ORR_INVALID,
                      "this line has %u of a problem's 9 fields; expected bucket, map, width, height, start "
                      "column and row, goal column and row, and length, with tabs or spaces between them",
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
    orr_lines *line = &self->line;
    double version = 0;
    if (!next_statement(line) || !orr_take_word(line, "version"))
        return REFUSE(self, line->begin, ORR_INVALID, "the file starts with %s; expected \"version 1\"",
                      orr_quote_span(line->begin, line->end).text);
    if (!take_last_number(self, "version", &version)) return false;
    if (version != 1) return orr_fail(self->error, ORR_UNSUPPORTED, "the version is %g; expected 1", version);
    while (next_statement(line))
        if (!read_problem(self, map, ORR_APPEND(problems))) return false;
    return true;
}

static bool blame(const reader *self) {
    return orr_blame(self->source, (size_t)(self->fault - orr_source_text(self->source)), self->error);
}

bool orr_map_read(orr_source *source, orr_map *map, orr_error *error) {
    if (!orr_source_decode(source, error)) return false;
    reader self = {source, {orr_source_text(source)}, .error = error};
    return read_map(&self, map) || blame(&self);
}

bool orr_problems_read(orr_source *source, const orr_map *map, orr_problems *problems, orr_error *error) {
    if (!orr_source_decode(source, error)) return false;
    reader self = {source, {orr_source_text(source)}, .error = error};
    return read_problems(&self, map, problems) || blame(&self);
}

void orr_map_free(orr_map *map) {
    ORR_RELEASE_ARRAY(&map->blocked);
    ORR_RELEASE_ARRAY(&map->water);
}
