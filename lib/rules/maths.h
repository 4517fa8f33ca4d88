// The functions that libm does not round alike on every system, made from IEEE 754's exact operations alone.
#pragma once

// Within a few units of the last place, for angles up to a million radians.
double rules_sin(double angle);
double rules_cos(double angle);
double rules_atan2(double y, double x);

// Within one unit of the last place, and exact where a double can hold the result. `pow` is ours too.
double rules_exp(double x);
double rules_log(double x);
double rules_log_to_base(double x, double base);
