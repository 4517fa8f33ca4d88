// Reading an MTL file, one line at a time.
#include "formats/mtl.h"

#include "formats/decimal.h"
#include "schema/text.h"

#include <strings.h>

static const char BLANKS[] = " \t\r\f";

const char *orr_rest_of_line(const char *at, orr_arena *arena) {
    at += strspn(at, BLANKS);
    size_t length = strcspn(at, "\n");
    while (length > 0 && strchr(BLANKS, at[length - 1])) length--;
    char raw[ORR_MAX_NAME_BYTES + 2] = "", label[ORR_MAX_NAME_BYTES + 1];
    memcpy(raw, at, ORR_MIN(length, sizeof raw - 1));
    orr_escape(label, sizeof label, raw);
    return orr_arena_string(arena, label);
}

// Moves past the word, if that is what comes next.
static bool take_word(const char **at, const char *word) {
    const char *start = *at + strspn(*at, BLANKS);
    size_t length = strlen(word);
    if (strncasecmp(start, word, length) != 0 || !start[length] || !strchr(BLANKS, start[length]))
        return false;
    *at = start + length;
    return true;
}

// Likewise for a number, which it holds to between 0 and 1.
static bool take_share(const char **at, float *share) {
    const char *start = *at + strspn(*at, BLANKS);
    double number = 0;
    const char *end = orr_read_decimal(start, &number);
    if (end == start || (*end && *end != '\n' && !strchr(BLANKS, *end))) return false;
    *share = number > 0 ? (float)ORR_MIN(number, 1) : 0;
    *at = end;
    return true;
}

// Options such as "-s 1 1 1" or "-clamp on" come before the path of a map.
static const char *skip_options(const char *at) {
    while (at += strspn(at, BLANKS), *at == '-') {
        at += strcspn(at, " \t\r\f\n");
        float unused;
        while (take_share(&at, &unused) || take_word(&at, "on") || take_word(&at, "off")) continue;
    }
    return at;
}

static void read_statement(const char *at, orr_material *material, orr_arena *arena) {
    float *color = material->color;
    if (take_word(&at, "Kd") && take_share(&at, &color[0])) {
        color[1] = color[2] = color[0];
        if (take_share(&at, &color[1])) take_share(&at, &color[2]);
    } else if (take_word(&at, "d")) {
        take_share(&at, &color[3]);
    } else if (take_word(&at, "map_Kd")) {
        material->base.image = orr_rest_of_line(skip_options(at), arena);
    }
}

void orr_mtl_read(orr_source *source, orr_arena *arena, orr_material_list *materials) {
    if (!orr_source_decode(source, NULL)) return;
    orr_material *material = NULL;
    for (const char *at = orr_source_text(source); *at; at += strcspn(at, "\n"), at += *at == '\n') {
        if (!take_word(&at, "newmtl")) {
            if (material) read_statement(at, material, arena);
            continue;
        }
        if (materials->count == ORR_MAX_MATERIALS) return;
        material = ORR_APPEND(materials);
        *material = (orr_material){orr_rest_of_line(at, arena), {1, 1, 1, 1}, .has_color = true};
    }
}
