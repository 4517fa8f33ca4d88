// Reading an MTL file, one line at a time.
#include "formats/mtl.h"

#include "formats/decimal.h"
#include "formats/lines.h"

// Takes a number, and holds it to between 0 and 1. Some exporters write it with their locale's comma.
static bool take_share(orr_lines *line, float *share) {
    char word[64] = "";
    size_t length = strcspn(line->begin, ORR_BLANKS "\n#");
    memcpy(word, line->begin, ORR_MIN(length, sizeof word - 1));
    char *comma = strchr(word, ',');
    if (comma) *comma = comma[1] ? '.' : '\0';
    double number = 0;
    if (!*word || *orr_read_decimal(word, &number)) return false;
    *share = number > 0 ? (float)ORR_MIN(number, 1) : 0;
    line->begin += length;
    orr_trim_line(line);
    return true;
}

static bool is_done(const orr_lines *line) {
    return line->begin == line->end || *line->begin == '#';
}

static bool read_color(orr_lines *line, float color[3]) {
    if (!take_share(line, &color[0])) return false;
    color[1] = color[2] = color[0];
    return is_done(line) || (take_share(line, &color[1]) && take_share(line, &color[2]));
}

// Options such as "-s 1 1 1" or "-clamp on" come before the path of a map.
static void skip_options(orr_lines *line) {
    while (line->begin < line->end && *line->begin == '-') {
        orr_skip_word(line);
        float unused;
        while (take_share(line, &unused) || orr_take_word(line, "on") || orr_take_word(line, "off")) continue;
    }
}

// False if it is one of ours, and malformed.
static bool read_statement(orr_lines *line, orr_material *material, orr_arena *arena) {
    if (orr_take_word(line, "Kd")) return read_color(line, material->color);
    if (orr_take_word(line, "d")) return take_share(line, &material->color[3]);
    if (!orr_take_word(line, "map_Kd")) return true;
    skip_options(line);
    if (line->begin < line->end) material->base.image = orr_label_of_span(line->begin, line->end, arena);
    return true;
}

bool orr_mtl_read(orr_source *source, orr_arena *arena, orr_material_list *materials, orr_error *error) {
    if (!orr_source_decode(source, error)) return false;
    orr_material *material = NULL;
    for (orr_lines line = {orr_source_text(source)}; orr_next_line(&line);) {
        const char *start = line.begin;
        if (!orr_take_word(&line, "newmtl")) {
            if (material && !read_statement(&line, material, arena))
                orr_note(source, start, "%s is not understood; expected numbers from 0 to 1, such as 0.5",
                         orr_quote_span(start, line.end).text);
        } else if (materials->count == ORR_MAX_MATERIALS) {
            orr_note(source, start, "the rest is left out; the limit is %d materials", ORR_MAX_MATERIALS);
            break;
        } else {
            material = ORR_APPEND(materials);
            *material = (orr_material){
                orr_label_of_span(line.begin, line.end, arena), {1, 1, 1, 1}, .has_color = true};
        }
    }
    return true;
}
