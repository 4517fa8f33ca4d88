// orrery(1), in roff.
#include "server/manual/manual.h"
#include "server/settings.h"

#include <stdio.h>

static void print_roff(const char *before, const char *text, const char *after) {
    printf("%s\\&", before);
    for (; *text; text++)
        printf(*text == '\\' ? "\\e" : *text == '-' ? "\\-" : *text == '\n' ? " " : "%c", *text);
    fputs(after, stdout);
}

static void print_flag(const flag *shown, bool configurable) {
    print_roff(".TP\n\\fB", shown->field.key, "\\fR");
    if (shown->argument) print_roff(" \\fI", shown->argument, "\\fR");
    if (configurable) print_roff(", ", variable_for(shown->field.key).text, "");
    print_roff("\n", shown->help, shown->field.required ? " (required)" : "");
    if (shown->fallback) print_roff(" (", shown->fallback, ")");
    putchar('\n');
}

static void print_subcommand(const subcommand *command) {
    printf(".SS \"orrery %s", command->name);
    print_roff(" ", command->operands, "\"\n");
    print_roff("", command->summary, ".\n");
    if (command->print_notes) {
        puts(".nf");
        command->print_notes();
        puts(".fi");
    }
    invocation listed;
    invocation_open(&listed, command);
    for (uint32_t i = 0; i < listed.settings.count; i++)
        print_flag(listed.settings.items[i].flag, command->configurable);
    invocation_close(&listed);
}

void print_man_page(void) {
    puts(".TH ORRERY 1 \"\" \"Orrery " ORR_RELEASE "\"\n.SH NAME\norrery \\- " PROGRAM_SUMMARY "\n"
         ".SH SYNOPSIS\n.B orrery\n.I COMMAND\n.RI [ OPERAND ...]\n.RI [ FLAG ...]\n.SH COMMANDS");
    for (const subcommand *const *each = known_subcommands(); *each; each++) print_subcommand(*each);
    print_roff(".SH ENVIRONMENT\nThis holds for the flags that are shown with a variable.\n", SETTINGS_NOTE,
               "\n");
    print_roff(".SH \"EXIT STATUS\"\n", EXIT_STATUS_NOTE, "\n");
    puts(".SH \"SEE ALSO\"\nThe manual, in\n.I share/doc/orrery\nunder the prefix that Orrery is installed "
         "in.");
}
