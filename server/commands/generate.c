// `orrery generate`: prints the man page, shell completions or the scenes' JSON Schema.
#include "server/manual/manual.h"
#include "server/output.h"

static const char *const names[] = {"man", "bash", "zsh", "fish", "schema", NULL};
static void (*const printers[])(void) = {print_man_page, print_bash_completions, print_zsh_completions,
                                         print_fish_completions, print_scene_schema};

static exit_status generate_main(const void *options, const char *const *operands) {
    (void)options;
    int chosen = 0;
    orr_error error;
    if (!orr_word.read(&(orr_field){.key = "orrery generate", .words = names},
                       &(orr_value){.type = ORR_STRING, .text = operands[0]}, &chosen,
                       &(orr_reading){.error = &error}))
        return refuse(&error);
    printers[chosen]();
    return EXIT_DONE;
}

const subcommand generate_subcommand = {
    .name = "generate",
    .operands = "man|bash|zsh|fish|schema",
    .summary = "Print the man page, a shell's completions, or the JSON Schema of scenes",
    .groups = FLAG_GROUPS({0}),
    .run = generate_main,
};
