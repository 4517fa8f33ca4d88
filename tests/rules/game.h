// A script on a small scene, stepped in the test's own process. In a scene or an input, ' stands for ".
#pragma once

#include "server/simulation.h"
#include "tests/support/program.h"

// A suite whose tests may use all that is here.
#define GAME_SUITE(name) TestSuite(name, .fini = close_games, .timeout = 120)
void close_games(void);

// `keys` are the scene's, without the braces. The script is game.lua. Every game lasts until the test ends.
simulation *open_game(const char *keys, const char *script);
simulation *open_built_in_game(const char *name, const char *params);
// Another of the same, as a resume would make it.
simulation *resume_game(const simulation *from);

// Steps it, unless it has ended, and gives all that the script printed, without the places and each with a ;
// after it.
const char *play_game(simulation *game, unsigned ticks);
void send_input(simulation *game, const char *player, const char *data, double seen);
void give_command(simulation *game, const char *json);
const orr_value *props_of(const simulation *game);
const orr_value *result_of(const simulation *game);

// What this prints as the body of on_start, in an empty scene and with steps to spare.
const char *printed_by(const char *code);
// Why the script fails, as it loads or in its first three ticks.
const char *fault_of(const char *script);

#define expect_printed(code, text)                                                                           \
    do {                                                                                                     \
        const char *printed = printed_by(code);                                                              \
        cr_expect_str_eq(printed, text, "%s printed %s", code, printed);                                     \
    } while (0)
