// Reading the viewer's flags.
#include "viewers/d3d11/options.h"

#include "base/error.h"
#include "base/memory.h"
#include "schema/text.h"
#include "viewers/d3d11/image.h"

#include <math.h>
#include <stdlib.h>

const char viewer_usage[] =
    "usage: orrery-viewer [HOST:PORT] [flags]\n"
    "\n"
    "Shows a match of `orrery serve` or `orrery replay`, at 127.0.0.1:7700 unless told. F1 lists the keys.\n"
    "\n"
    "  --match NAME       the match or recording (the token's, or else the oldest)\n"
    "  --token T          for a server that wants one\n"
    "  --role ROLE        viewer, player or admin (the token's, or else viewer)\n"
    "  --player NAME      the seat to take, as a player\n"
    "  --rate N           snapshots a second (20)\n"
    "  --tick N           where a replay starts, paused; or the tick for a screenshot\n"
    "  --camera X,Y,Z,YAW,PITCH,DISTANCE\n"
    "                     its target, two angles in radians, and metres (frames the scene)\n"
    "  --size WxH         in pixels (1280x720)\n"
    "  --screenshot FILE  draws one frame into a PNG file, and exits\n"
    "  --full-screen\n"
    "  --warp             draws on the CPU, even if there is a GPU\n"
    "  --help, --version\n";

// Exactly `count` finite numbers, with the separator between them.
static bool read_numbers(const char *text, char separator, double *numbers, int count) {
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        numbers[i] = strtod(text, &end);
        if (end == text || !isfinite(numbers[i]) || *end != (i + 1 < count ? separator : '\0')) return false;
        text = end + 1;
    }
    return true;
}

static bool is_whole(double number, double least, double most) {
    return number >= least && number <= most && number == floor(number);
}

static bool read_text(const char *text, viewer_options *options, void *member) {
    (void)options;
    *(const char **)member = text;
    return *text;
}

static bool read_role(const char *text, viewer_options *options, void *member) {
    return read_text(text, options, member) &&
           orr_word_index((const char *const[]){"viewer", "player", "admin", NULL}, text) >= 0;
}

static bool read_rate(const char *text, viewer_options *options, void *member) {
    return read_numbers(text, 0, member, 1) && options->client.rate >= 0.01 && options->client.rate <= 1000;
}

static bool read_tick(const char *text, viewer_options *options, void *member) {
    double tick = 0;
    options->has_tick = read_numbers(text, 0, &tick, 1) && is_whole(tick, 0, (double)ORR_MAX_ID);
    if (options->has_tick) *(uint64_t *)member = (uint64_t)tick;
    return options->has_tick;
}

static bool read_camera(const char *text, viewer_options *options, void *member) {
    double n[6] = {0};
    options->has_view = read_numbers(text, ',', n, 6) && n[5] > 0;
    *(camera *)member = (camera){{n[0], n[1], n[2]}, n[3], n[4], n[5]};
    camera_limit(member);
    return options->has_view;
}

// strtod would take "0x10" for one number, so the two are read apart.
static bool read_size(const char *text, viewer_options *options, void *member) {
    (void)member;
    char *end = NULL;
    unsigned long width = strtoul(text, &end, 10), height = *end == 'x' ? strtoul(end + 1, &end, 10) : 0;
    options->width = (uint32_t)width;
    options->height = (uint32_t)height;
    return !*end && is_whole(width, 1, LARGEST_IMAGE_SIDE) && is_whole(height, 1, LARGEST_IMAGE_SIDE);
}

#define AT(member) offsetof(viewer_options, member)
static const struct flag {
    const char *name;
    size_t at;
    bool (*read)(const char *text, viewer_options *options, void *member); // or NULL for a switch
    const char *expected;
} flags[] = {
    {"--match", AT(client.match), read_text, "a name"},
    {"--token", AT(client.token), read_text, "a token"},
    {"--role", AT(client.role), read_role, "viewer, player or admin"},
    {"--player", AT(client.player), read_text, "a name"},
    {"--rate", AT(client.rate), read_rate, "a number from 0.01 to 1000"},
    {"--tick", AT(tick), read_tick, "a whole number"},
    {"--camera", AT(view), read_camera, "six numbers, such as 0,1,0,0.6,0.5,20"},
    {"--size", AT(width), read_size, "a size such as 1280x720, of at most 8192 a side"},
    {"--screenshot", AT(screenshot), read_text, "a file's name"},
    {"--full-screen", AT(full_screen)},
    {"--warp", AT(warp)},
    {"--help", AT(help)},
    {"-h", AT(help)},
    {"--version", AT(version)},
};

static const struct flag *find_flag(const char *argument, orr_error *error) {
    size_t length = strcspn(argument, "=");
    orr_guess guess = {.wrong = argument};
    for (const struct flag *flag = flags; flag < flags + ORR_COUNT_OF(flags); flag++) {
        if (strncmp(flag->name, argument, length) == 0 && !flag->name[length] &&
            (flag->read || !argument[length]))
            return flag;
        orr_guess_offer(&guess, flag->name);
    }
    orr_fail(error, ORR_INVALID, "unknown flag %s; the nearest known one is %s", orr_quote(argument).text,
             guess.nearest);
    return NULL;
}

bool viewer_read_options(const char *const *arguments, viewer_options *options, orr_error *error) {
    *options = (viewer_options){.width = 1280, .height = 720};
    for (const char *argument; (argument = *arguments++);) {
        if (*argument != '-') {
            if (options->client.address)
                return orr_fail(error, ORR_INVALID, "%s is a second address; expected one",
                                orr_quote(argument).text);
            options->client.address = argument;
            continue;
        }
        const struct flag *flag = find_flag(argument, error);
        if (!flag) return false;
        void *member = (char *)options + flag->at;
        if (!flag->read) {
            *(bool *)member = true;
            continue;
        }
        const char *joined = strchr(argument, '='), *value = joined ? joined + 1 : *arguments++;
        if (!value)
            return orr_fail(error, ORR_INVALID, "%s has no value; expected %s", flag->name, flag->expected);
        if (!flag->read(value, options, member))
            return orr_fail(error, ORR_INVALID, "%s is %s; expected %s", flag->name, orr_quote(value).text,
                            flag->expected);
    }
    if (options->client.player && !options->client.role) options->client.role = "player";
    return true;
}
