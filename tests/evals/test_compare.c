/* The comparison against a slow and obvious one, on small random results. */
#include "evals/compare.h"
#include "support/results.h"

enum { COLUMNS = 3, MAX_ROWS = 5, ROUNDS = 4000 };

typedef struct {
    int count;
    int cells[MAX_ROWS][COLUMNS];
} Grid;

static const int orders[][COLUMNS] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                      {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};

static int row_code(const Grid *grid, int row, const int *order)
{
    const int *cells = grid->cells[row];
    return cells[order[0]] * 9 + cells[order[1]] * 3 + cells[order[2]];
}

static bool match_under(const Grid *golden, const Grid *answer, const int *order, MatchRule rule)
{
    int counts[2][27] = {0};
    bool in_step = golden->count == answer->count;
    for (int row = 0; row < golden->count; row++) {
        counts[0][row_code(golden, row, orders[0])]++;
        in_step = in_step && row_code(golden, row, orders[0]) == row_code(answer, row, order);
    }
    for (int row = 0; row < answer->count; row++)
        counts[1][row_code(answer, row, order)]++;
    for (int code = 0; code < 27; code++) {
        if (rule.ignore_duplicates ? !counts[0][code] != !counts[1][code]
                                   : counts[0][code] != counts[1][code])
            return false;
    }
    return in_step || !rule.ordered;
}

/* With a tolerance, each number is off by a little, and differently each time. */
static ResultSet *result_of(const Grid *grid, double tolerance, GRand *dice)
{
    g_autoptr(GString) text = g_string_new("a,b,c");
    for (int row = 0; row < grid->count; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            int cell = grid->cells[row][column];
            g_string_append_c(text, column ? ',' : '|');
            if (cell > 0)
                g_string_append_printf(text, "%.12f", cell + g_rand_double(dice) * tolerance / 2);
        }
    }
    return result_from_text(text->str);
}

/* Mostly the same rows, in another order of rows and of columns. */
static Grid disturbed(const Grid *golden, GRand *dice)
{
    Grid answer = {.count = golden->count};
    const int *order = orders[g_rand_boolean(dice) ? 0 : g_rand_int_range(dice, 0, 6)];
    int shift = g_rand_int_range(dice, 0, 3);
    for (int row = 0; row < golden->count; row++) {
        for (int column = 0; column < COLUMNS; column++)
            answer.cells[(row + shift) % golden->count][column] = golden->cells[row][order[column]];
    }
    if (g_rand_int_range(dice, 0, 3) == 0)
        answer.cells[0][0] = g_rand_int_range(dice, 0, 3);
    if (g_rand_int_range(dice, 0, 3) == 0)
        answer.count = g_rand_int_range(dice, 0, MAX_ROWS + 1);
    return answer;
}

static void test_agrees_with_brute_force(void)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    int equal = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Grid golden = {.count = g_rand_int_range(dice, 0, MAX_ROWS + 1)};
        for (int i = 0; i < MAX_ROWS * COLUMNS; i++)
            golden.cells[i / COLUMNS][i % COLUMNS] = g_rand_int_range(dice, 0, 3);
        Grid answer = disturbed(&golden, dice);
        MatchRule rule = {.columns = round & 1 ? COLUMNS_IN_ANY_ORDER : COLUMNS_IN_ORDER,
                          .ordered = round & 2,
                          .ignore_duplicates = round & 4,
                          .tolerance = round & 8 ? 1e-6 : 0};
        bool expected = false;
        for (int i = 0; i < (rule.columns == COLUMNS_IN_ORDER ? 1 : 6); i++)
            expected |= match_under(&golden, &answer, orders[i], rule);

        g_autoptr(ResultSet) first = result_of(&golden, rule.tolerance, dice);
        g_autoptr(ResultSet) second = result_of(&answer, rule.tolerance, dice);
        g_auto(Difference) difference = compare_results(first, second, rule);
        g_assert_cmpint(difference.match == MATCH_EQUAL, ==, expected);
        g_assert_cmpint(difference.missing.count + difference.unexpected.count == 0, ==, expected);
        equal += expected;
    }
    g_assert_cmpint(equal, >, ROUNDS / 5);
    g_assert_cmpint(equal, <, ROUNDS * 4 / 5);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/compare/agrees-with-brute-force", test_agrees_with_brute_force);
    return g_test_run();
}
