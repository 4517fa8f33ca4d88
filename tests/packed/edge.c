// Positions that the packed encoding has no room for, which only the origin of a compound can reach.
#include "proto/packed/decoder.h"
#include "proto/packed/encoder.h"
#include "tests/support/values.h"

#include <math.h>

static const double EDGE = 0x1p31 / ORR_UNITS_PER_METRE;

// Where a decoder has a body after it has gone at this speed from just inside the edge.
static void follow(double direction, double metres_a_tick) {
    orr_encoder *encoder = orr_encoder_create(0, ORR_LIVE_PRECISION);
    orr_decoder decoder = {0};
    orr_row_list rows = {0};
    for (uint64_t tick = 0; tick < 40; tick++) {
        double x = EDGE + ((double)tick - 10) * metres_a_tick, shown[3];
        orr_sample body = {1, {direction * x}, {0, 0, 0, 1}, {(float)(direction * metres_a_tick * 60)}};
        orr_member member = {&body, &(orr_blurb){BYTES("\x80"), 1}, &(orr_blurb){0}};
        orr_buffer update = {0};
        orr_encoder_advance(encoder, &(orr_census){&member, 1, tick, 60}, &update);
        if (tick == 0) orr_encoder_key(encoder, &update);
        orr_decoder_begin(&decoder, tick == 0);
        cr_assert(!update.size || orr_decoder_apply(&decoder, keep_bytes(&update), NULL));
        orr_decoder_list(&decoder, &rows);
        orr_row_pose(rows.items[0].row, shown, (float[4]){0});
        cr_assert_float_eq(shown[0], direction * fmin(x, EDGE), 0.02, "tick %d at %g", (int)tick,
                           metres_a_tick);
    }
    ORR_RELEASE_ARRAY(&rows);
    orr_decoder_free(&decoder);
    orr_encoder_destroy(encoder);
}

Test(packed_edge, a_body_beyond_it_is_held_there_and_does_not_wrap_to_the_other_side) {
    for (int i = 1; i < 60; i++) follow(i % 2 ? 1 : -1, 0.0013 * i * i);
}
