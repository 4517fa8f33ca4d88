// Trigonometry, logarithms and powers, by reducing the argument and summing a series.
#include "rules/maths.h"

#include <math.h>
#include <stdbool.h>

// The sum of two doubles, which carries twice the digits of one (Dekker, 1971).
typedef struct pair {
    double high, low;
} pair;

static const pair ONE = {1, 0}, LOG_2 = {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56},
                  QUARTER_TURN = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};

static pair exact_sum(double a, double b) {
    double sum = a + b, from_b = sum - a;
    return (pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

static pair halves(double x) {
    double scaled = x * (0x1p27 + 1), high = scaled - (scaled - x);
    return (pair){high, x - high};
}

static pair add(pair a, pair b) {
    pair sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + a.low + b.low);
}

static pair multiply(pair a, pair b) {
    pair x = halves(a.high), y = halves(b.high);
    double product = a.high * b.high;
    double lost = ((x.high * y.high - product) + x.high * y.low + x.low * y.high) + x.low * y.low;
    return exact_sum(product, lost + (a.high * b.low + a.low * b.high));
}

static pair divide(pair a, pair b) {
    double quotient = a.high / b.high;
    return exact_sum(quotient, add(a, multiply(b, (pair){-quotient})).high / b.high);
}

// The sine of an angle that is this many quarter turns further on.
static double sine(double angle, int quarters) {
    if (!isfinite(angle)) return NAN;
    if (fabs(angle) > 0x1p40) angle = fmod(angle, 4 * QUARTER_TURN.high);
    double turns = floor(angle / QUARTER_TURN.high + 0.5);
    double x = add((pair){angle}, multiply(QUARTER_TURN, (pair){-turns})).high, sum = 1;
    unsigned quadrant = (unsigned)((long long)turns + quarters);
    bool cosine = quadrant & 1U;
    for (int n = cosine ? 18 : 19; n > 1; n -= 2) sum = 1 - sum * (x * x / (n * (n - 1)));
    if (!cosine) sum *= x;
    return quadrant & 2U ? -sum : sum;
}

double rules_sin(double angle) {
    return angle == 0 ? angle : sine(angle, 0);
}

double rules_cos(double angle) {
    return sine(angle, 1);
}

double rules_atan2(double y, double x) {
    if (isnan(x) || isnan(y)) return NAN;
    bool steep = fabs(y) > fabs(x);
    double ratio = y == 0 ? 0 : fabs(x) == fabs(y) ? 1 : fabs(steep ? x / y : y / x);
    // Past tan(pi / 8), measure from the diagonal, so that the series is short.
    bool diagonal = ratio > 0.4142135623730951;
    double t = diagonal ? (ratio - 1) / (ratio + 1) : ratio, sum = 0;
    for (int odd = 43; odd > 0; odd -= 2) sum = 1.0 / odd - t * t * sum;
    double angle = t * sum + (diagonal ? QUARTER_TURN.high / 2 : 0);
    if (steep) angle = QUARTER_TURN.high - angle;
    if (signbit(x)) angle = 2 * QUARTER_TURN.high - angle;
    return copysign(angle, y);
}

// Of a positive, finite number. Only the largest terms need both halves.
static pair logarithm(double x) {
    int exponent = 0;
    double fraction = frexp(x, &exponent);
    if (fraction < M_SQRT1_2) fraction *= 2, exponent--;
    pair s = divide((pair){fraction - 1}, exact_sum(fraction, 1)), square = multiply(s, s), sum = {0};
    for (int odd = 29; odd > 5; odd -= 2) sum.high = 1.0 / odd + square.high * sum.high;
    for (int odd = 5; odd > 0; odd -= 2) sum = add(divide(ONE, (pair){odd}), multiply(square, sum));
    return add(multiply(LOG_2, (pair){exponent}), multiply(add(s, s), sum));
}

static double exponential(pair x) {
    if (fabs(x.high) > 800) return x.high > 0 ? INFINITY : 0;
    double doublings = floor(x.high / LOG_2.high + 0.5);
    pair rest = add(x, multiply(LOG_2, (pair){-doublings})), sum = ONE;
    for (int n = 18; n > 4; n--) sum.high = 1 + sum.high * rest.high / n;
    for (int n = 4; n > 0; n--) sum = add(ONE, divide(multiply(sum, rest), (pair){n}));
    return ldexp(sum.high, (int)doublings);
}

static bool has_logarithm(double x) {
    return x > 0 && isfinite(x);
}

double rules_exp(double x) {
    return isnan(x) ? NAN : exponential((pair){x});
}

double rules_log(double x) {
    return has_logarithm(x) ? logarithm(x).high : x == 0 ? -INFINITY : x > 0 ? x : NAN;
}

double rules_log_to_base(double x, double base) {
    if (!has_logarithm(x) || !has_logarithm(base) || base == 1) return rules_log(x) / rules_log(base);
    return divide(logarithm(x), logarithm(base)).high;
}

// Lua's ^ is an instruction that calls pow, and the only way to change that in a system's Lua is to define
// pow: a program's own comes before libm's. So every pow in the program is this one, which gives C's results
// at the special cases but sets no errno. liborrery does not have this file, and leaves its users' pow alone.
__attribute__((visibility("default"))) double pow(double x, double y) { // NOLINT(*-parameter-name)
    if (y == 0 || x == 1) return 1;
    if (isnan(x) || isnan(y)) return NAN;
    if (x < 0 && isfinite(x) && floor(y) != y) return NAN;
    double size = fabs(x), sign = signbit(x) && isfinite(y) && fabs(fmod(y, 2)) == 1 ? -1 : 1;
    if (size == 1) return sign;
    if (!has_logarithm(size) || fabs(y) > 0x1p70) return sign * ((size > 1) == (y > 0) ? INFINITY : 0.0);
    return sign * exponential(multiply(logarithm(size), (pair){y}));
}
