/* Every double that a driver prints reads back as itself, in the fewest digits. */
#include "warehouse/common/values.h"

#include <math.h>
#include <string.h>

enum { SAMPLES = 20000 };

static void assert_reads_back(double value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_double(text, value);
    double read = g_ascii_strtod(text->str, NULL);
    g_assert_cmpmem(&read, sizeof read, &value, sizeof value);
}

static void test_any_double(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < SAMPLES; i++) {
        uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        assert_reads_back(isfinite(value) ? value : -0.0);
        assert_reads_back((double)(bits >> g_rand_int_range(random, 0, 64)) / 10000);
    }
}

static void test_prices_keep_their_digits(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int i = 0; i < SAMPLES; i++) {
        g_autofree char *price = g_strdup_printf("%d.%d%d", (int)g_rand_int(random),
                                                 g_rand_int_range(random, 0, 1000), i % 9 + 1);
        g_autoptr(GString) text = g_string_new(NULL);
        append_double(text, g_ascii_strtod(price, NULL));
        g_assert_cmpstr(text->str, ==, price);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/doubles/any", test_any_double);
    g_test_add_func("/doubles/prices", test_prices_keep_their_digits);
    return g_test_run();
}
