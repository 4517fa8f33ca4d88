// Every text format, as people save it. Each gives the clean file's result, or a message that names the
// cause.
#include "base/hash.h"
#include "formats/scene.h"
#include "proto/codec.h"
#include "server/daemon/token.h"
#include "server/net/listener.h"
#include "server/output.h"
#include "tests/support/program.h"

#include <sys/stat.h>

PROGRAM_SUITE(as_saved);

// All the files are kept here.
#define FOLDER "my sc\xc3\xa8nes \xe5\x9c\xba\xe6\x99\xaf/"

static const char *path_of(const char *name) {
    return scratch_path(text_of(FOLDER "%s", name));
}

// Each reader gives its result, or else its message after a "!".

static const char *by_running(const char *const *arguments) {
    program_run run = run_program(arguments);
    return run.status ? text_of("!%s", run.err) : run.out;
}

static const char *by_playing(void) {
    return by_running(ARGUMENTS("run", path_of("scene.json"), "--commands", path_of("moves.jsonl"),
                                "--ticks=2", "--threads=1", "--trace=/dev/stdout", "--json"));
}

static const char *by_solving(void) {
    return by_running(ARGUMENTS("path", path_of("yard.map"), path_of("yard.scen")));
}

static const char *by_loading(void) {
    orr_bundle bundle = {0};
    orr_bundle_open(&bundle, path_of("scene.json"));
    orr_scene scene;
    orr_error error;
    orr_world *world =
        orr_scene_load_with(&bundle, &(orr_scene_options){.model_encoding = &orr_msgpack}, &scene, &error);
    const char *result = world ? text_of("%llx", (unsigned long long)orr_world_hash(world)) : NULL;
    for (uint32_t i = 0; world && i < scene.look.materials.count; i++) {
        const orr_material *each = &scene.look.materials.items[i];
        result = text_of("%s %s %g %g %g %g", result, each->name, each->color[0], each->color[1],
                         each->color[2], each->color[3]);
    }
    for (const orr_asset *each = scene.assets.items; world && each < scene.assets.items + scene.assets.count;
         each++)
        result = text_of("%s %llx", result,
                         (unsigned long long)orr_hash_bytes(each->bytes.data, each->bytes.size, 0));
    if (!world || scene.notes.count)
        result = text_of("!%s", world ? scene.notes.items[0].message : error.message);
    orr_world_destroy(world);
    orr_scene_free(&scene);
    orr_bundle_free(&bundle);
    return result;
}

static const char *heard;

static void hear(bool refusal, const char *line) {
    (void)refusal;
    heard = text_of("!%s", line);
}

static exit_status keep_settings(const void *options, const char *const *operands) {
    const listener_options *given = options;
    heard = text_of("%g %u %s %s", given->hello_timeout_s, given->max_clients, given->www, operands[0]);
    return EXIT_DONE;
}

static const char *by_configuring(void) {
    const subcommand command = {"serve",
                                "[SCENE]",
                                .groups = FLAG_GROUPS({listener_flags}),
                                .options_size = sizeof(listener_options),
                                .configurable = true,
                                .run = keep_settings};
    say_through(hear);
    run_command_line((const subcommand *[]){&command, NULL},
                     (char *[]){"serve", "--config", (char *)path_of("config.json"), NULL});
    return heard;
}

static const char *by_keying(void) {
    orr_buffer key = {0};
    orr_error error;
    heard = NULL;
    say_through(hear);
    if (!token_read_key(path_of("key"), &key, &error)) return text_of("!%s", error.message);
    const char *text = (const char *)keep_bytes(&key).data;
    return heard ? heard : text;
}

static const struct format {
    const char *name, *clean;
    const char *(*read)(void);
} formats[] = {
    {"scene.json",
     "{'rules': 'game.lua', 'map': 'yard.map',\n'bodies': [\n{'name': 'caf\xc3\xa9', 'sphere': 0.5},\n"
     "{'rig': 'arm.txt', 'motion': 'kinematic', 'hurt': '\xc3\xa9paule'},\n{'mesh': 'ramp.obj'}]}\n",
     by_playing},
    {"moves.jsonl",
     "{'tick': 1, 'do': 'set', 'body': 'caf\xc3\xa9', 'friction': 0.25}\n{'tick': 2, 'do': 'remove', 'body': "
     "2}\n",
     by_playing},
    {"game.lua", "function on_start()\n  world.spawn { name = 'th\xc3\xa9', sphere = 0.25 }\nend\n",
     by_playing},
    {"arm.txt", "'\xc3\xa9paule'\n'2.5,0.5,0.5'\n'0,0,0'\n'1,0,0'\n'0,1,0'\n'0,0,1'\n", by_loading},
    {"ramp.obj", "mtllib ramp.mtl\nv 0 0 0\nv 1.5 0 0\nv 0 0 1\nusemtl Gr\xc3\xbcn\nf 1 2 3\n", by_loading},
    {"ramp.mtl", "newmtl Gr\xc3\xbcn\nKd 0.25 0.5 0.75\nd 0.5\n", by_loading},
    {"yard.map", "type octile\nheight 2\nwidth 3\nmap\n.T.\n...\n", by_solving},
    {"yard.scen", "version 1\n0\tyard.map\t3\t2\t0\t0\t2\t0\t4.0\n", by_solving},
    {"config.json", "{'hello_timeout': 2.5,\n'max_clients': 9, 'www': 'caf\xc3\xa9', 'scene': 'demo'}\n",
     by_configuring},
    {"key", "0123456789abcdef0123456789abcdef\n", by_keying},
};

static const char *read_as(const struct format *format, orr_bytes bytes) {
    scratch_bytes(text_of(FOLDER "%s", format->name), bytes);
    const char *result = format->read();
    scratch_file(text_of(FOLDER "%s", format->name), format->clean);
    // A run ends by saying how long it took.
    return format->read == by_playing && *result != '!'
               ? text_of("%.*s", (int)(strrchr(result, '{') - result), result)
               : result;
}

static orr_bytes bytes_of(const char *text) {
    return (orr_bytes){(const uint8_t *)text, strlen(text)};
}

static const char *clean_results[ORR_COUNT_OF(formats)];

static void save_clean_files(void) {
    cr_assert(mkdir(path_of(""), 0700) == 0);
    for (size_t i = 0; i < ORR_COUNT_OF(formats); i++)
        scratch_file(text_of(FOLDER "%s", formats[i].name), formats[i].clean);
    for (size_t i = 0; i < ORR_COUNT_OF(formats); i++) {
        clean_results[i] = read_as(&formats[i], bytes_of(double_quoted(formats[i].clean)));
        cr_assert(*clean_results[i] && *clean_results[i] != '!', "%s: %s", formats[i].name, clean_results[i]);
    }
}

static const char *replaced(const char *text, const char *old, const char *new) {
    const char *at = strstr(text, old);
    return at ? text_of("%.*s%s%s", (int)(at - text), text, new, replaced(at + strlen(old), old, new)) : text;
}

// The clean files have nothing beyond Latin-1.
static orr_bytes widened(const char *text, size_t unit_bytes, bool big_endian, bool marked) {
    orr_buffer out = {0};
    for (const uint8_t *at = (const uint8_t *)text; *at; marked = false) {
        uint32_t code = marked ? 0xfeff : *at++;
        if (code == 0xc3) code = 0x40U + *at++;
        for (size_t i = 0; i < unit_bytes; i++)
            *orr_buffer_extend(&out, 1) = (uint8_t)(code >> 8 * (big_endian ? unit_bytes - 1 - i : i));
    }
    return keep_bytes(&out);
}

Test(as_saved, no_encoding_or_line_end_changes_the_result) {
    save_clean_files();
    for (size_t i = 0; i < ORR_COUNT_OF(formats); i++) {
        const char *text = double_quoted(formats[i].clean), *crlf = replaced(text, "\n", "\r\n");
        const orr_bytes ways[] = {bytes_of(text_of("\xef\xbb\xbf%s", text)),
                                  bytes_of(crlf),
                                  bytes_of(replaced(text, "\n", "\r")),
                                  bytes_of(replaced(text, "\n", "\r\r\n")),
                                  bytes_of(text_of("\n%s", replaced(text, "\n", " \t\n \n\n"))),
                                  {(const uint8_t *)text, strlen(text) - 1},
                                  widened(crlf, 2, false, true),
                                  widened(text, 2, true, true),
                                  widened(text, 4, false, true),
                                  widened(text, 2, false, formats[i].read == by_keying)};
        for (size_t way = 0; way < ORR_COUNT_OF(ways); way++) {
            const char *result = read_as(&formats[i], ways[way]);
            cr_expect_str_eq(result, clean_results[i], "%s, way %zu: %s", formats[i].name, way, result);
        }
    }
    expect_text(read_as(&formats[ORR_COUNT_OF(formats) - 1], widened(repeated("k", 32), 2, false, false)),
                "looks like UTF-16");
}

#define SAME NULL

// A file, a piece of it, what is typed in its place, and then what is said.
static const char *const habits[][4] = {
    // Comments
    {"scene.json", "\n", " // a\n/* b\n*/", SAME},
    {"scene.json", "'bodies'", "# a\n'bodies'", "scene.json:2:1: found #; expected a key"},
    {"moves.jsonl", "}\n", "} // a\n// b\n", SAME},
    {"config.json", "\n", " // a\n", SAME},
    {"game.lua", "\n", " -- caf\xe9\n", SAME},
    {"arm.txt", "'\xc3\xa9", "# a\n'\xc3\xa9", "expected the half extents of the box '# a'"},
    {"ramp.obj", " 0\n", " 0 # a\n# b\n", SAME},
    {"ramp.mtl", "5\n", "5# a\n# b\n", SAME},
    {"ramp.mtl", "\nKd", " # a\nKd", "no material 'Gr\xc3\xbcn'; the nearest name is 'Gr\xc3\xbcn # a'"},
    {"yard.map", "height", "# a\n// b\nheight", SAME},
    {"yard.scen", "\n0", "\n# 0 yard.map 3 2 0 0 1 1 2\n0", SAME},
    {"key", "\n", "\n# a\n", "all of its lines are part of the key"},
    // Trailing commas
    {"scene.json", "}]}", ",},],}", SAME},
    {"moves.jsonl", "2}", "2,}", SAME},
    {"moves.jsonl", "}\n", "},\n", "found ,; expected nothing after the value"},
    {"config.json", "}", ",}", SAME},
    {"game.lua", " }", ", }", SAME},
    {"arm.txt", "0.5'", "0.5,'", "found '2.5,0.5,0.5,'; expected the half extents"},
    {"ramp.obj", "1 2 3", "1, 2, 3,", "found '1,'; expected a corner"},
    {"ramp.mtl", "0.25 0.5 0.75", "0.25, 0.5, 0.75,", SAME},
    {"yard.map", "...", "...,", "',' is no kind of cell"},
    {"yard.scen", "4.0", "4.0,", "the length is '4.0,'"},
    // Decimal commas
    {"scene.json", "0.5", "0,5", "found 5 (after a decimal comma"},
    {"moves.jsonl", "0.25", "0,25", "found 25 (after a decimal comma"},
    {"config.json", "2.5", "2,5", "found 5 (after a decimal comma"},
    {"game.lua", "0.25", "0,25", "a number needs a decimal point, not a comma"},
    {"arm.txt", ".5", ",5", "found '2,5,0,5,0,5'; expected the half extents"},
    {"ramp.obj", "1.5", "1,5", "found '1,5'; expected three numbers such as 0.5, with a decimal point"},
    {"ramp.mtl", "0.", "0,", SAME},
    {"ramp.mtl", "0.25 0.5 0.75", "0.25;0.5;0.75",
     "ramp.mtl:2:1: note: 'Kd 0.25;0.5;0.75' is not understood"},
    {"yard.scen", "4.0", "4,0", "the length is '4,0'; expected a number such as 2 or 2.5"},
    // Letter case
    {"scene.json", "sphere", "Sphere", "unknown key 'Sphere' in a body; the nearest known one is 'sphere'"},
    {"scene.json", "kinematic", "KINEMATIC", "expected a known word, such as 'kinematic'"},
    {"scene.json", "ramp.obj", "Ramp.OBJ", "letter case counts here, and the file is named 'ramp.obj'"},
    {"moves.jsonl", "remove", "Remove", "expected a known word, such as 'remove'"},
    {"config.json", "max_clients", "Max-Clients", SAME},
    {"game.lua", "spawn", "Spawn", "Spawn"},
    {"ramp.obj", "\nv ", "\nV ", "found 'V'; expected an OBJ statement, such as v"},
    {"ramp.obj", "ramp.mtl", "RAMP.MTL", "letter case counts here, and the file is named 'ramp.mtl'"},
    {"ramp.obj", "usemtl G", "usemtl g", "no material 'gr\xc3\xbcn'; the nearest name is 'Gr\xc3\xbcn'"},
    {"ramp.mtl", "Kd", "KD", SAME},
    {"yard.map", "type octile", "TYPE Octile", SAME},
    {"yard.map", "T", "t", "'t' is no kind of cell; expected one of . G S @ O T W"},
    {"yard.scen", "version", "Version", SAME},
    // Windows-1252
    {"scene.json", "\xc3\xa9", "\xe9", "a string holds a malformed character; expected UTF-8"},
    {"config.json", "\xc3\xa9", "\xe9", "a string holds a malformed character; expected UTF-8"},
    {"game.lua", "\xc3\xa9", "\xe9", "UTF-8"},
    {"ramp.obj", "\xc3\xbc", "\xfc", SAME},
    {"ramp.mtl", "\xc3\xbc", "\xfc", SAME},
    {"arm.txt", "\xc3\xa9", "\xe9",
     "arm.txt:1:2: note: this file is not Unicode, and Windows-1252 gives '\xc3\xa9paule'"},
    // What cannot be seen
    {"scene.json", "\xc3\xa9", "e\xcc\x81",
     "no bone or part 'e\\u0301paule'; the nearest name is '\xc3\xa9paule'"},
    {"scene.json", "'sphere'", "'sphere\xe2\x80\x8b'", "unknown key 'sphere\\u200b'"},
    {"moves.jsonl", "\n{", "\n\xef\xbb\xbf{", "(a byte order mark, as when two files are joined)"},
    {"ramp.obj", "v 0 0 0",
     "v 0\xc2\xa0"
     "0 0",
     "found '0\\u00a00'"},
    {"ramp.mtl", "d 0.5", "map_Kd gone.png", "ramp.mtl: note: its image is left out: "},
};

Test(as_saved, a_habit_of_typing_changes_nothing_or_is_named) {
    save_clean_files();
    for (size_t i = 0; i < ORR_COUNT_OF(habits); i++) {
        size_t which = 0;
        while (strcmp(formats[which].name, habits[i][0]) != 0) which++;
        const char *typed = replaced(formats[which].clean, habits[i][1], habits[i][2]);
        cr_assert_str_neq(typed, formats[which].clean, "habit %zu", i);
        const char *result = read_as(&formats[which], bytes_of(double_quoted(typed)));
        if (habits[i][3] == SAME)
            cr_expect_str_eq(result, clean_results[which], "habit %zu: %s", i, result);
        else
            cr_expect(*result == '!' && strstr(result, double_quoted(habits[i][3])), "habit %zu: %s", i,
                      result);
    }
}

// No file says which code page it is in, and a short word in another looks like Windows-1252.
Test(as_saved, check_shows_what_was_made_of_a_rig_in_a_code_page) {
    const char *const cases[][2] = {{"\xb3okie\xe6", "\xc2\xb3okie\xc3\xa6"},     // Polish
                                    {"\xf2\xe0\xe7", "\xc3\xb2\xc3\xa0\xc3\xa7"}, // Russian
                                    {"\x93\xaa", "\xe2\x80\x9c\xc2\xaa"}};        // Japanese
    const char *scene = scratch_file("scene.json", "{'bodies': [{'rig': 'arm.txt'}]}");
    for (size_t i = 0; i < ORR_COUNT_OF(cases); i++) {
        scratch_file("arm.txt", text_of("'%s'\n1,1,1\n0,0,0\n1,0,0\n0,1,0\n0,0,1\n", cases[i][0]));
        program_run run = run_program(ARGUMENTS("check", scene));
        cr_expect_eq(run.status, 0);
        expect_text(run.err, text_of("gives \"%s\"; if that is wrong, save it as UTF-8", cases[i][1]));
    }
}
