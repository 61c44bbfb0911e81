#include "evals/compare.h"

#include "evals/value.h"

enum {
    /* Columns that hold the same values can be paired in factorially many ways. */
    MAX_PAIRINGS = 5000,
    /* How far a row is sought among those that the tolerance cannot order. */
    NEAR_TIE_WINDOW = 4096,
};

/* One result, seen through some of its columns. */
typedef struct {
    const ResultSet *result;
    Value *values;
    size_t *columns; /* for each golden column, the one that stands for it here */
    bool *inexact;   /* for each of its own columns, whether it holds a fraction */
} Side;

typedef struct {
    Side golden;
    Side answer;
    MatchRule rule;
    size_t *keys; /* golden columns in the order that rows are sorted by: the exact ones first */
    size_t key_count;
    size_t exact_count;
    size_t pairings_left;
} Comparison;

typedef struct {
    const Side *side;
    size_t index;
} Row;

static Side side_new(const ResultSet *result, double tolerance)
{
    Side side = {result, values_of(result, tolerance), g_new(size_t, result->column_count + 1),
                 g_new0(bool, result->column_count + 1)};
    for (size_t i = 0; i < result->column_count; i++)
        side.columns[i] = i;
    for (size_t i = 0; tolerance > 0 && i < result->row_count * result->column_count; i++)
        side.inexact[i % result->column_count] |=
            side.values[i].kind == CELL_NUMBER && !side.values[i].integer;
    return side;
}

static void side_clear(Side *side)
{
    g_free(side->values);
    g_free(side->columns);
    g_free(side->inexact);
}

/* From here on, rows are compared by the first `count` golden columns. */
static void use_columns(Comparison *comparison, size_t count)
{
    comparison->key_count = 0;
    for (int inexact = false; inexact <= true; inexact++) {
        comparison->exact_count = comparison->key_count;
        for (size_t i = 0; i < count; i++) {
            if (inexact == (comparison->golden.inexact[i] ||
                            comparison->answer.inexact[comparison->answer.columns[i]]))
                comparison->keys[comparison->key_count++] = i;
        }
    }
}

static const Value *value_at(Row row, size_t golden_column)
{
    const Side *side = row.side;
    return &side->values[row.index * side->result->column_count + side->columns[golden_column]];
}

static int compare_keys(const Comparison *comparison, Row a, Row b, size_t count, double tolerance)
{
    int order = 0;
    for (size_t i = 0; i < count && order == 0; i++)
        order = value_compare(value_at(a, comparison->keys[i]), value_at(b, comparison->keys[i]),
                              tolerance);
    return order;
}

static int compare_rows(const Comparison *comparison, Row a, Row b)
{
    return compare_keys(comparison, a, b, comparison->key_count, comparison->rule.tolerance);
}

static int sort_order(const void *a, const void *b, void *data)
{
    const Comparison *comparison = data;
    return compare_keys(comparison, *(const Row *)a, *(const Row *)b, comparison->key_count, 0);
}

static Row row_at(const GArray *rows, size_t index)
{
    return g_array_index(rows, Row, index);
}

static GArray *rows_from(const Side *side, size_t first)
{
    GArray *rows = g_array_sized_new(FALSE, FALSE, sizeof(Row), (guint)side->result->row_count);
    for (Row row = {side, first}; row.index < side->result->row_count; row.index++)
        g_array_append_val(rows, row);
    return rows;
}

static GArray *sorted_rows(const Comparison *comparison, const Side *side)
{
    GArray *rows = rows_from(side, 0);
    g_array_sort_with_data(rows, sort_order, (void *)comparison);
    if (!comparison->rule.ignore_duplicates)
        return rows;
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        if (kept == 0 || compare_rows(comparison, row_at(rows, kept - 1), row_at(rows, i)) != 0)
            g_array_index(rows, Row, kept++) = row_at(rows, i);
    }
    return g_array_set_size(rows, kept);
}

static void strike(GArray *rows, size_t index)
{
    g_array_index(rows, Row, index).side = NULL;
}

static void drop_struck(GArray *rows)
{
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        if (row_at(rows, i).side)
            g_array_index(rows, Row, kept++) = row_at(rows, i);
    }
    g_array_set_size(rows, kept);
}

/* Removes from `rows` each that has an equal in `others`, and that equal too if duplicates count.
 * Both are sorted. A row is sought among the next `window` with its first `sorted_keys` keys. */
static void cancel_rows(const Comparison *comparison, GArray *rows, GArray *others,
                        size_t sorted_keys, size_t window)
{
    size_t start = 0;
    for (size_t i = 0; i < rows->len; i++) {
        for (size_t j = start; j < others->len && j < start + window; j++) {
            Row other = row_at(others, j);
            int order = other.side ? compare_keys(comparison, other, row_at(rows, i), sorted_keys,
                                                  comparison->rule.tolerance)
                                   : -1;
            start += order < 0 && j == start;
            if (order > 0)
                break;
            if (order == 0 && (sorted_keys == comparison->key_count ||
                               compare_rows(comparison, other, row_at(rows, i)) == 0)) {
                strike(rows, i);
                if (!comparison->rule.ignore_duplicates)
                    strike(others, j);
                break;
            }
        }
    }
    drop_struck(rows);
    drop_struck(others);
}

static void cancel_all(const Comparison *comparison, GArray *rows, GArray *others)
{
    cancel_rows(comparison, rows, others, comparison->key_count, 1);
    /* Rounding in one inexact column may have sorted the rows differently by the next. */
    if (comparison->key_count > comparison->exact_count + 1)
        cancel_rows(comparison, rows, others, comparison->exact_count + 1, NEAR_TIE_WINDOW);
}

/* Leaves in each sorted list the rows that the other lacks. */
static void subtract(const Comparison *comparison, GArray *golden, GArray *answer)
{
    g_autoptr(GArray) whole = comparison->rule.ignore_duplicates ? g_array_copy(golden) : NULL;
    cancel_all(comparison, golden, answer);
    if (whole)
        cancel_all(comparison, answer, whole);
}

static size_t rows_in_step(const Comparison *comparison)
{
    size_t count = MIN(comparison->golden.result->row_count, comparison->answer.result->row_count);
    size_t row = 0;
    while (row < count && compare_rows(comparison, (Row){&comparison->golden, row},
                                       (Row){&comparison->answer, row}) == 0)
        row++;
    return row;
}

static bool rows_match(Comparison *comparison, size_t column_count)
{
    use_columns(comparison, column_count);
    size_t count = comparison->golden.result->row_count;
    bool same_count = count == comparison->answer.result->row_count;
    if (same_count && rows_in_step(comparison) == count)
        return true;
    if (comparison->rule.ordered || (!same_count && !comparison->rule.ignore_duplicates))
        return false;
    g_autoptr(GArray) golden = sorted_rows(comparison, &comparison->golden);
    g_autoptr(GArray) answer = sorted_rows(comparison, &comparison->answer);
    subtract(comparison, golden, answer);
    return golden->len == 0 && answer->len == 0;
}

static void swap_columns(Side *side, size_t a, size_t b)
{
    size_t column = side->columns[a];
    side->columns[a] = side->columns[b];
    side->columns[b] = column;
}

/* Finds an answer's column for each golden one from `next` on. On failure nothing has moved. */
static bool pair_columns(Comparison *comparison, size_t next)
{
    if (next == comparison->golden.result->column_count)
        return true;
    for (size_t i = next; i < comparison->answer.result->column_count; i++) {
        if (comparison->pairings_left == 0)
            return false;
        comparison->pairings_left--;
        swap_columns(&comparison->answer, next, i);
        if (rows_match(comparison, next + 1) && pair_columns(comparison, next + 1))
            return true;
        swap_columns(&comparison->answer, next, i);
    }
    return false;
}

static bool results_match(Comparison *comparison)
{
    size_t columns = comparison->golden.result->column_count;
    comparison->pairings_left = MAX_PAIRINGS;
    return rows_match(comparison, columns) || (comparison->rule.columns != COLUMNS_IN_ORDER &&
                                               columns > 0 && pair_columns(comparison, 0));
}

static Match match_of(Comparison *comparison)
{
    const ResultSet *golden = comparison->golden.result;
    const ResultSet *answer = comparison->answer.result;
    if (comparison->rule.empty_results_match && golden->row_count + answer->row_count == 0)
        return MATCH_EQUAL;
    if (answer->column_count < golden->column_count ||
        (answer->column_count > golden->column_count &&
         comparison->rule.columns != COLUMNS_AMONG_OTHERS))
        return MATCH_OTHER_COLUMNS;
    if (results_match(comparison))
        return MATCH_EQUAL;
    if (!comparison->rule.ordered)
        return MATCH_OTHER_ROWS;
    comparison->rule.ordered = false;
    return results_match(comparison) ? MATCH_OTHER_ORDER : MATCH_OTHER_ROWS;
}

static DifferingRows sample_of(const ResultSet *result, const GArray *rows)
{
    Caps caps = {.max_rows = DIFFERENCE_SAMPLE_ROWS, .max_bytes = G_MAXSIZE};
    ResultSet *sample = result_new(result->sql, caps);
    for (size_t i = 0; i < result->column_count; i++) {
        const ResultColumn *column = &result->columns[i];
        result_add_column(sample, column->name, column->type, column->kind);
    }
    for (size_t i = 0; i < rows->len && result_begin_row(sample); i++) {
        for (size_t column = 0; column < result->column_count; column++) {
            Cell cell = result_cell(result, row_at(rows, i).index, column);
            result_add_cell(sample, cell.kind, cell.text, cell.length);
        }
    }
    return (DifferingRows){rows->len, sample};
}

static Difference describe(Comparison *comparison, Match match)
{
    g_autoptr(GArray) golden = NULL;
    g_autoptr(GArray) answer = NULL;
    if (match != MATCH_OTHER_COLUMNS)
        use_columns(comparison, comparison->golden.result->column_count);
    if (match == MATCH_OTHER_ROWS) {
        golden = sorted_rows(comparison, &comparison->golden);
        answer = sorted_rows(comparison, &comparison->answer);
        subtract(comparison, golden, answer);
    } else {
        size_t first = match == MATCH_OTHER_ORDER ? rows_in_step(comparison) : 0;
        golden = rows_from(&comparison->golden, first);
        answer = rows_from(&comparison->answer, first);
    }
    return (Difference){match, sample_of(comparison->golden.result, golden),
                        sample_of(comparison->answer.result, answer)};
}

Difference compare_results(const ResultSet *golden, const ResultSet *answer, MatchRule rule)
{
    g_autofree size_t *keys = g_new(size_t, golden->column_count + 1);
    Comparison comparison = {.golden = side_new(golden, rule.tolerance),
                             .answer = side_new(answer, rule.tolerance),
                             .rule = rule,
                             .keys = keys};
    Match match = match_of(&comparison);
    Difference difference = match == MATCH_EQUAL ? (Difference){0} : describe(&comparison, match);
    side_clear(&comparison.golden);
    side_clear(&comparison.answer);
    return difference;
}

void difference_clear(Difference *difference)
{
    g_clear_pointer(&difference->missing.sample, result_free);
    g_clear_pointer(&difference->unexpected.sample, result_free);
}
