/* Any number or date, in any spelling, reads back as itself. */
#include "warehouse/files/cells.h"

enum { ROUNDS = 20000, SEED = 5 };

static const char *pick(GRand *rand, const char *const *choices, size_t count)
{
    return choices[g_rand_int_range(rand, 0, (int)count)];
}
#define PICK(rand, ...)                                                                            \
    pick(rand, (const char *const[]){__VA_ARGS__},                                                 \
         G_N_ELEMENTS(((const char *const[]){__VA_ARGS__})))

static void test_numbers(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        bool comma = g_rand_boolean(rand);
        unsigned whole = g_rand_int(rand) >> g_rand_int_range(rand, 0, 32);
        g_autofree char *digits = g_strdup_printf("%u", whole);
        g_autoptr(GString) spelt = g_string_new(digits);
        const char *group = PICK(rand, "", " ", "\u00A0", "'", comma ? "." : ",");
        for (gssize at = (gssize)spelt->len - 3; at > 0; at -= 3)
            g_string_insert(spelt, at, group);
        int cents = g_rand_int_range(rand, 0, 100);
        g_string_append_printf(spelt, "%c%02d", comma ? ',' : '.', cents);
        bool negative = g_rand_boolean(rand);
        const char *frame = negative ? PICK(rand, "-%s", "(%s)", "%s-", "−%s", "-$%s", "£(%s)")
                                     : PICK(rand, "%s", "+%s", "€ %s", "%s €");
        g_autofree char *cell = g_strdup_printf(frame, spelt->str);
        g_autofree char *plain = g_strdup_printf("%s%s.%02d", negative ? "-" : "", digits, cents);

        CellNumber number;
        g_assert_true(
            cell_read_number(piece_of(cell), comma ? DECIMAL_COMMA : DECIMAL_POINT, &number));
        g_assert_cmpstr(number.plain, ==, plain);
        g_assert_false(
            cell_read_number(piece_of(cell), comma ? DECIMAL_POINT : DECIMAL_COMMA, &number));
    }
}

static void test_moments(void)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(SEED);
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GDateTime) when = g_date_time_new_from_unix_utc(g_rand_int(rand) / 2);
        bool day_first = g_rand_boolean(rand);
        const char *date =
            PICK(rand, "%F", "%Y/%-m/%-d", "%-d %b %Y", "%d-%b-%y", "%A, %B %-d, %Y",
                 day_first ? "%d.%m.%Y" : "%m-%d-%Y", day_first ? "%-d/%-m/%y" : "%-m/%-d/%Y");
        const char *time = PICK(rand, "", " %T", "T%T", ", %-I:%M:%S %p");
        g_autofree char *format = g_strconcat(date, time, NULL);
        g_autofree char *cell = g_date_time_format(when, format);
        g_autofree char *plain = g_date_time_format(when, *time ? "%F %T" : "%F");

        CellMoment moment;
        g_assert_true(cell_read_moment(piece_of(cell),
                                       day_first ? DATES_DAY_FIRST : DATES_MONTH_FIRST, &moment));
        g_assert_cmpstr(moment.plain, ==, plain);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/cells/numbers", test_numbers);
    g_test_add_func("/cells/moments", test_moments);
    return g_test_run();
}
