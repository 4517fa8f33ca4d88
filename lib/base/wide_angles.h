// The angle of a direction, over wide floats. libm differs between systems, so this is our own.
#pragma once

#include "base/wide.h"

// From -pi to pi, within 5e-7. The origin gives 0.
W_INLINE wide w_atan2(wide y, wide x) {
    const float quarter_turn = 1.57079633F;
    wide ratio = w_min(w_abs(x), w_abs(y)) * w_inverse(w_max(w_abs(x), w_abs(y)));
    // Past tan(pi / 8), measure from the diagonal, so that the series is short.
    wmask steep = ratio > 0.41421356F;
    wide t = w_select(steep, (ratio - 1.0F) / (ratio + 1.0F), ratio), tt = t * t, sum = w_all(0);
    W_UNROLL for (int odd = 15; odd > 0; odd -= 2) sum = 1.0F / (float)odd - tt * sum;
    wide angle = t * sum + w_keep(steep, w_all(quarter_turn / 2));
    angle = w_select(w_abs(y) > w_abs(x), quarter_turn - angle, angle);
    angle = w_select(x < 0.0F, 2 * quarter_turn - angle, angle);
    return w_select(y < 0.0F, -angle, angle);
}
