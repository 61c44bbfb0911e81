/* Quantities, visible text and JSON strings. */
#include "base/json.h"
#include "base/text.h"
#include "base/units.h"

static void test_quantities(void)
{
    static const struct {
        const char *text;
        Unit unit;
        double value; /* negative if it is refused */
    } cases[] = {
        {"1e9", UNIT_COUNT, 1e9},      {" 1,000 ", UNIT_COUNT, 1000},
        {"1_000", UNIT_COUNT, 1000},   {"1,5", UNIT_COUNT, -1},
        {"1.5", UNIT_COUNT, -1},       {"-1", UNIT_COUNT, -1},
        {"", UNIT_COUNT, -1},          {"1e999", UNIT_COUNT, -1},
        {"10 MB", UNIT_BYTES, 1e7},    {"2KiB", UNIT_BYTES, 2048},
        {"2h", UNIT_BYTES, -1},        {".5", UNIT_SECONDS, 0.5},
        {"1h30m", UNIT_SECONDS, 5400}, {"2 Days", UNIT_SECONDS, 172800},
        {"1h30", UNIT_SECONDS, -1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double value = -1;
        g_test_message("%s", cases[i].text);
        g_assert_cmpint(units_parse(cases[i].text, cases[i].unit, &value, NULL), ==,
                        cases[i].value >= 0);
        g_assert_cmpfloat(value, ==, cases[i].value);
    }
}

/* Short runs of the bytes that matter, so that broken UTF-8 and controls both come up. */
static GString *awkward_bytes(GRand *random)
{
    static const char bytes[] = "a\"\\\n\x1b\x7f\xc2\x9b\xe2\x80\xae\xed\xa0\xf0\x9f\x98\xff";
    GString *text = g_string_new(NULL);
    for (int i = g_rand_int_range(random, 0, 8); i > 0; i--)
        g_string_append_c(text, bytes[g_rand_int_range(random, 0, sizeof bytes)]);
    return text;
}

static void test_any_bytes_stay_text(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(42);
    for (int round = 0; round < 20000; round++) {
        g_autoptr(GString) text = awkward_bytes(random);
        g_autoptr(GString) out = g_string_new(NULL);
        text_append_visible(out, text->str, (gssize)text->len, TEXT_ONE_LINE);
        g_assert_true(g_utf8_validate_len(out->str, out->len, NULL));
        for (const char *at = out->str; *at; at = g_utf8_next_char(at))
            g_assert_false(g_unichar_iscntrl(g_utf8_get_char(at)) || g_utf8_get_char(at) == 0x202E);

        json_append_text(g_string_truncate(out, 0), text->str, (gssize)text->len);
        g_autoptr(json_t) parsed =
            json_loadb(out->str, out->len, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        g_assert_nonnull(parsed);
        if (g_utf8_validate_len(text->str, text->len, NULL))
            g_assert_cmpstr(json_string_value(parsed), ==, text->str);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/base/quantities", test_quantities);
    g_test_add_func("/base/any-bytes-stay-text", test_any_bytes_stay_text);
    return g_test_run();
}
