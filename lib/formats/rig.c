// Reading a rig: six quoted lines for each box, which are its name, half extents, centre and three axes.
#include "formats/rig.h"

#include "base/error.h"
#include "base/geometry.h"
#include "base/runner.h"
#include "formats/decimal.h"
#include "formats/lines.h"
#include "schema/fields.h"

// The axes are written with six digits, or fewer by other tools. Anything further from square is a mistake.
static const float axis_tolerance = 0.02F;

typedef struct reader {
    orr_lines line;   // without its quotes. After a refusal, its `begin` is the fault
    const char *bone; // the name of the box that is being read
    orr_error *error;
} reader;

static orr_quoted shown_line(const reader *self) {
    return orr_quote_span(self->line.begin, self->line.end);
}

// A spreadsheet may have taken the quotes off, but one alone means that the line is cut or has run on.
static bool unquote(reader *self) {
    bool opens = *self->line.begin == '"',
         closes = self->line.end - self->line.begin > opens && self->line.end[-1] == '"';
    if (opens != closes)
        return orr_fail(self->error, ORR_INVALID,
                        "this line has a double quote at one end only; expected one at each");
    self->line.begin += opens;
    self->line.end -= closes;
    orr_trim_line(&self->line);
    return true;
}

static bool parse_triple(const reader *self, vec3s *triple) {
    const char *at = self->line.begin;
    for (int i = 0; i < 3; i++) {
        double number = 0;
        at += strspn(at, ORR_BLANKS);
        const char *after = orr_read_decimal(at, &number);
        if (after == at || after > self->line.end || !(__builtin_fabs(number) <= 1e30)) return false;
        triple->raw[i] = (float)number;
        at = after + strspn(after, ORR_BLANKS);
        if (i < 2 && *at++ != ',') return false;
    }
    return at >= self->line.end;
}

static bool read_triple(reader *self, const char *what, vec3s *triple) {
    const char *last = self->line.end;
    if (!orr_next_line(&self->line)) {
        self->line.begin = last + (*last == '"');
        return orr_fail(self->error, ORR_INVALID, "the file ends in the middle of the box %s; expected %s",
                        orr_quote(self->bone).text, what);
    }
    if (!unquote(self)) return false;
    if (parse_triple(self, triple) && glms_vec3_max(glms_vec3_abs(*triple)) <= ORR_MAX_DISTANCE) return true;
    return orr_fail(
        self->error, ORR_INVALID,
        "found %s; expected %s of the box %s: three numbers within %g, such as \"0.5,-2.0,1.2e-006\"",
        shown_line(self).text, what, orr_quote(self->bone).text, ORR_MAX_DISTANCE);
}

static bool read_name(reader *self, const orr_rig_def *so_far, orr_arena *arena) {
    vec3s numbers;
    if (!unquote(self)) return false;
    if (parse_triple(self, &numbers))
        return orr_fail(self->error, ORR_INVALID, "found the numbers %s, so %s; expected a bone's name",
                        shown_line(self).text,
                        so_far->bone_count
                            ? "the box before has too many lines, or this one has lost its name"
                            : "the file starts in the middle of a box");
    size_t length = (size_t)(self->line.end - self->line.begin);
    self->bone = memcpy(orr_arena_alloc(arena, length + 1), self->line.begin, length);
    if (!orr_label.check(&(orr_field){.key = "a bone's name"}, &self->bone, self->error)) return false;
    for (uint32_t i = 0; i < so_far->bone_count; i++)
        if (strcmp(so_far->bones[i].name, self->bone) == 0)
            return orr_fail(self->error, ORR_INVALID,
                            "there is already a bone named %s; expected a name of its own",
                            orr_quote(self->bone).text);
    return true;
}

// A mirrored bone has a negative extent, which is the same box.
static bool read_extents(reader *self, float half_extents[3]) {
    vec3s extents = {0};
    if (!read_triple(self, "the half extents", &extents)) return false;
    extents = glms_vec3_abs(extents);
    orr_put_vec3(half_extents, extents);
    return glms_vec3_min(extents) >= (float)ORR_MIN_SIZE ||
           orr_fail(self->error, ORR_INVALID, "the box %s is flat; expected half extents of at least %g",
                    orr_quote(self->bone).text, ORR_MIN_SIZE);
}

static bool read_axis(reader *self, vec3s axes[3], int index) {
    static const char *const what[] = {"the first axis", "the second axis", "the third axis"};
    if (!read_triple(self, what[index], &axes[index])) return false;
    float length = glms_vec3_norm(axes[index]);
    if (w_abs(length - 1) > axis_tolerance)
        return orr_fail(self->error, ORR_INVALID, "%s of the box %s has length %g; expected a unit vector",
                        what[index], orr_quote(self->bone).text, length);
    for (int other = 0; other < index; other++)
        if (w_abs(glms_vec3_dot(axes[index], axes[other])) > axis_tolerance)
            return orr_fail(self->error, ORR_INVALID,
                            "%s of the box %s is askew; expected it at a right angle to %s", what[index],
                            orr_quote(self->bone).text, what[other]);
    return true;
}

// The third axis only confirms the other two. If it is left-handed, its opposite gives the same box.
static bool read_rotation(reader *self, float rotation[4]) {
    mat3s frame = {0};
    vec3s *axes = frame.col;
    for (int i = 0; i < 3; i++)
        if (!read_axis(self, axes, i)) return false;
    axes[0] = glms_vec3_normalize(axes[0]);
    axes[2] = glms_vec3_normalize(glms_vec3_cross(axes[0], axes[1]));
    axes[1] = glms_vec3_cross(axes[2], axes[0]);
    memcpy(rotation, orr_unit_rotation(glms_mat3_quat(frame).raw).raw, sizeof(float[4]));
    return true;
}

static bool read_boxes(reader *self, orr_arena *arena, orr_rig_def *rig) {
    orr_part *bones = orr_arena_alloc(arena, ORR_MAX_PARTS * sizeof *bones);
    for (*rig = (orr_rig_def){bones, 0}; orr_next_line(&self->line); rig->bone_count++) {
        if (rig->bone_count == ORR_MAX_PARTS)
            return orr_fail(self->error, ORR_LIMIT, "too many bones; expected at most %d", ORR_MAX_PARTS);
        orr_part *bone = &bones[rig->bone_count];
        vec3s centre = {0};
        if (!read_name(self, rig, arena) || !read_extents(self, bone->shape.half_extents) ||
            !read_triple(self, "the centre", &centre) || !read_rotation(self, bone->rotation))
            return false;
        bone->shape.type = ORR_BOX;
        bone->name = self->bone;
        orr_put_vec3(bone->position, centre);
    }
    return rig->bone_count > 0 ||
           orr_fail(self->error, ORR_INVALID, "the rig is empty; expected a bone's name in double quotes");
}

bool orr_rig_read(orr_source *source, orr_arena *arena, orr_rig_def *rig, orr_error *error) {
    ORR_EXACT_FLOATS;
    if (!orr_source_decode(source, error) || !orr_source_decode_ansi(source, error)) return false;
    reader self = {{orr_source_text(source)}, .error = error};
    return read_boxes(&self, arena, rig) ||
           orr_blame(source, (size_t)(self.line.begin - orr_source_text(source)), error);
}
