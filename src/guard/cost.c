#include "guard/cost.h"

#include "base/units.h"
#include "sql/joins.h"

#include <math.h>
#include <stdint.h>

/* No engine plans a wider join well, and matching columns to sources takes their product. */
enum { MAX_LINKED_SOURCES = 256 };

typedef struct {
    const TableSizes *sizes;
    const SqlSource *sources;
    size_t count;
    bool guessed;                      /* which source some column belongs to */
    size_t leader[MAX_LINKED_SOURCES]; /* union-find over the sources that equalities join */
} Join;

static size_t leader_of(Join *join, size_t source)
{
    if (source >= MAX_LINKED_SOURCES)
        return source;
    while (join->leader[source] != source)
        source = join->leader[source] = join->leader[join->leader[source]];
    return source;
}

static void link_sources(Join *join, size_t a, size_t b)
{
    a = leader_of(join, a);
    b = leader_of(join, b);
    join->leader[MAX(a, b)] = MIN(a, b);
}

typedef enum { HAS_NOT, MAY_HAVE, HAS } Ownership;

static Ownership ownership(const Join *join, size_t index, SqlColumn column)
{
    const SqlSource *source = &join->sources[index];
    if (column.qualifier)
        return source->alias && g_ascii_strcasecmp(source->alias, column.qualifier) == 0 ? HAS
                                                                                         : HAS_NOT;
    if (source->kind != SQL_SOURCE_TABLE || !join->sizes)
        return MAY_HAVE;
    return join->sizes->has_column(join->sizes->data, source->index, column.name) ? HAS : HAS_NOT;
}

/* The source that has the column, or else one that may and is not yet joined to `other`. */
static size_t owner_of(Join *join, SqlColumn column, size_t other)
{
    size_t possible = SIZE_MAX;
    for (size_t i = 0; i < MIN(join->count, MAX_LINKED_SOURCES); i++) {
        Ownership owns = ownership(join, i, column);
        if (owns == HAS)
            return i;
        if (owns == MAY_HAVE && possible == SIZE_MAX &&
            leader_of(join, i) != leader_of(join, other))
            possible = i;
    }
    join->guessed |= possible != SIZE_MAX;
    return possible;
}

static void link_all(Join *join, const SqlEquality *equalities, size_t count)
{
    for (size_t i = 0; i < MIN(join->count, MAX_LINKED_SOURCES); i++) {
        join->leader[i] = i;
        if (i > 0 && join->sources[i].matched)
            link_sources(join, i - 1, i);
    }
    for (size_t i = 0; i < count; i++) {
        size_t right = owner_of(join, equalities[i].right, SIZE_MAX - 1);
        size_t left = owner_of(join, equalities[i].left, right);
        if (left == SIZE_MAX) {
            left = owner_of(join, equalities[i].left, SIZE_MAX - 1);
            right = owner_of(join, equalities[i].right, left);
        }
        if (left != SIZE_MAX && right != SIZE_MAX)
            link_sources(join, left, right);
    }
}

static double rows_of(const SqlSource *source, const TableSizes *sizes, const double *query_rows)
{
    /* With no sizes, any table outweighs a single row, which is all that finding the join needs. */
    enum { ANY_TABLE = 1000 };
    if (source->kind == SQL_SOURCE_TABLE)
        return sizes ? fmax(sizes->rows(sizes->data, source->index), 1) : ANY_TABLE;
    return fmax(source->kind == SQL_SOURCE_QUERY ? query_rows[source->index] : source->rows, 1);
}

typedef struct {
    double scanned;
    double joined; /* rows out of the FROM clause */
    Span unmatched_join;
} BlockCost;

/* Sources that equalities join yield as many rows as the largest; such groups multiply. */
static BlockCost estimate_block(const SqlJoins *joins, const SqlBlock *block,
                                const TableSizes *sizes, const double *query_rows)
{
    BlockCost cost = {.joined = 1};
    if (block->source_count == 0)
        return cost;
    Join join = {.sizes = sizes,
                 .sources = &g_array_index(joins->sources, SqlSource, block->first_source),
                 .count = block->source_count};
    link_all(&join,
             block->equality_count
                 ? &g_array_index(joins->equalities, SqlEquality, block->first_equality)
                 : NULL,
             block->equality_count);
    g_autofree double *group_rows = g_new0(double, join.count);
    for (size_t i = 0; i < join.count; i++) {
        double rows = rows_of(&join.sources[i], sizes, query_rows);
        cost.scanned += join.sources[i].kind == SQL_SOURCE_TABLE ? rows : join.sources[i].rows;
        group_rows[leader_of(&join, i)] = fmax(group_rows[leader_of(&join, i)], rows);
    }
    double largest_factor = 1;
    for (size_t i = 0; i < join.count; i++) {
        if (cost.joined > 1 && group_rows[i] > largest_factor) {
            largest_factor = group_rows[i];
            cost.unmatched_join = join.sources[i].span;
        }
        cost.joined *= fmax(group_rows[i], 1);
    }
    /* After a guess it is sure only that one of the joins lacks an equality. */
    if (join.guessed && cost.unmatched_join.length > 0) {
        Span last = join.sources[join.count - 1].span;
        size_t start = join.sources[0].span.offset;
        cost.unmatched_join = (Span){start, last.offset + last.length - start};
    }
    return cost;
}

/* How many groups there are is unknown; the square root lies between one and every row. */
static double rows_out(const SqlBlock *block, double joined)
{
    double rows = block->yield == SQL_YIELDS_ONE_ROW  ? 1
                  : block->yield == SQL_YIELDS_GROUPS ? sqrt(joined)
                                                      : joined;
    return block->limit > 0 ? fmin(rows, block->limit) : rows;
}

Cost guard_estimate_cost(const SqlStatement *statement, const TableSizes *sizes)
{
    const SqlJoins *joins = statement->joins;
    Cost cost = {0};
    if (!joins)
        return cost;
    g_autofree double *query_rows = g_new0(double, joins->query_count);
    double costliest = 0;
    for (guint i = 0; i < joins->blocks->len; i++) {
        const SqlBlock *block = &g_array_index(joins->blocks, SqlBlock, i);
        BlockCost part = estimate_block(joins, block, sizes, query_rows);
        bool multiplies = part.unmatched_join.length > 0;
        cost.rows += multiplies ? fmax(part.joined, part.scanned) : part.scanned;
        query_rows[block->query] += rows_out(block, part.joined);
        if (multiplies && part.joined > costliest) {
            costliest = part.joined;
            cost.join = part.unmatched_join;
        }
    }
    return cost;
}

Verdict guard_check_cost(Cost cost, double max_cost, const char *text)
{
    enum { LONGEST_QUOTE = 120 };
    if (cost.rows <= max_cost)
        return verdict_pass();
    g_autofree char *estimate = units_format_count(cost.rows);
    g_autofree char *cap = units_format_count(max_cost);
    if (cost.join.length == 0)
        return verdict_deny(
            RULE_COST_CAP, cost.join,
            "this would process an estimated %s rows, over the cap of %s; filter or "
            "aggregate before joining, or raise --max-cost",
            estimate, cap);
    g_autofree char *join =
        g_utf8_make_valid(text + cost.join.offset, (gssize)MIN(cost.join.length, LONGEST_QUOTE));
    return verdict_deny(RULE_COST_CAP, cost.join,
                        "this would process an estimated %s rows, over the cap of %s, because the "
                        "join of `%s` has no equality between its sides; join it on a key",
                        estimate, cap, join);
}
