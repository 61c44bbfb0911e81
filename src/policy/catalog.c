#include "policy/catalog.h"

#include "base/error.h"
#include "base/json.h"
#include "policy/dbt.h"
#include "policy/yaml.h"

#include <string.h>

/* Room for a million tables. */
enum { MAX_YAML_BYTES = 64 << 20 };

struct Catalog {
    const TargetPolicy *policy;
    GHashTable *whole;      /* each table's dotted name, as the catalogue gives it */
    GHashTable *tails;      /* the same, and with qualifiers left off */
    GHashTable *containers; /* their schemas and databases */
    char *problem;
};

void catalog_free(Catalog *catalog)
{
    g_hash_table_unref(catalog->whole);
    g_hash_table_unref(catalog->tails);
    g_hash_table_unref(catalog->containers);
    g_free(catalog->problem);
    g_free(catalog);
}

const char *catalog_problem(const Catalog *catalog)
{
    return catalog->problem;
}

static const char *after_dot(const char *name)
{
    const char *dot = strchr(name, '.');
    return dot ? dot + 1 : NULL;
}

static void add_table(Catalog *catalog, const char *dotted)
{
    char *name = g_ascii_strdown(dotted, -1);
    for (const char *tail = name; tail; tail = after_dot(tail)) {
        g_hash_table_add(catalog->tails, g_strdup(tail));
        for (const char *dot = tail; (dot = strchr(dot, '.')); dot++)
            g_hash_table_add(catalog->containers, g_strndup(tail, dot - tail));
    }
    g_hash_table_add(catalog->whole, name);
}

bool catalog_has(const Catalog *catalog, const char *name, ObjectKind kind)
{
    g_autofree char *dotted = g_strdelimit(g_ascii_strdown(name, -1), ":", '.');
    if (kind == OBJECT_CONTAINER)
        return g_hash_table_contains(catalog->containers, dotted);
    /* Either side may leave qualifiers off; those that both give must agree. */
    for (const char *tail = dotted; tail; tail = after_dot(tail)) {
        if (g_hash_table_contains(tail == dotted ? catalog->tails : catalog->whole, tail))
            return true;
    }
    return false;
}

static bool is_production_tag(const Catalog *catalog, const char *tag)
{
    char *const *tags = catalog->policy->production_tags;
    return tag && (tags ? globs_match(tags, tag) : names_production(tag));
}

static bool read_yaml(Catalog *catalog, const char *path, GError **error)
{
    g_autoptr(YamlFile) file = yaml_read_file(path, MAX_YAML_BYTES, error);
    if (!file || !yaml_expect(yaml_root(file), YAML_MAP, "the catalogue", error))
        return false;
    const YamlNode *tables = yaml_root(file);
    for (size_t i = 0; i < tables->count; i++) {
        const YamlNode *entry = tables->values[i];
        g_auto(GStrv) tags = NULL;
        if (!yaml_to_strings(yaml_at(entry, "tags") ? yaml_at(entry, "tags") : entry,
                             "a table's tags", &tags, error))
            return false;
        for (char **tag = tags; tag && *tag; tag++) {
            if (is_production_tag(catalog, *tag))
                add_table(catalog, tables->keys[i]->text);
        }
    }
    return true;
}

static bool has_production_tag(const Catalog *catalog, const json_t *tags)
{
    for (size_t i = 0; i < json_array_size(tags); i++) {
        if (is_production_tag(catalog, json_string_value(json_array_get(tags, i))))
            return true;
    }
    return false;
}

static void add_node(void *data, G_GNUC_UNUSED const char *id, json_t *node)
{
    Catalog *catalog = data;
    const char *table = dbt_table_name(node);
    if (!table || (!has_production_tag(catalog, json_object_get(node, "tags")) &&
                   !has_production_tag(catalog, json_object_get(node, "config"))))
        return;
    const char *schema = json_text_at(node, "schema");
    const char *database = schema ? json_text_at(node, "database") : NULL;
    g_autofree char *dotted = g_strconcat(database ? database : "", database ? "." : "",
                                          schema ? schema : "", schema ? "." : "", table, NULL);
    add_table(catalog, dotted);
}

/* JSON with no nodes is a map of table to tags. */
static bool read_json(Catalog *catalog, const char *path, GError **error)
{
    DbtReader reader = {"database schema name alias identifier tags config", add_node,
                        .data = catalog};
    return dbt_read_manifest(path, &reader, error) &&
           (reader.has_nodes || read_yaml(catalog, path, error));
}

Catalog *catalog_load(const TargetPolicy *policy)
{
    Catalog *catalog = g_new(Catalog, 1);
    *catalog = (Catalog){.policy = policy};
    catalog->whole = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    catalog->tails = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    catalog->containers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GError) error = NULL;
    const char *path = policy->catalog;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        fail(&error, ERROR_INPUT, "the catalogue %s is missing; `dbt parse` writes a manifest",
             path);
    else if (g_str_has_suffix(path, ".json"))
        read_json(catalog, path, &error);
    else
        read_yaml(catalog, path, &error);
    if (error)
        catalog->problem = g_strdup(error->message);
    return catalog;
}
