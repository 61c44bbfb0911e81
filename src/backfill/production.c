#include "backfill/production.h"

#include "policy/catalog.h"

#include <string.h>

static Mark stronger(Mark a, Mark b)
{
    return MIN(a, b);
}

/* A file by its name, and a URL by its host, database, catalog, schema and service. */
static Mark mark_source(const TargetPolicy *targets, const char *source)
{
    if (!strstr(source, "://")) {
        g_autofree char *name = g_path_get_basename(source);
        return targets_mark(targets, name);
    }
    g_autoptr(GUri) url =
        g_uri_parse(source, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED_QUERY, NULL);
    if (!url)
        return names_production(source) ? MARK_PRODUCTION : MARK_UNRESOLVED;
    const char *host = g_uri_get_host(url);
    Mark mark = host && *host ? targets_mark(targets, host) : MARK_UNRESOLVED;
    g_auto(GStrv) parts = g_strsplit(g_uri_get_path(url), "/", -1);
    for (char **part = parts; *part; part++)
        mark = stronger(mark, **part ? targets_mark(targets, *part) : MARK_NONE);
    g_autoptr(GHashTable) settings =
        g_uri_get_query(url) ? g_uri_parse_params(g_uri_get_query(url), -1, "&", 0, NULL) : NULL;
    for (const char *const *key = WORDS("host", "dbname", "service"); settings && *key; key++) {
        const char *name = g_hash_table_lookup(settings, *key);
        mark = stronger(mark, name ? targets_mark(targets, name) : MARK_NONE);
    }
    return mark;
}

static bool has_production_table(const TargetPolicy *targets, const Job *job)
{
    g_autoptr(Catalog) catalog = targets->catalog ? catalog_load(targets) : NULL;
    for (char **table = job->tables; table && *table; table++) {
        if (targets_qualify(targets, *table, OBJECT_TABLE) ||
            (catalog && (catalog_problem(catalog) || catalog_has(catalog, *table, OBJECT_TABLE))))
            return true;
    }
    return false;
}

bool backfill_is_on_production(const Backfill *backfill)
{
    const BackfillRequest *request = backfill->request;
    const TargetPolicy *targets = &request->policy->targets;
    const char *const *sources = request->database->sources;
    Mark mark = sources ? MARK_NONE : MARK_UNRESOLVED;
    for (; sources && *sources; sources++)
        mark = stronger(mark, mark_source(targets, *sources));
    /* As in `dbt run --target prod`. */
    for (const char *const *word = request->command; word && *word; word++)
        mark = stronger(mark, names_production(*word) ? MARK_PRODUCTION : MARK_NONE);
    return targets_count_as_production(targets, mark) ||
           has_production_table(targets, backfill->job);
}
