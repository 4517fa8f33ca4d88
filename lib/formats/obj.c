// Reading an OBJ file, one statement at a time.
#include "formats/obj.h"

#include "base/error.h"
#include "formats/decimal.h"
#include "formats/lines.h"
#include "formats/polygon.h"

#include <math.h>
#include <strings.h>

// In the file's own unit, which a body's `scale` turns into metres.
static const double MAX_COORDINATE = 1e9;

typedef struct reader {
    const char *at; // after a refusal, the fault
    orr_obj *mesh;
    ORR_ARRAY(orr_corner) face;
    orr_error *error;
} reader;

static bool is_blank(char character) {
    return character == ' ' || character == '\t' || character == '\r' || character == '\f';
}

// The length of a backslash and line break, which join two lines, or 0.
static size_t continuation_at(const char *at) {
    if (*at != '\\') return 0;
    size_t length = 1;
    while (is_blank(at[length])) length++;
    return at[length] == '\n' ? length + 1 : 0;
}

static bool ends_statement(char character) {
    return character == '\n' || character == '#' || character == '\0';
}

static bool ends_word(const char *at) {
    return is_blank(*at) || ends_statement(*at) || continuation_at(at);
}

// Moves to the statement's next word, if it has one.
static bool find_word(reader *self) {
    for (;;) {
        size_t skip = is_blank(*self->at) ? 1 : continuation_at(self->at);
        if (!skip) return !ends_statement(*self->at);
        self->at += skip;
    }
}

static const char *word_end(const char *at) {
    while (!ends_word(at)) at++;
    return at;
}

static orr_quoted quote_word(const reader *self) {
    return orr_quote_span(self->at, word_end(self->at));
}

static bool refuse(const reader *self, const char *expected) {
    if (ends_word(self->at))
        return orr_fail(self->error, ORR_INVALID, "the line ends here; expected %s", expected);
    return orr_fail(self->error, ORR_INVALID, "found %s; expected %s", quote_word(self).text, expected);
}

static bool read_number(reader *self, float *out) {
    double number = 0;
    const char *end = find_word(self) ? orr_read_decimal(self->at, &number) : self->at;
    if (end == self->at || !ends_word(end) || !(fabs(number) <= MAX_COORDINATE)) return false;
    self->at = end;
    *out = (float)number;
    return true;
}

static bool read_position(reader *self) {
    for (int axis = 0; axis < 3; axis++)
        if (!read_number(self, ORR_APPEND(&self->mesh->positions)))
            return refuse(self, "three numbers such as 0.5, with a decimal point and within 1e9");
    return true; // a weight or a colour may follow
}

// Exporters write "nan" or "-1.#IND" for the normal or texture coordinate of a face with no area.
static bool is_not_a_number(const char *at) {
    at += *at == '-';
    return strncmp(at, "nan", 3) == 0 || strncmp(at, "NaN", 3) == 0 || strncmp(at, "1.#", 3) == 0;
}

static bool read_attribute(reader *self, float *out, bool optional) {
    *out = 0;
    if (!find_word(self) && optional) return true;
    if (!is_not_a_number(self->at)) return read_number(self, out) || refuse(self, "a number such as 0.5");
    self->at += strcspn(self->at, " \t\r\n");
    return true;
}

static bool read_uv(reader *self) {
    return read_attribute(self, ORR_APPEND(&self->mesh->uvs), false) &&
           read_attribute(self, ORR_APPEND(&self->mesh->uvs), true);
}

static bool read_normal(reader *self) {
    for (int axis = 0; axis < 3; axis++)
        if (!read_attribute(self, ORR_APPEND(&self->mesh->normals), false)) return false;
    return true;
}

static const char CORNER[] = "a corner such as 7, 7/2, 7//3 or 7/2/3";

// Indices count from 1, or back from -1 for the latest.
static bool read_index(reader *self, const char **at, uint32_t known, const char *noun, uint32_t *index) {
    bool backwards = **at == '-';
    const char *digits = *at + backwards;
    uint64_t number = 0;
    for (*at = digits; **at >= '0' && **at <= '9' && number <= UINT32_MAX; ++*at)
        number = 10 * number + (uint64_t)(**at - '0');
    if (*at == digits) return refuse(self, CORNER);
    if (number == 0 || number > known)
        return orr_fail(self->error, ORR_INVALID,
                        "the corner %s names no %s; expected one of the %u before this line, counted from 1",
                        quote_word(self).text, noun, known);
    *index = (uint32_t)(backwards ? known - number : number - 1);
    return true;
}

// Reads "/index", if it is there.
static bool read_extra_index(reader *self, const char **at, uint32_t known, const char *noun,
                             uint32_t *index) {
    *index = ORR_NONE;
    if (**at != '/') return true;
    ++*at;
    return **at == '/' || ends_word(*at) || read_index(self, at, known, noun, index);
}

static bool read_corner(reader *self, orr_corner *corner) {
    const orr_obj *mesh = self->mesh;
    const char *at = self->at;
    if (!read_index(self, &at, mesh->positions.count / 3, "vertex", &corner->position) ||
        !read_extra_index(self, &at, mesh->uvs.count / 2, "texture coordinate", &corner->uv) ||
        !read_extra_index(self, &at, mesh->normals.count / 3, "normal", &corner->normal))
        return false;
    if (!ends_word(at)) return refuse(self, CORNER);
    self->at = at;
    return true;
}

static void add_triangle(void *user, const orr_corner *a, const orr_corner *b, const orr_corner *c) {
    orr_obj *mesh = user;
    const orr_corner *corners[] = {a, b, c};
    for (int i = 0; i < 3; i++) {
        *ORR_APPEND(&mesh->corner_positions) = corners[i]->position;
        *ORR_APPEND(&mesh->corner_uvs) = corners[i]->uv;
        *ORR_APPEND(&mesh->corner_normals) = corners[i]->normal;
    }
}

static bool read_face(reader *self) {
    for (self->face.count = 0; find_word(self);) {
        if (self->face.count == ORR_MAX_CORNERS)
            return orr_fail(self->error, ORR_LIMIT, "a face has too many corners; the limit is %d",
                            ORR_MAX_CORNERS);
        if (!read_corner(self, ORR_APPEND(&self->face))) return false;
    }
    if (self->face.count < 3) return refuse(self, "a face with at least three corners");
    orr_cut_polygon(self->face.items, self->face.count, self->mesh->positions.items, add_triangle,
                    self->mesh);
    return self->mesh->corner_positions.count / 3 <= ORR_MAX_TRIANGLES ||
           orr_fail(self->error, ORR_LIMIT, "too many triangles; the limit is %d", ORR_MAX_TRIANGLES);
}

// The name is the rest of the line: 3ds Max writes such names as "Material #25".
static bool read_material(reader *self) {
    find_word(self);
    orr_lines name = {.begin = self->at, .end = self->at + strcspn(self->at, "\n")};
    orr_trim_line(&name);
    *ORR_APPEND(&self->mesh->materials) = (orr_material_run){
        orr_label_of_span(name.begin, name.end, &self->mesh->names), self->mesh->corner_positions.count / 3};
    return true;
}

// A name may have spaces in it, so each ends with its extension.
static bool read_libraries(reader *self) {
    enum { MOST_LIBRARIES = 64, EXTENSION = sizeof ".mtl" - 1 };
    for (const char *start = NULL; find_word(self) && self->mesh->libraries.count < MOST_LIBRARIES;) {
        if (!start) start = self->at;
        self->at = word_end(self->at);
        size_t length = (size_t)(self->at - start);
        if (length < EXTENSION || strncasecmp(self->at - EXTENSION, ".mtl", EXTENSION) != 0) continue;
        *ORR_APPEND(&self->mesh->libraries) = orr_label_of_span(start, self->at, &self->mesh->names);
        start = NULL;
    }
    return true;
}

static bool read_statement(reader *self) {
    static const struct {
        const char *keyword;
        bool (*read)(reader *self);
    } statements[] = {{"v", read_position}, {"f", read_face},          {"vt", read_uv},
                      {"vn", read_normal},  {"usemtl", read_material}, {"mtllib", read_libraries}};
    // Groups, lines, curves and display settings: none of them is a surface.
    static const char *const skipped[] = {
        "o",      "g",     "s",     "l",        "p",        "vp",         "mg",        "cstype", "deg",
        "bmat",   "step",  "curv",  "curv2",    "parm",     "end",        "bevel",     "lod",    "usemap",
        "maplib", "ctech", "stech", "c_interp", "d_interp", "shadow_obj", "trace_obj", "vc",     NULL};
    char keyword[16] = "";
    memcpy(keyword, self->at, ORR_MIN((size_t)(word_end(self->at) - self->at), sizeof keyword - 1));
    for (size_t i = 0; i < ORR_COUNT_OF(statements); i++)
        if (strcmp(keyword, statements[i].keyword) == 0) {
            self->at += strlen(keyword);
            return statements[i].read(self);
        }
    if (strcmp(keyword, "surf") == 0) return refuse(self, "polygons: convert free-form surfaces to a mesh");
    return orr_word_index(skipped, keyword) >= 0 || refuse(self, "an OBJ statement, such as v, vt, vn or f");
}

static void skip_line(reader *self) {
    while (find_word(self)) self->at = word_end(self->at);
    self->at += strcspn(self->at, "\n");
    self->at += *self->at == '\n';
}

bool orr_obj_read(orr_source *source, orr_obj *mesh, orr_error *error) {
    if (!orr_source_decode(source, error)) return false;
    reader self = {.at = orr_source_text(source), .mesh = mesh, .error = error};
    bool good = true;
    while (good && *self.at) {
        good = !find_word(&self) || read_statement(&self);
        if (good) skip_line(&self);
    }
    if (good && mesh->corner_positions.count == 0)
        good = orr_fail(error, ORR_INVALID,
                        "the mesh has no surface; expected at least one face (f) with an area");
    ORR_RELEASE_ARRAY(&self.face);
    return good || orr_blame(source, (size_t)(self.at - orr_source_text(source)), error);
}

void orr_obj_free_geometry(orr_obj *mesh) {
    ORR_RELEASE_ARRAY(&mesh->positions);
    ORR_RELEASE_ARRAY(&mesh->normals);
    ORR_RELEASE_ARRAY(&mesh->uvs);
    ORR_RELEASE_ARRAY(&mesh->corner_positions);
    ORR_RELEASE_ARRAY(&mesh->corner_uvs);
    ORR_RELEASE_ARRAY(&mesh->corner_normals);
}

void orr_obj_free(orr_obj *mesh) {
    orr_obj_free_geometry(mesh);
    ORR_RELEASE_ARRAY(&mesh->materials);
    ORR_RELEASE_ARRAY(&mesh->libraries);
    orr_arena_free(&mesh->names);
}
