/* How a statement's relations are joined: all that the cost estimate needs. */
#pragma once

#include "sql/statement.h"

typedef enum {
    SQL_SOURCE_TABLE,     /* `index` is into the statement's tables */
    SQL_SOURCE_QUERY,     /* `index` is the number of a subquery or CTE */
    SQL_SOURCE_GENERATED, /* a table function or a lateral subquery*/
} SqlSourceKind;

typedef struct {
    SqlSourceKind kind;
    size_t index;
    double rows;       /* of a generated source, or 0 if its text does not tell */
    const char *alias; /* else its own name, else NULL */
    Span span;         /* from the join's first word */
    bool matched;      /* joined by USING, NATURAL, ASOF or by position */
} SqlSource;

typedef struct {
    const char *qualifier; /* may be NULL */
    const char *name;
} SqlColumn;

/* Two columns on either side of an equality that every joined row meets. */
typedef struct {
    SqlColumn left;
    SqlColumn right;
} SqlEquality;

typedef enum { SQL_YIELDS_ROWS, SQL_YIELDS_GROUPS, SQL_YIELDS_ONE_ROW } SqlYield;

/* One SELECT. The branches of a set operation share a `query` number. */
typedef struct {
    size_t query;
    size_t first_source;
    size_t source_count;
    size_t first_equality;
    size_t equality_count;
    SqlYield yield;
    double limit; /* a literal LIMIT, or 0 */
} SqlBlock;

struct SqlJoins {
    GArray *blocks; /* SqlBlock, each after those that it reads */
    GArray *sources;
    GArray *equalities;
    size_t query_count;
};
