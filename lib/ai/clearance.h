// The velocities that keep two balls apart: the half-space of van den Berg, Guy, Lin and Manocha's optimal
// reciprocal collision avoidance (ORCA), worked out with no branches.
#pragma once

#include "base/wide_math.h"

// Agents keep this much room between them, as a share of their radii.
#define ORR_PERSONAL_SPACE 0.03F

typedef struct wide_encounter {
    wide3 offset;      // to the other
    wide3 velocity;    // own, relative to the other's
    wide radius;       // of both together
    wide rate;         // 1 / the seconds for which they must stay apart
    wide parting_rate; // the same, for coming apart if they overlap
    wide side;         // 1 or -1: which way along X to part, if they are on one spot
} wide_encounter;

// A unit normal, and by how much the relative velocity must grow along it; negative if there is slack.
//
// The velocities that collide in time form a cone, cut off near its tip by a ball. The nearest way out is
// through the ball or through the side. Dead ahead, that is the right-hand side.
W_INLINE wide4 w_way_out(const wide_encounter *meeting) {
    wide zero = w_all(0), radius = meeting->radius;
    wide square = w3_dot(meeting->offset, meeting->offset);
    wide3 offset = w3_select(square > 1e-12F, meeting->offset, (wide3){meeting->side * 1e-6F, zero, zero});
    square = w_max(square, w_all(1e-12F));
    wmask overlaps = square <= radius * radius;
    wide rate = w_select(overlaps, meeting->parting_rate, meeting->rate), inverse = 1.0F / square;
    wide3 from_ball = w3_along(meeting->velocity, offset, -rate);
    wide ahead = w3_dot(from_ball, offset);
    wmask by_ball =
        overlaps | ((ahead < 0.0F) & (ahead * ahead > radius * radius * w3_dot(from_ball, from_ball)));

    wide3 right = {-offset.z, zero, offset.x + offset.y};
    wide3 sideways = w3_along(from_ball, offset, -ahead * inverse);
    wide3 out = w3_along(w3_select(by_ball, from_ball, sideways), right, w_all(1e-3F));
    out = w3_scale(out, w_inverse(w3_length(out)));
    wide cosine = w_sqrt(w_positive(1.0F - radius * radius * inverse));
    wide3 normal = w3_select(by_ball, out, w3_along(w3_scale(out, cosine), offset, -radius * inverse));
    wide lack =
        w_select(by_ball, radius * rate - w3_dot(from_ball, normal), -w3_dot(meeting->velocity, normal));
    return (wide4){normal, lack};
}

// The part of the avoiding that falls to an agent. A priority of 0 marks one that does none.
W_INLINE wide w_share(wide own, wide other) {
    return w_select(other > 0.0F, other * w_inverse(own + other), w_all(1));
}
