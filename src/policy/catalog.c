#include "policy/catalog.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "policy/yaml.h"

#include <string.h>

/* Several times the manifest of a project with ten thousand models. */
enum { MAX_YAML_BYTES = 64 << 20, MAX_MANIFEST_BYTES = 1 << 30 };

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

/* A manifest is mostly SQL text and documentation. Building a tree of it takes ten times as long
 * as stepping over it, so only the few members that matter are handed to Jansson. */
typedef struct {
    const char *at;
    const char *end;
} Skimmer;

static void skip_string(Skimmer *json)
{
    for (const char *quote = json->at; (quote = memchr(quote + 1, '"', json->end - quote - 1));) {
        const char *escapes = quote;
        while (escapes[-1] == '\\')
            escapes--;
        if ((quote - escapes) % 2 == 0) {
            json->at = quote + 1;
            return;
        }
    }
    json->at = json->end;
}

/* Steps to the comma or bracket that ends the value. */
static void skip_value(Skimmer *json)
{
    for (size_t depth = 0; json->at < json->end;) {
        char c = *json->at;
        if (depth == 0 && (c == ',' || c == '}' || c == ']'))
            return;
        depth += (c == '{' || c == '[') - (c == '}' || c == ']');
        if (c == '"')
            skip_string(json);
        else
            json->at++;
    }
}

static char next_mark(Skimmer *json)
{
    while (json->at < json->end && g_ascii_isspace(*json->at))
        json->at++;
    return json->at < json->end ? *json->at : '\0';
}

/* At an object's opening brace, or at the end of a member's value: steps to the next value. */
static bool next_member(Skimmer *json, Skimmer *key)
{
    if (next_mark(json) != '{' && next_mark(json) != ',')
        return false;
    json->at++;
    if (next_mark(json) != '"')
        return false;
    key->at = json->at + 1;
    skip_string(json);
    key->end = json->at - 1;
    if (next_mark(json) != ':')
        return false;
    json->at++;
    return true;
}

static bool key_in(Skimmer key, const char *names)
{
    return text_listed(key.at, key.end - key.at, names);
}

static bool close_object(Skimmer *json)
{
    bool closed = next_mark(json) == '}';
    json->at += closed;
    return closed;
}

/* Copies the members that name and tag a table from the object that `json` is at. */
static bool read_members(Skimmer *json, json_t *node)
{
    for (Skimmer key; next_member(json, &key);) {
        const char *start = json->at;
        skip_value(json);
        if (key_in(key, "database schema name alias identifier tags"))
            json_object_setn_new(node, key.at, key.end - key.at,
                                 json_loadb(start, json->at - start, JSON_DECODE_ANY, NULL));
        Skimmer config = {start, json->at};
        for (Skimmer setting; key_in(key, "config") && next_member(&config, &setting);) {
            const char *value = config.at;
            skip_value(&config);
            if (key_in(setting, "tags"))
                json_object_set_new(node, "config", json_loadb(value, config.at - value, 0, NULL));
        }
    }
    return close_object(json);
}

static bool has_production_tag(const Catalog *catalog, const json_t *tags)
{
    for (size_t i = 0; i < json_array_size(tags); i++) {
        if (is_production_tag(catalog, json_string_value(json_array_get(tags, i))))
            return true;
    }
    return false;
}

static void add_node(Catalog *catalog, const json_t *node)
{
    const char *table = json_text_at(node, "alias");
    table = table ? table : json_text_at(node, "identifier");
    table = table ? table : json_text_at(node, "name");
    if (!table || (!has_production_tag(catalog, json_object_get(node, "tags")) &&
                   !has_production_tag(catalog, json_object_get(node, "config"))))
        return;
    const char *schema = json_text_at(node, "schema");
    const char *database = schema ? json_text_at(node, "database") : NULL;
    g_autofree char *dotted = g_strconcat(database ? database : "", database ? "." : "",
                                          schema ? schema : "", schema ? "." : "", table, NULL);
    add_table(catalog, dotted);
}

static bool read_nodes(Catalog *catalog, Skimmer *json)
{
    for (Skimmer key; next_member(json, &key);) {
        g_autoptr(json_t) node = json_object();
        if (!read_members(json, node))
            return false;
        add_node(catalog, node);
    }
    return close_object(json);
}

static bool read_manifest(Catalog *catalog, const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    if (!file)
        return false;
    size_t length = g_mapped_file_get_length(file);
    if (length == 0 || length > MAX_MANIFEST_BYTES)
        return fail(error, ERROR_INPUT, "%s is empty, or larger than 1 GiB", path);
    Skimmer json = {g_mapped_file_get_contents(file), g_mapped_file_get_contents(file) + length};
    json.at += length > 3 && memcmp(json.at, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    bool has_nodes = false;
    bool sound = true;
    for (Skimmer key; sound && next_member(&json, &key);) {
        has_nodes |= key_in(key, "nodes sources");
        if (key_in(key, "nodes sources"))
            sound = read_nodes(catalog, &json);
        else
            skip_value(&json);
    }
    if (sound && close_object(&json))
        return has_nodes || read_yaml(catalog, path, error);
    return fail(error, ERROR_INPUT, "%s is not a whole dbt manifest", path);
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
        read_manifest(catalog, path, &error);
    else
        read_yaml(catalog, path, &error);
    if (error)
        catalog->problem = g_strdup(error->message);
    return catalog;
}
