// Numbers as decimal text, whatever locale the program has set.
#include "formats/decimal.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Gives the locale to go back to.
static locale_t enter_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous) {
    locale_t ours = uselocale(previous);
    if (ours != previous) freelocale(ours);
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

const char *orr_read_decimal(const char *text, double *number) {
    const char *at = text + (*text == '-' || *text == '+');
    uint64_t digits = 0, divisor = 1;
    int count = 0;
    for (; is_digit(*at); at++, count++) digits = 10 * digits + (uint64_t)(*at - '0');
    if (*at == '.')
        for (at++; is_digit(*at); at++, count++, divisor *= 10) digits = 10 * digits + (uint64_t)(*at - '0');
    if (count == 0) return text;
    // Most numbers are short. Then both integers are exact as doubles, so one division rounds correctly.
    if (count <= DBL_DIG && *at != 'e' && *at != 'E') {
        *number = copysign((double)digits / (double)divisor, *text == '-' ? -1 : 1);
        return at;
    }
    char *end = NULL;
    locale_t previous = enter_c_locale();
    *number = strtod(text, &end);
    leave_c_locale(previous);
    return end;
}

static size_t write_digits(char text[ORR_DECIMAL_BYTES], double number, int digits) {
    // Past 2^53, bare digits would claim to be an exact integer.
    bool inexact = fabs(number) > (double)ORR_MAX_ID && fabs(number) < 1e17;
    return (size_t)(inexact ? snprintf(text, ORR_DECIMAL_BYTES, "%.*e", digits - 1, number)
                            : snprintf(text, ORR_DECIMAL_BYTES, "%.*g", digits, number));
}

size_t orr_write_decimal(char text[ORR_DECIMAL_BYTES], double number) {
    if (number == 0 && signbit(number)) return (size_t)snprintf(text, ORR_DECIMAL_BYTES, "-0.0");
    if (fabs(number) <= (double)ORR_MAX_ID && number == (double)(long long)number)
        return (size_t)snprintf(text, ORR_DECIMAL_BYTES, "%lld", (long long)number);
    locale_t previous = enter_c_locale();
    // Anything shorter than DBL_DIG digits comes out of that many, since trailing zeros are dropped.
    int digits = DBL_DIG;
    size_t length = write_digits(text, number, digits);
    while (digits < DBL_DECIMAL_DIG && strtod(text, NULL) != number)
        length = write_digits(text, number, ++digits);
    leave_c_locale(previous);
    return length;
}
