// A row coasts for as long as it stays within the precision. Then it bends if its motion is erratic, which is
// cheap now, or aims if its motion is smooth, which costs more now and nothing for a long while after.
#include "proto/packed/tracker.h"

#include "proto/packed/syntax.h"

#include <math.h>

// A rate that has changed by less than this share of a correction's step is steady.
#define STEADY_SHARE 0.1F

static int32_t nearest(double value) {
    double bounded = ORR_MAX(-(double)INT32_MAX, ORR_MIN(value, (double)INT32_MAX));
    return (int32_t)(bounded + copysign(0.5, bounded));
}

static float distance_squared(const float a[3], const float b[3]) {
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2]);
}

static bool is_steady(const float a[3], const float b[3], int32_t step) {
    return distance_squared(a, b) <= STEADY_SHARE * STEADY_SHARE * (float)(step * step);
}

// The turn that takes `from` to `to`, in a row's units. Neither need be of unit length.
static void turn_between(const float from[4], const float to[4], float turn[3]) {
    float x = to[0] * from[3] - to[3] * from[0] - to[1] * from[2] + to[2] * from[1];
    float y = to[1] * from[3] - to[3] * from[1] - to[2] * from[0] + to[0] * from[2];
    float z = to[2] * from[3] - to[3] * from[2] - to[0] * from[1] + to[1] * from[0];
    float w = to[3] * from[3] + to[0] * from[0] + to[1] * from[1] + to[2] * from[2];
    float scale = (float)ORR_UNITS_PER_SPIN / (w + copysignf(sqrtf(x * x + y * y + z * z + w * w), w));
    turn[0] = x * scale;
    turn[1] = y * scale;
    turn[2] = z * scale;
}

static void expected_move(const orr_sample *truth, const orr_pace *pace, float move[3]) {
    for (int axis = 0; axis < 3; axis++)
        move[axis] = truth->velocity[axis] * pace->seconds * (float)ORR_UNITS_PER_METRE;
}

static void expected_turn(const orr_sample *truth, const orr_pace *pace, float turn[3]) {
    for (int axis = 0; axis < 3; axis++) turn[axis] = truth->angular_velocity[axis] * pace->seconds / 4;
    float squared = distance_squared(turn, (float[3]){0});
    float tangent_over_angle = 1 + ORR_MIN(squared, 1) / 3;
    for (int axis = 0; axis < 3; axis++) turn[axis] *= tangent_over_angle * (float)ORR_UNITS_PER_SPIN;
}

static void remember(orr_tracked_row *tracked, const orr_sample *truth) {
    memcpy(tracked->position, truth->position, sizeof tracked->position);
    memcpy(tracked->rotation, truth->rotation, sizeof tracked->rotation);
}

void orr_place_row(orr_tracked_row *tracked, const orr_sample *truth, const orr_pace *pace) {
    orr_packed_row *row = &tracked->row;
    float turn[3];
    expected_move(truth, pace, tracked->moved);
    expected_turn(truth, pace, turn);
    for (int axis = 0; axis < 3; axis++) {
        row->position[axis] = nearest(truth->position[axis] * ORR_UNITS_PER_METRE);
        row->velocity[axis] = nearest(tracked->moved[axis]);
        row->spin[axis] = nearest(turn[axis]);
    }
    for (int i = 0; i < 4; i++) row->rotation[i] = nearest(truth->rotation[i] * (double)ORR_ROTATION_LENGTH);
    row->falling = false;
    remember(tracked, truth);
}

// A move or a turn, in the row's units.
typedef struct channel {
    const int32_t *rate; // as predicted
    int32_t step;
    double needed[3]; // to end exactly at the truth
} channel;

static bool is_close(const double needed[3], const int32_t travel[3], int32_t step) {
    double x = needed[0] - travel[0], y = needed[1] - travel[1], z = needed[2] - travel[2];
    return x * x + y * y + z * z <= 0.75 * step * step; // as far as rounding to whole steps can be out
}

// `new_rate` is for aiming.
static void correct(const channel *self, orr_mode mode, const float new_rate[3], orr_correction *how) {
    how->mode = mode;
    double per_unit = 1.0 / self->step;
    for (int axis = 0; axis < 3; axis++) {
        int32_t rate = mode == ORR_STOP ? 0 : self->rate[axis];
        how->offset[axis] = nearest((self->needed[axis] - rate) * per_unit);
        if (mode == ORR_AIM) how->new_rate[axis] = orr_wrap((int64_t)nearest(new_rate[axis]) - rate);
    }
}

// Whether the step that has just been taken is what the body's velocity, or the step before, would give with
// so much added by falling.
static bool moved_steadily(const orr_tracked_row *tracked, const float moved[3], const float expected[3],
                           const int32_t fall[3], int32_t step) {
    float from_before[3], from_velocity[3], fall_squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        from_before[axis] = tracked->moved[axis] + (float)fall[axis];
        from_velocity[axis] = expected[axis] - 0.45F * (float)fall[axis]; // a half, less what sub-steps lose
        fall_squared += (float)fall[axis] * (float)fall[axis];
    }
    return is_steady(moved, from_before, step) || is_steady(moved, from_velocity, step) ||
           distance_squared(moved, from_velocity) < fall_squared / 400;
}

static void choose_move(orr_tracked_row *tracked, const orr_sample *truth, const orr_pace *pace,
                        orr_correction *how) {
    static const int32_t none[3];
    const double edge = INT32_MAX - ORR_MAX_STEP; // so that rounding to a step cannot wrap
    const orr_packed_row *row = &tracked->row;
    channel move = {.rate = row->velocity, .step = pace->precision.move_step};
    float moved[3], expected[3];
    for (int axis = 0; axis < 3; axis++) {
        double units = truth->position[axis] * ORR_UNITS_PER_METRE;
        move.needed[axis] = ORR_MAX(-edge, ORR_MIN(units, edge)) - row->position[axis];
        moved[axis] = (float)(units - tracked->position[axis] * ORR_UNITS_PER_METRE);
    }
    bool rests = distance_squared(moved, (float[3]){0}) == 0;
    if (rests && (row->falling || !orr_is_zero(row->velocity))) {
        correct(&move, ORR_STOP, NULL, how);
    } else if (!is_close(move.needed, row->velocity, move.step)) {
        expected_move(truth, pace, expected);
        bool drifts = moved_steadily(tracked, moved, expected, none, move.step);
        how->falls = !drifts && moved_steadily(tracked, moved, expected, pace->stride.fall, move.step);
        bool steady = drifts || how->falls;
        if (is_steady(moved, (float[3]){0}, move.step) && !how->falls)
            correct(&move, ORR_STOP, NULL, how);
        else
            correct(&move, steady ? ORR_AIM : ORR_BEND, moved, how);
    }
    memcpy(tracked->moved, moved, sizeof moved);
}

static void choose_turn(orr_tracked_row *tracked, const orr_sample *truth, const orr_pace *pace,
                        orr_correction *how) {
    const orr_packed_row *row = &tracked->row;
    const int32_t *q = row->rotation;
    bool rests = memcmp(tracked->rotation, truth->rotation, sizeof tracked->rotation) == 0;
    if (rests && orr_is_zero(row->spin)) return;
    float needed[3], turned[3], expected[3];
    turn_between((float[4]){(float)q[0], (float)q[1], (float)q[2], (float)q[3]}, truth->rotation, needed);
    channel turn = {row->spin, pace->precision.turn_step, {needed[0], needed[1], needed[2]}};
    if (rests) {
        correct(&turn, ORR_STOP, NULL, how);
    } else if (!is_close(turn.needed, row->spin, turn.step)) {
        turn_between(tracked->rotation, truth->rotation, turned);
        expected_turn(truth, pace, expected);
        bool steady = is_steady(turned, expected, turn.step);
        if (is_steady(turned, (float[3]){0}, turn.step))
            correct(&turn, ORR_STOP, NULL, how);
        else
            correct(&turn, steady ? ORR_AIM : ORR_BEND, turned, how);
    }
}

void orr_track_row(orr_tracked_row *tracked, const orr_sample *truth, const orr_pace *pace,
                   orr_correction *move, orr_correction *turn) {
    *move = *turn = (orr_correction){0};
    if (orr_row_is_still(&tracked->row) &&
        memcmp(tracked->position, truth->position, sizeof truth->position) == 0 &&
        memcmp(tracked->rotation, truth->rotation, sizeof truth->rotation) == 0)
        return;
    orr_predict(&tracked->row, &pace->stride);
    choose_move(tracked, truth, pace, move);
    choose_turn(tracked, truth, pace, turn);
    orr_move_row(&tracked->row, move, pace->precision.move_step);
    orr_turn_row(&tracked->row, turn, pace->precision.turn_step);
    remember(tracked, truth);
}
