/* A column of a DuckDB result: its type, and its values as exact text. */
#pragma once

#include "warehouse/duckdb/api.h"
#include "warehouse/result.h"

typedef struct DuckColumn DuckColumn;

struct DuckColumn {
    const DuckApi *api;
    DuckType *type;
    DuckTypeId id;
    DuckTypeId storage; /* the integer type that holds a decimal or an enum; else `id` */
    ColumnKind kind;
    unsigned scale;
    uint64_t array_size;
    char *name;      /* of a struct's member */
    GTimeZone *zone; /* borrowed; for TIMESTAMP WITH TIME ZONE */
    DuckColumn *children;
    size_t child_count;

    /* The chunk at hand. */
    const void *data;
    const uint64_t *validity;
};

/* Takes `type`. */
void duck_column_init(DuckColumn *column, const DuckApi *api, DuckType *type);
void duck_column_clear(DuckColumn *column);

/* Whether the column or a member of it has this type. */
bool duck_column_holds(const DuckColumn *column, DuckTypeId id);

/* Whether duck_column_add_cell can read it. If not, the engine must cast it to text. */
bool duck_column_is_readable(const DuckColumn *column);

void duck_column_append_type(const DuckColumn *column, GString *out);

/* From the catalog's spelling of a type. */
ColumnKind duck_kind_of_type_name(const char *name);

void duck_column_bind(DuckColumn *column, DuckVector *vector, GTimeZone *zone);
void duck_column_add_cell(const DuckColumn *column, uint64_t row, ResultSet *result);
