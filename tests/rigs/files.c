// Rig files, as 3ds Max and its users save them.
#include "formats/rig.h"
#include "tests/rigs/support.h"

PROGRAM_SUITE(rig_file);

static const char TAIL[] =
    "\"3,2,1\"\n\"10,20,-30\"\n\"1.2e-006,1.0,-6.7E-007\"\n\"0.6,0.0,0.8\"\n\"0.8,0,-0.6\"\n";

static const orr_part *read_rig(orr_bytes bytes, orr_error *error) {
    orr_source source = {"rig.txt"};
    orr_buffer_append(&source.bytes, bytes.data, bytes.size);
    orr_rig_def rig;
    bool good = orr_rig_read(&source, test_arena(), &rig, error);
    orr_buffer_free(&source.bytes);
    return good ? rig.bones : NULL;
}

static orr_bytes bytes_of(const char *text) {
    return (orr_bytes){(const uint8_t *)text, strlen(text)};
}

static const char *lines_of(v3 half, v3 centre, const v3 axes[3]) {
    const char *text = text_of("\"bone\"\r\n\"%g,%g,%g\"\r\n\"%g,%g,%g\"\r\n", half.x, half.y, half.z,
                               centre.x, centre.y, centre.z);
    for (int i = 0; i < 3; i++) text = text_of("%s\"%g,%g,%g\"\r\n", text, axes[i].x, axes[i].y, axes[i].z);
    return text;
}

// A point just inside each corner that the file's own numbers give is in the box, and one just outside is
// not.
Test(rig_file, a_box_is_where_its_axes_say_however_it_is_turned_mirrored_and_scaled) {
    dice rng = {7};
    for (int trial = 0; trial < 40; trial++) {
        float rotation[4];
        random_rotation(&rng, rotation);
        v3 centre = random_v3(&rng, 40), axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
        double half[3];
        for (int i = 0; i < 3; i++) {
            axes[i] = v3_add((v3){0}, v3_rotate(rotation, axes[i]), roll(&rng, 2) ? 1 : -1);
            half[i] = uniform(&rng, 2, 9) * (roll(&rng, 2) ? 1 : -1);
        }
        scratch_file("rig.txt", lines_of(V3(half), centre, axes));
        orr_world *world =
            world_from("{'bodies': [{'rig': 'rig.txt', 'scale': 0.0254, 'position': [5, 0, 0]}]}");
        for (unsigned corner = 0; corner < 32; corner++) {
            v3 at = centre;
            for (unsigned i = 0; i < 3; i++)
                at = v3_add(at, axes[i],
                            half[i] * (corner >> i & 1 ? 1 : -1) * (corner / 8 == i ? 1.02 : 0.98));
            orr_probe point = {ORR_PROBE_SPHERE, .radius = 1e-4F};
            PUT(point.origin, v3_add((v3){5, 0, 0}, at, 0.0254));
            const orr_overlap *found;
            size_t count;
            cr_assert(orr_world_overlap(world, &point, 1, &found, &count, NULL));
            cr_assert_eq(count, corner / 8 == 3, "trial %d, corner %u", trial, corner);
        }
        orr_world_destroy(world);
    }
}

static orr_bytes as_utf16(const uint16_t *name, size_t length, bool marked) {
    orr_buffer out = {0};
    if (marked) orr_buffer_append(&out, "\xff\xfe", 2);
    orr_buffer_append(&out, "\"", 2);
    orr_buffer_append(&out, name, 2 * length);
    for (const char *at = text_of("\"\r\n%s", TAIL); *at; at++) orr_buffer_append(&out, (char[]){*at, 0}, 2);
    return keep_bytes(&out);
}

Test(rig_file, a_name_in_any_language_and_encoding_comes_out_as_utf8) {
    const uint16_t pelvis[] = {0x9aa8, 0x76e4};
    const struct {
        orr_bytes file;
        const char *name;
    } cases[] = {
        {bytes_of(text_of("\xef\xbb\xbf\"\xd1\x82\xd0\xb0\xd0\xb7\"\n%s", TAIL)), "\xd1\x82\xd0\xb0\xd0\xb7"},
        {as_utf16(pelvis, 2, true), "\xe9\xaa\xa8\xe7\x9b\xa4"},
        {as_utf16(pelvis, 2, false), "\xe9\xaa\xa8\xe7\x9b\xa4"},
        {bytes_of(text_of("\"Gr\xf6\xdf\x65 \x8cil\"\r\n%s", TAIL)), "Gr\xc3\xb6\xc3\x9f\x65 \xc5\x92il"},
        {bytes_of(text_of("\n\n  \"arm, left #1\" \n\n%s\n\n\x1a", TAIL)), "arm, left #1"},
        {bytes_of("01\n3, 2, 1\n10,20,-30\n0,1,0\n.6,0,.8\n.8,0,-.6"), "01"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        orr_error error = {0};
        const orr_part *bone = read_rig(cases[i].file, &error);
        cr_assert(bone, "case %zu: %s", i, error.message);
        cr_expect_str_eq(bone->name, cases[i].name);
        cr_expect_eq(bone->position[2], -30);
        expect_near(v3_rotate(bone->rotation, (v3){0, 1, 0}).z, 0.8, 1e-5);
    }
}

Test(rig_file, a_fault_is_refused_with_its_line_and_what_was_expected) {
    const char *box = text_of("\"hip\"\n%s", TAIL);
    const char *cases[][2] = {
        {TAIL, "rig.txt:1:2: found the numbers '3,2,1', so the file starts in the middle of a box; expected "
               "a bone"},
        {text_of("%s%s", box, TAIL),
         "rig.txt:7:2: found the numbers '3,2,1', so the box before has too many lines"},
        {"\"hip\"\n\"1,1,1\"\n",
         "rig.txt:2:8: the file ends in the middle of the box 'hip'; expected the centre"},
        {text_of("\"arm\"\n\"1,1,1\"\n%s", box),
         "rig.txt:3:2: found 'hip'; expected the centre of the box 'arm'"},
        {"\"hip\"\n\"1,5,1,5,1,5\"", "rig.txt:2:2: found '1,5,1,5,1,5'; expected the half extents"},
        {"\"hip\"\n\"1,1,-1.#IND\"", "rig.txt:2:2: found '1,1,-1.#IND'; expected the half extents"},
        {"\"hip\"\n\"1,1,1e999\"", "rig.txt:2:2: "},
        {"\"hip\"\n\"1,1\"\n\"1\"", "rig.txt:2:2: found '1,1'"},
        {"\"hip\"\n\"1,1,1", "rig.txt:2:1: this line has a double quote at one end only"},
        {"\"hip\"\n\"1,0,1\"", "rig.txt:2:2: the box 'hip' is flat"},
        {"hip\n1,1,1\n0,0,0\n2,0,0",
         "rig.txt:4:1: the first axis of the box 'hip' has length 2; expected a unit"},
        {"hip\n1,1,1\n0,0,0\n1,0,0\n0,1,0\n0,1,0", "rig.txt:6:1: the third axis of the box 'hip' is askew"},
        {text_of("%s%s", box, box), "rig.txt:7:2: there is already a bone named 'hip'"},
        {text_of("\"\"\n%s", TAIL), "rig.txt:1:2: "},
        {text_of("\"\xe3\xee\xeb\xee\xe2\xe0\"\n%s", TAIL), "expected UTF-8, UTF-16 or Windows-1252"},
        {" \r\n", "the rig is empty"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        orr_error error = {0};
        cr_expect_null(read_rig(bytes_of(cases[i][0]), &error), "case %zu", i);
        expect_text(error.message, double_quoted(cases[i][1]));
    }
}

Test(rig_file, it_may_have_256_bones_and_no_more) {
    const char *text = "";
    orr_error error = {0};
    for (int i = 0; i < ORR_MAX_PARTS; i++) text = text_of("%s\"%d\"\n%s", text, i, TAIL);
    cr_expect(read_rig(bytes_of(text), &error), "%s", error.message);
    cr_expect_null(read_rig(bytes_of(text_of("%s\"more\"\n%s", text, TAIL)), &error));
    expect_text(error.message, "rig.txt:1537:1: too many bones");
}

Test(rig_file, a_scene_that_misuses_rigs_is_told_where) {
    write_boxer("a.txt", (v3){1, 0, 0}, 0);
    scratch_file("other.txt", box_lines("tail", (v3){1, 1, 1}, (v3){0}, 0));
    const char *cases[][3] = {
        {"'rig': 'a.txt', 'hurt': ['fost']", "",
         "there is no bone or part 'fost'; the nearest name is 'fist'"},
        {"'rig': 'a.txt', 'animation': 'wav'", "",
         ":2:31: there is no animation 'wav'; the nearest name is 'wave'"},
        {"'rig': 'other.txt', 'animation': 'wave'", "", "moves no bone of the rig 'other.txt'"},
        {"'rig': 'a.txt', 'animation': 'wave', 'motion': 'static'", "",
         "a static rig cannot have an 'animation'"},
        {"'rig': 'a.txt', 'bone_materials': {'fist': 3}", "", "expected the name of a material"},
        {"'sphere': 1, 'animation': 'wave'", "", "a body with no bones cannot have 'animation'"},
        {"'plane': [0, 1, 0, 0], 'hurt': true", "", "a plane or mesh cannot have 'hurt'"},
        {"'sphere': 1", ", 'then': 'wove'", ":3:66: there is no animation 'wove'"},
        {"'sphere': 1", ", 'swings': [{'hit': 'foot', 'until': 1}]", "there is no bone or part 'foot'"},
        {"'sphere': 1", ", 'swings': [{'hit': true, 'until': 2}]", "swing 1 is from 0 until 2"},
        {"'sphere': 1", "}, 'b': {'frames': ['a.txt', 'other.txt'], 'seconds': 1",
         "'other.txt' lacks the bone 'trunk'"},
        {"'sphere': 1", "}, 'wave': {'frames': 'a.txt', 'seconds': 1", "already an animation named 'wave'"},
    };
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++)
        expect_bad_scene(
            text_of("{'bodies': [\n{%s}],\n'animations': {'wave': {'frames': 'a.txt', 'seconds': 1%s}}}",
                    cases[i][0], cases[i][1]),
            cases[i][2]);
}
