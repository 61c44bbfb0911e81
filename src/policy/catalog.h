/* The tables that carry a production tag, from dbt's manifest or a YAML map of table to tags. */
#pragma once

#include "policy/targets.h"

typedef struct Catalog Catalog;

/* Reads `policy->catalog`, which must be set. Never NULL. With no production_tags, the tags are
 * those that name production. */
Catalog *catalog_load(const TargetPolicy *policy);
void catalog_free(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

/* Why the file could not be read, in which case any table may be production; else NULL. */
const char *catalog_problem(const Catalog *catalog);

/* Whether the dotted `name` may be such a table, or a schema or database that holds one. */
bool catalog_has(const Catalog *catalog, const char *name, ObjectKind kind);
