/* The inside of an Analyst, for the files of this folder. */
#pragma once

#include "analyst/analyst.h"
#include "analyst/rank.h"

struct Analyst {
    Warehouse *warehouse;
    AnalystOptions options;
    SqlDialect dialect;
    Stemmer *stemmer;

    /* These follow the warehouse's schema. */
    Inventory *inventory;
    Ranker *ranker;
    GHashTable *samples; /* a SchemaColumn to its values, and an Entry that is too slow to NULL */
    gint64 samples_expire;
};

/* Brings `inventory` up to date. Call it once for a job: it may free the Entries of the last one.
 */
bool analyst_read_inventory(Analyst *analyst, const Cancel *cancel, GError **error);

/* The same, and `ranker` too. */
bool analyst_read_ranker(Analyst *analyst, const Cancel *cancel, GError **error);

/* The table that a person named, or an ERROR_INPUT that suggests the nearest. */
const Entry *analyst_require_table(const Analyst *analyst, const char *name, GError **error);
