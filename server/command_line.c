// Reading the command line into a subcommand's options, and printing its help.
#include "server/command_line.h"

#include "base/error.h"
#include "base/memory.h"
#include "orrery/host.h"
#include "schema/text.h"
#include "server/output.h"
#include "server/settings.h"

#include <stdio.h>

const flag json_flags[] = {{{.key = "--json", .type = &orr_bools, .size = sizeof(bool)},
                            NULL,
                            "print the result as one JSON object"},
                           {0}};

static const subcommand *const *known;

const subcommand *const *known_subcommands(void) {
    return known;
}

static exit_status print_overview(const subcommand *const *subcommands, FILE *out) {
    fprintf(out, "Orrery is " PROGRAM_SUMMARY ".\n\nusage: orrery COMMAND ...\n\n");
    for (; *subcommands; subcommands++)
        fprintf(out, "  %-8s %s\n", (*subcommands)->name, (*subcommands)->summary);
    fprintf(out, "\n`orrery COMMAND --help` says more, and `orrery --version` names the release.\n"
                 "Exit status: " EXIT_STATUS_NOTE "\n");
    return out == stdout ? EXIT_DONE : EXIT_BAD_INPUT;
}

static exit_status print_help(const invocation *self) {
    const setting *first = self->settings.items, *end = first + self->settings.count;
    printf("usage: orrery %s %s", self->command->name, self->command->operands);
    for (const setting *each = first; each < end; each++)
        if (each->flag->field.required) printf(" %s %s", each->flag->field.key, each->flag->argument);
    printf(" [FLAG...]\n\n%s.\n", self->command->summary);
    if (self->command->print_notes) self->command->print_notes();
    printf("\n");
    for (const setting *each = first; each < end; each++) {
        const flag *shown = each->flag;
        printf("  %s %-*s %s", shown->field.key, ORR_MAX(0, 23 - (int)strlen(shown->field.key)),
               shown->argument ? shown->argument : "", shown->help);
        printf(shown->fallback ? " (%s)\n" : "\n", shown->fallback);
    }
    if (self->command->configurable) printf("\n%s\n", SETTINGS_NOTE);
    return EXIT_DONE;
}

static setting *find_setting(const invocation *self, const char *argument, orr_error *error) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(argument, "="), argument);
    orr_guess guess = {.wrong = name};
    orr_guess_offer(&guess, "--help");
    for (uint32_t i = 0; i < self->settings.count; i++) {
        const char *key = self->settings.items[i].flag->field.key;
        if (strcmp(key, name) == 0) return &self->settings.items[i];
        orr_guess_offer(&guess, key);
    }
    orr_fail(error, ORR_INVALID, "unknown flag %s; the nearest known one is \"%s\"", orr_quote(name).text,
             guess.nearest);
    return NULL;
}

// Compares the operands with the words of the usage line.
static bool check_operands(const invocation *self, orr_error *error) {
    uint32_t taken = 0;
    for (const char *word = self->command->operands; *word; taken++) {
        int length = (int)strcspn(word, " ");
        if (taken >= self->operands.count && *word != '[')
            return orr_fail(error, ORR_INVALID, "%.*s is missing", length, word);
        word += length + (word[length] == ' ');
    }
    return taken >= self->operands.count || strstr(self->command->operands, "...") ||
           orr_fail(error, ORR_INVALID, "%s is one argument too many",
                    orr_quote(self->operands.items[taken]).text);
}

static bool complete(const invocation *self, orr_error *error) {
    for (uint32_t i = 0; i < self->settings.count; i++) {
        setting *each = &self->settings.items[i];
        if (each->seen) continue;
        if (each->flag->field.required)
            return orr_fail(error, ORR_INVALID, "\"%s %s\" is missing: %s", each->flag->field.key,
                            each->flag->argument, each->flag->help);
        if (each->flag->fallback && !set_from_text(each, each->flag->fallback, error)) return false;
    }
    return true;
}

static bool parse(invocation *self, char **arguments, orr_error *error) {
    for (char **at = arguments; *at; at++) {
        if (**at != '-') {
            *ORR_APPEND(&self->operands) = *at;
            continue;
        }
        setting *found = find_setting(self, *at, error);
        if (!found) return false;
        if (found->seen) return orr_fail(error, ORR_INVALID, "\"%s\" is given twice", found->flag->field.key);
        const char *equals = strchr(*at, '='), *text = equals ? equals + 1 : NULL;
        if (!equals && found->flag->argument && at[1] && strncmp(at[1], "--", 2) != 0) text = *++at;
        if (!set_from_text(found, text, error)) return false;
    }
    if (self->command->configurable && !(read_variables(self, error) && read_config(self, error)))
        return false;
    bool good = check_operands(self, error) && complete(self, error);
    *ORR_APPEND(&self->operands) = NULL;
    return good;
}

static bool asks_for_help(const char *argument) {
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static exit_status invoke(const subcommand *command, char **arguments, bool help) {
    invocation self;
    invocation_open(&self, command);
    for (char **at = arguments; *at; at++) help = help || asks_for_help(*at);
    exit_status status = EXIT_BAD_INPUT;
    orr_error error;
    if (help)
        status = print_help(&self);
    else if (parse(&self, arguments, &error))
        status = command->run(self.options, self.operands.items);
    else
        say("orrery %s: %s (see orrery %s --help)", command->name, error.message, command->name);
    invocation_close(&self);
    return status;
}

exit_status run_command_line(const subcommand *const *subcommands, char **arguments) {
    known = subcommands;
    if (!*arguments) return print_overview(subcommands, stderr);
    if (strcmp(*arguments, "--version") == 0) {
        printf("orrery %s (simulation version %d, %s)\n", ORR_RELEASE, ORR_SIMULATION_VERSION,
               orr_simd_name(orr_simd_best()));
        return EXIT_DONE;
    }
    bool help = asks_for_help(*arguments) || strcmp(*arguments, "help") == 0;
    if (help && !*++arguments) return print_overview(subcommands, stdout);
    orr_guess guess = {.wrong = *arguments};
    for (; *subcommands; subcommands++) {
        if (strcmp((*subcommands)->name, guess.wrong) == 0) return invoke(*subcommands, arguments + 1, help);
        orr_guess_offer(&guess, (*subcommands)->name);
    }
    say("orrery: unknown command %s; the nearest known one is \"%s\" (see orrery --help)",
        orr_quote(guess.wrong).text, guess.nearest);
    return EXIT_BAD_INPUT;
}
