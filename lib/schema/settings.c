// The keys of a scene that set up its world.
#include "schema/fields.h"
#include "schema/schema.h"

static const orr_settings defaults = {
    .tick_rate = 60, .gravity = {0, -9.81F, 0}, .sleep = true, .events = true, .seed = 1};

#define SETTING(member, type) ORR_FIELD(#member, type, orr_settings, member)

static const orr_field fields[] = {
    {SETTING(tick_rate, orr_doubles), ORR_RANGE(1, 1000)},
    {SETTING(gravity, orr_floats), ORR_MAGNITUDE(ORR_MAX_ACCELERATION)},
    {SETTING(sleep, orr_bools)},
    {SETTING(events, orr_bools)},
    {SETTING(seed, orr_whole), ORR_RANGE(0, ORR_MAX_ID)},
    {SETTING(history, orr_whole), ORR_RANGE(0, ORR_MAX_HISTORY)},
};

const orr_table orr_settings_table = {"a scene", ORR_ROWS(orr_settings, fields), .defaults = &defaults};

orr_settings orr_default_settings(void) {
    return defaults;
}

bool orr_check_settings(const orr_settings *settings, orr_error *error) {
    return orr_check_struct(&orr_settings_table, settings, error);
}

void orr_pack_settings(const orr_settings *settings, orr_buffer *out) {
    orr_pack_struct(&orr_settings_table, settings, out);
}

bool orr_unpack_settings(orr_bytes *in, orr_arena *arena, orr_settings *settings, orr_error *error) {
    return orr_unpack_struct(&orr_settings_table, in, arena, settings, error);
}
