#include "evals/value.h"

#include <math.h>
#include <string.h>

#define MIDNIGHT " 00:00:00"

/* What is left of a sum of doubles that should be zero, which no relative tolerance covers. */
static const double ROUNDING_RESIDUE = 1e-12;

static Value number_of(Cell cell)
{
    Value value = {cell.text, cell.length, g_ascii_strtod(cell.text, NULL), .kind = CELL_NUMBER};
    value.scientific = strpbrk(cell.text, "eE");
    value.integer = !value.scientific && !strchr(cell.text, '.');
    if (!value.integer && !value.scientific) {
        while (value.text[value.length - 1] == '0')
            value.length--;
        value.length -= value.text[value.length - 1] == '.';
    }
    return value;
}

Value *values_of(const ResultSet *result, double tolerance)
{
    Value *values = g_new(Value, result->row_count * result->column_count + 1);
    Value *value = values;
    for (size_t row = 0; row < result->row_count; row++) {
        for (size_t column = 0; column < result->column_count; column++) {
            Cell cell = result_cell(result, row, column);
            if (tolerance > 0 && result->columns[column].kind == COLUMN_TIMESTAMP &&
                g_str_has_suffix(cell.text, MIDNIGHT))
                cell.length -= strlen(MIDNIGHT);
            *value++ = cell.kind == CELL_NUMBER
                           ? number_of(cell)
                           : (Value){cell.text, cell.length, .kind = cell.kind};
        }
    }
    return values;
}

static int compare_text(const Value *a, const Value *b)
{
    int order = memcmp(a->text, b->text, MIN(a->length, b->length));
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

int value_compare(const Value *a, const Value *b, double tolerance)
{
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    if (a->kind != CELL_NUMBER)
        return compare_text(a, b);
    double size = fmax(fabs(a->number), fabs(b->number));
    if (tolerance > 0 && !(a->integer && b->integer) && isfinite(size) &&
        fabs(a->number - b->number) <= fmax(tolerance * size, ROUNDING_RESIDUE))
        return 0;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    /* Long integers and decimals may differ in digits that a double does not hold. */
    return a->scientific || b->scientific || size == 0 ? 0 : compare_text(a, b);
}
