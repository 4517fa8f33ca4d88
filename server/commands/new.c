// `orrery new`: starts a project as a copy of a built-in game.
#include "base/error.h"
#include "schema/text.h"
#include "server/built_in.h"
#include "server/output.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MAX_NAME_BYTES = 64, MAX_SHOWN_BYTES = 2 * PATH_MAX };

static const char *const games[] = {"shooter", "fighter", "race", NULL};
static const char *const editor_files[] = {"orrery.d.lua", ".luarc.json", NULL};

typedef struct new_options {
    uint32_t from;
    bool json;
} new_options;

static const flag new_flags[] = {{{ORR_FIELD("--from", orr_word, new_options, from), .words = games},
                                  "GAME",
                                  "the game to start from: shooter, fighter or race",
                                  "shooter"},
                                 {0}};

typedef struct project {
    const char *folder, *name;
    ORR_ARRAY(const char *) made; // files and folders, in order
    orr_arena arena;
} project;

static const char *joined(project *self, const char *a, const char *b, const char *c) {
    size_t size = strlen(a) + strlen(b) + strlen(c) + 1;
    char *text = orr_arena_alloc(&self->arena, size);
    snprintf(text, size, "%s%s%s", a, b, c);
    return text;
}

static bool refuse_path(const char *path, orr_error *error) {
    if (errno == EEXIST)
        orr_fail(error, ORR_CONFLICT, "it exists already; expected a new name");
    else
        orr_fail(error, ORR_SYSTEM_ERROR, "cannot make it: %s", strerror(errno));
    return orr_blame_file(path, error);
}

// The name goes into a scene as it is, and into commands that the user is to type.
static bool read_name(project *self, const char *given, orr_error *error) {
    char *folder = orr_arena_copy(&self->arena, given, strlen(given) + 1);
    for (size_t end = strlen(folder); end > 1 && folder[end - 1] == '/';) folder[--end] = '\0';
    self->folder = folder;
    self->name = strrchr(folder, '/') ? strrchr(folder, '/') + 1 : folder;
    size_t length = strlen(self->name);
    bool plain = length > 0 && length <= MAX_NAME_BYTES && self->name[0] != '.' &&
                 !strpbrk(self->name, "\"\\") && orr_utf8_span(self->name, length) == length;
    for (size_t at = 0, step = 0; plain && at < length; at += step) {
        step = orr_utf8_step(self->name + at, length - at);
        plain = !orr_is_control(self->name + at, step);
    }
    return plain || orr_fail(error, ORR_INVALID,
                             "orrery new: the name is %s; expected 1 to %d bytes of text, with no leading "
                             "dot, quote or backslash",
                             orr_quote(self->name).text, MAX_NAME_BYTES);
}

static bool write_file(project *self, const char *name, orr_bytes bytes, orr_error *error) {
    const char *path = joined(self, self->folder, "/", name);
    for (const char *slash = path + strlen(self->folder); (slash = strchr(slash + 1, '/'));) {
        char *folder = orr_arena_copy(&self->arena, path, strlen(path) + 1);
        folder[slash - path] = '\0';
        if (mkdir(folder, 0777) == 0) *ORR_APPEND(&self->made) = folder;
    }
    FILE *file = fopen(path, "wxe");
    if (!file) return refuse_path(path, error);
    *ORR_APPEND(&self->made) = path;
    bool written = fwrite(bytes.data, 1, bytes.size, file) == bytes.size;
    return (fclose(file) == 0 && written) || refuse_path(path, error);
}

static bool write_scene(project *self, orr_bytes scene, const char *old_script, orr_error *error) {
    orr_buffer text = {0};
    size_t length = strlen(old_script);
    const char *script = joined(self, self->name, ".lua", "");
    for (size_t at = 0; at < scene.size;) {
        bool is_script = scene.size - at >= length && memcmp(scene.data + at, old_script, length) == 0;
        orr_buffer_append(&text, is_script ? (const void *)script : scene.data + at,
                          is_script ? strlen(script) : 1);
        at += is_script ? length : 1;
    }
    bool good = write_file(self, joined(self, self->name, ".json", ""), orr_buffer_bytes(&text), error);
    orr_buffer_free(&text);
    return good;
}

static bool write_project(project *self, const char *game, orr_error *error) {
    orr_bundle bundle = {0};
    const char *old_script = joined(self, game, ".lua", "");
    bool good =
        built_in_open(game, &bundle) || orr_fail(error, ORR_NOT_FOUND, "this build has no game %s", game);
    good = good && write_scene(self, orr_buffer_bytes(&bundle.files.items[0]->bytes), old_script, error);
    for (uint32_t i = 1; good && i < bundle.files.count; i++) {
        const orr_bundle_file *file = bundle.files.items[i];
        good = write_file(
            self, strcmp(file->name, old_script) == 0 ? joined(self, self->name, ".lua", "") : file->name,
            orr_buffer_bytes(&file->bytes), error);
    }
    for (const char *const *name = editor_files; good && *name; name++)
        good = write_file(self, *name, built_in_file(*name), error);
    orr_bundle_free(&bundle);
    return good;
}

// As one word of a shell's, whatever is in it.
static void print_word(const char *text) {
    bool is_plain = !strpbrk(text, " !\"#$&'()*;<>?[\\]^`{|}~");
    if (!is_plain) putchar('\'');
    for (; *text; text++) printf(*text == '\'' ? "'\\''" : "%c", *text);
    if (!is_plain) putchar('\'');
}

static void print_advice(project *self, const char *stem) {
    char shown[MAX_SHOWN_BYTES];
    orr_escape(shown, sizeof shown, stem);
    printf("Made a game, whose rules are in %s.lua. To play it, and reload it whenever you save:\n\n", shown);
    printf("    orrery serve ");
    print_word(joined(self, shown, ".json", ""));
    printf(" --watch\n");
}

static void print_paths(project *self, const char *stem) {
    json_result result;
    orr_writer *writer = result_open(&result);
    orr_write_string(orr_key(writer, "scene"), joined(self, stem, ".json", ""));
    orr_write_string(orr_key(writer, "rules"), joined(self, stem, ".lua", ""));
    result_print(&result);
}

static exit_status new_main(const void *options, const char *const *operands) {
    const new_options *given = options;
    project self = {0};
    orr_error error;
    bool good = read_name(&self, operands[0], &error) &&
                (mkdir(self.folder, 0777) == 0 || refuse_path(self.folder, &error));
    if (good) *ORR_APPEND(&self.made) = self.folder;
    good = good && write_project(&self, games[given->from], &error);
    if (good) (given->json ? print_paths : print_advice)(&self, joined(&self, self.folder, "/", self.name));
    // Half a project would stand in the way of a second try.
    while (!good && self.made.count > 0) remove(self.made.items[--self.made.count]);
    ORR_RELEASE_ARRAY(&self.made);
    orr_arena_free(&self.arena);
    return good ? EXIT_DONE : refuse(&error);
}

const subcommand new_subcommand = {
    .name = "new",
    .operands = "NAME",
    .summary = "Start a game of your own, in a new folder",
    .groups = FLAG_GROUPS({new_flags}, {json_flags, offsetof(new_options, json)}),
    .options_size = sizeof(new_options),
    .run = new_main,
};
