// Completions for bash, zsh and fish: subcommands, flags, the words that a flag takes, and else files.
#include "server/manual/manual.h"
#include "server/settings.h"

#include <stdio.h>

static void each_flag(const subcommand *command, void (*print)(const subcommand *, const flag *)) {
    invocation listed;
    invocation_open(&listed, command);
    for (uint32_t i = 0; i < listed.settings.count; i++) print(command, listed.settings.items[i].flag);
    invocation_close(&listed);
}

static void print_words(const flag *which) {
    for (const char *const *word = which->field.words; *word; word++)
        if (**word) printf(word[1] ? "%s " : "%s", *word);
}

static bool takes_path(const flag *which) {
    return which->argument && (strstr(which->argument, "FILE") || strstr(which->argument, "DIR"));
}

// For the inside of single quotes, with a backslash before each of the `special` characters.
static void print_quoted(const char *text, const char *special) {
    for (; *text; text++) printf(*text == '\'' ? "'\\''" : strchr(special, *text) ? "\\%c" : "%c", *text);
}

static void print_bash_name(const subcommand *command, const flag *which) {
    (void)command;
    printf(" %s", which->field.key);
}

static void print_bash_words(const subcommand *command, const flag *which) {
    if (!which->field.words) return;
    printf("    '%s %s '*) words='", command->name, which->field.key);
    print_words(which);
    puts("' ;;");
}

void print_bash_completions(void) {
    printf("_orrery() {\n    local words=\n    case \"${COMP_WORDS[1]} $3 $2\" in\n");
    for (const subcommand *const *each = known_subcommands(); *each; each++) {
        each_flag(*each, print_bash_words);
        printf("    '%s '*' -'*) words='--help", (*each)->name);
        each_flag(*each, print_bash_name);
        puts("' ;;");
    }
    printf("    esac\n    [ \"$COMP_CWORD\" != 1 ] || words='--help --version");
    for (const subcommand *const *each = known_subcommands(); *each; each++) printf(" %s", (*each)->name);
    puts("'\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\ncomplete -o default -F "
         "_orrery orrery");
}

static void print_zsh_flag(const subcommand *command, const flag *which) {
    (void)command;
    printf(" \\\n    '%s%s[", which->field.key, which->argument ? "=" : "");
    print_quoted(which->help, "[]:\\");
    printf(which->argument ? "]:" : "]");
    if (which->argument) print_quoted(which->argument, ":");
    if (which->field.words) {
        printf(":(");
        print_words(which);
        printf(")");
    } else if (which->argument) {
        printf(takes_path(which) ? ":_files" : ": ");
    }
    putchar('\'');
}

void print_zsh_completions(void) {
    printf("#compdef orrery\nif ((CURRENT == 2)); then\n    local -a subcommands=(\n");
    for (const subcommand *const *each = known_subcommands(); *each; each++) {
        printf("        '%s:", (*each)->name);
        print_quoted((*each)->summary, "");
        puts("'");
    }
    puts("    )\n    _describe command subcommands\n    return\nfi\nshift words\n((CURRENT--))\ncase "
         "$words[1] in");
    for (const subcommand *const *each = known_subcommands(); *each; each++) {
        printf("%s) _arguments '--help' '*:file:_files'", (*each)->name);
        each_flag(*each, print_zsh_flag);
        puts(" ;;");
    }
    puts("esac");
}

static void print_fish_flag(const subcommand *command, const flag *which) {
    printf("complete -c orrery -n '__fish_seen_subcommand_from %s' -l %s", command->name,
           which->field.key + 2);
    if (which->argument) printf(takes_path(which) ? " -r" : " -x");
    if (which->field.words) {
        printf(" -a '");
        print_words(which);
        putchar('\'');
    }
    printf(" -d '");
    print_quoted(which->help, "\\");
    puts("'");
}

void print_fish_completions(void) {
    for (const subcommand *const *each = known_subcommands(); *each; each++) {
        printf("complete -c orrery -n __fish_use_subcommand -f -a %s -d '", (*each)->name);
        print_quoted((*each)->summary, "\\");
        puts("'");
        each_flag(*each, print_fish_flag);
    }
}
