// The command line. Each subcommand and each flag is declared once, here.
#include "server/options.h"

#include "base/error.h"
#include "formats/decimal.h"
#include "schema/fields.h"
#include "schema/text.h"
#include "server/output.h"

static const struct {
    const char *name, *operand;
    const char *default_input; // or NULL if the operand is required
    exit_status (*run)(const options *given);
    const char *summary;
} subcommands[SUBCOMMAND_COUNT] = {
    [SERVE] = {"serve", "[SCENE]", "demo", serve_main, "Run a match in real time, and stream it to clients"},
    [RUN] = {"run", "SCENE", NULL, run_main, "Step a scene as fast as possible, and print its hash"},
    [BENCH] = {"bench", "SCENE", NULL, bench_main, "Time the ticks of a scene, phase by phase"},
    [CHECK] = {"check", "SCENE", NULL, check_main, "Validate a scene"},
    [VERIFY] = {"verify", "RECORDING", NULL, verify_main,
                "Simulate a recording again, and compare every hash"},
    [PATH] = {"path", "MAP SCEN", NULL, path_main,
              "Find the shortest length of each problem in a MovingAI list"},
};

// A flag is a field whose variants are the subcommands.
typedef struct flag {
    orr_field field;
    const char *argument; // for the help; NULL if it is a switch
    const char *help;
} flag;

#define FLAG(name, member, type, in) ORR_FIELD(name, type, options, member), .only = (in)
#define IN ORR_VARIANT

enum { STEPPING = IN(RUN) | IN(BENCH), SIMULATING = STEPPING | IN(SERVE) | IN(CHECK) | IN(VERIFY) };

static const flag flags[] = {
    {{FLAG("--ticks", ticks, orr_whole, STEPPING), ORR_RANGE(0, ORR_MAX_ID), .required = STEPPING},
     "N",
     "how many ticks to step"},
    {{FLAG("--commands", commands, orr_label, STEPPING)},
     "FILE",
     "apply these commands: JSON Lines, each with its tick"},
    {{FLAG("--fit", fit, orr_bools, IN(BENCH))},
     NULL,
     "find how many copies one core holds, starting from --ticks (300)"},
    {{FLAG("--trace", trace, orr_label, IN(RUN))},
     "FILE",
     "write bodies and events as JSON Lines; - is standard output"},
    {{FLAG("--every", every, orr_whole, IN(RUN)), ORR_RANGE(1, ORR_MAX_ID)},
     "K",
     "trace every Kth tick, and the last (1)"},
    {{FLAG("--record", record, orr_label, IN(RUN))},
     "FILE",
     "write a recording, to a file that does not exist yet"},
    {{FLAG("--listen", listen, orr_label, IN(SERVE))},
     "HOST:PORT",
     "where to listen; port 0 picks one (127.0.0.1:7700)"},
    {{FLAG("--record", record, orr_label, IN(SERVE))},
     "DIR",
     "record the match, to a new file in this folder"},
    {{FLAG("--lockstep", lockstep, orr_bools, IN(SERVE))}, NULL, "tick only when a client asks for a step"},
    {{FLAG("--remote", remote, orr_word, IN(SERVE)),
      .words = ORR_WORDS([NO_REMOTE] = "", [REMOTE_VIEWER] = "viewer", [REMOTE_ADMIN] = "admin")},
     "ROLE",
     "listen beyond loopback, where anyone may be a viewer or an admin"},
    {{FLAG("--max-clients", max_clients, orr_whole, IN(SERVE)), ORR_RANGE(1, 1000000)},
     "N",
     "refuse connections beyond this many (1024)"},
    {{FLAG("--contacts", contacts, orr_bools, IN(CHECK))}, NULL, "list the shapes that overlap at tick 0"},
    {{FLAG("--threads", threads, orr_whole, SIMULATING), ORR_RANGE(1, ORR_MAX_WORKERS)},
     "N",
     "threads to simulate on (one for each CPU, up to 16)"},
    {{FLAG("--simd", simd, orr_word, SIMULATING),
      .words = ORR_WORDS([ORR_SIMD_BEST] = "best", [ORR_SIMD_SCALAR] = "scalar", [ORR_SIMD_SSE2] = "sse2",
                         [ORR_SIMD_AVX2] = "avx2", [ORR_SIMD_AVX512] = "avx512", [ORR_SIMD_NEON] = "neon")},
     "LEVEL",
     "scalar, sse2, avx2, avx512 or neon (the widest that the CPU has)"},
    {{FLAG("--json", json, orr_bools, SIMULATING | IN(PATH))}, NULL, "print the result as one JSON object"},
};

static const options defaults = {.ticks = 300, .every = 1, .listen = "127.0.0.1:7700", .max_clients = 1024};

static const char SCENE_HELP[] =
    "SCENE is a JSON file, or the name of a built-in scene: demo, potential, flock, maze or guards.";

static exit_status print_overview(FILE *out) {
    fprintf(out,
            "Orrery is a headless, deterministic physics and AI server.\n\nusage: orrery COMMAND ...\n\n");
    for (size_t i = 0; i < SUBCOMMAND_COUNT; i++)
        fprintf(out, "  %-7s %-10s %s\n", subcommands[i].name, subcommands[i].operand,
                subcommands[i].summary);
    fprintf(out,
            "\n%s\n`orrery COMMAND --help` lists its flags, and `orrery --version` names the release.\n"
            "Exit status: 0 done, 1 a check failed, 2 bad input, 3 a recording needs another release.\n",
            SCENE_HELP);
    return out == stdout ? EXIT_DONE : EXIT_BAD_INPUT;
}

static exit_status print_help(subcommand which) {
    printf("usage: orrery %s %s", subcommands[which].name, subcommands[which].operand);
    for (const flag *each = flags; each < flags + ORR_COUNT_OF(flags); each++)
        if (each->field.required & IN(which)) printf(" %s %s", each->field.key, each->argument);
    bool takes_scene = strstr(subcommands[which].operand, "SCENE");
    printf(" [FLAG...]\n\n%s.\n%s%s\n", subcommands[which].summary, takes_scene ? SCENE_HELP : "",
           takes_scene ? "\n" : "");
    for (const flag *each = flags; each < flags + ORR_COUNT_OF(flags); each++)
        if (each->field.only & IN(which))
            printf("  %s %-*s %s\n", each->field.key, 19 - (int)strlen(each->field.key),
                   each->argument ? each->argument : "", each->help);
    return EXIT_DONE;
}

static const flag *find_flag(subcommand which, const char *argument, orr_error *error) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(argument, "="), argument);
    orr_guess guess = {.wrong = name};
    for (const flag *each = flags; each < flags + ORR_COUNT_OF(flags); each++) {
        if (!(each->field.only & IN(which))) continue;
        if (strcmp(each->field.key, name) == 0) return each;
        orr_guess_offer(&guess, each->field.key);
    }
    orr_fail(error, ORR_INVALID, "unknown flag %s; the nearest known one is \"%s\"", orr_quote(name).text,
             guess.nearest);
    return NULL;
}

// `text` is what was given for it, or NULL.
static bool set_flag(const flag *which, const char *text, options *out, orr_error *error) {
    const orr_field *field = &which->field;
    if (!which->argument && text) return orr_fail(error, ORR_INVALID, "\"%s\" takes no value", field->key);
    if (which->argument && (!text || !*text))
        return orr_fail(error, ORR_INVALID, "\"%s\" has no value; expected %s %s", field->key, field->key,
                        which->argument);
    orr_value value = {.type = ORR_BOOL, .boolean = true};
    if (text) value = (orr_value){.type = ORR_STRING, .text = text};
    double number = 0;
    if (text && field->type == &orr_whole && !*orr_read_decimal(text, &number))
        value = (orr_value){.type = ORR_NUMBER, .number = number};
    return field->type->read(field, &value, (char *)out + field->at, &(orr_reading){.error = error});
}

static bool check_complete(const options *out, const bool seen[], orr_error *error) {
    if (!out->input)
        return orr_fail(error, ORR_INVALID, "%s is missing", subcommands[out->subcommand].operand);
    if (out->subcommand == PATH && !out->problems) return orr_fail(error, ORR_INVALID, "SCEN is missing");
    for (size_t i = 0; i < ORR_COUNT_OF(flags); i++)
        if ((flags[i].field.required & IN(out->subcommand)) && !seen[i] && !out->fit)
            return orr_fail(error, ORR_INVALID, "\"%s %s\" is missing: %s", flags[i].field.key,
                            flags[i].argument, flags[i].help);
    return orr_simd_available(out->simd) ||
           orr_fail(error, ORR_UNSUPPORTED,
                    "\"--simd\" is \"%s\", which this CPU does not have; its widest is \"%s\"",
                    orr_simd_name(out->simd), orr_simd_name(orr_simd_best()));
}

// The arguments end with NULL.
static bool parse(char **arguments, options *out, orr_error *error) {
    bool seen[ORR_COUNT_OF(flags)] = {0};
    for (char **at = arguments; *at; at++) {
        if (**at != '-') {
            const char **operand = out->input && out->subcommand == PATH ? &out->problems : &out->input;
            if (*operand)
                return orr_fail(error, ORR_INVALID, "%s is one argument too many", orr_quote(*at).text);
            *operand = *at;
            continue;
        }
        const flag *found = find_flag(out->subcommand, *at, error);
        if (!found) return false;
        if (seen[found - flags])
            return orr_fail(error, ORR_INVALID, "\"%s\" is given twice", found->field.key);
        seen[found - flags] = true;
        const char *equals = strchr(*at, '='), *text = equals ? equals + 1 : NULL;
        if (!equals && found->argument && at[1] && strncmp(at[1], "--", 2) != 0) text = *++at;
        if (!set_flag(found, text, out, error)) return false;
    }
    if (!out->input) out->input = subcommands[out->subcommand].default_input;
    return check_complete(out, seen, error);
}

static bool asks_for_help(const char *argument) {
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

exit_status run_command_line(int count, char **arguments) {
    if (count < 2) return print_overview(stderr);
    if (strcmp(arguments[1], "--version") == 0) {
        printf("orrery %s (simulation version %d, %s)\n", ORR_RELEASE, ORR_SIMULATION_VERSION,
               orr_simd_name(orr_simd_best()));
        return EXIT_DONE;
    }
    bool help = asks_for_help(arguments[1]) || strcmp(arguments[1], "help") == 0;
    if (help && count == 2) return print_overview(stdout);
    orr_guess guess = {.wrong = arguments[1 + help]};
    options given = defaults;
    for (; given.subcommand < SUBCOMMAND_COUNT; given.subcommand++) {
        if (strcmp(subcommands[given.subcommand].name, guess.wrong) == 0) break;
        orr_guess_offer(&guess, subcommands[given.subcommand].name);
    }
    if (given.subcommand == SUBCOMMAND_COUNT) {
        say("orrery: unknown command %s; the nearest known one is \"%s\" (see orrery --help)",
            orr_quote(guess.wrong).text, guess.nearest);
        return EXIT_BAD_INPUT;
    }
    for (int i = 2; i < count; i++) help = help || asks_for_help(arguments[i]);
    if (help) return print_help(given.subcommand);
    orr_error error;
    if (parse(arguments + 2, &given, &error)) return subcommands[given.subcommand].run(&given);
    say("orrery %s: %s (see orrery %s --help)", guess.wrong, error.message, guess.wrong);
    return EXIT_BAD_INPUT;
}
