#include "analyst/catalog.h"

#include "sql/reader.h"

#include <stdlib.h>
#include <string.h>

static guint hash_name(const void *name)
{
    guint hash = 5381;
    for (const guchar *at = name; *at; at++)
        hash = hash * 33 + (*at | ' ');
    return hash;
}

static gboolean same_name(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

static int compare_entries(const void *a, const void *b)
{
    const SchemaTable *left = ((const Entry *)a)->table;
    const SchemaTable *right = ((const Entry *)b)->table;
    int order = g_strcmp0(left->catalog, right->catalog);
    order = order ? order : g_strcmp0(left->schema, right->schema);
    return order ? order : strcmp(left->name, right->name);
}

/* Chains the tables of each name, with those on the search path first. */
static void chain_namesakes(Catalog *catalog)
{
    for (int on_path = 0; on_path <= 1; on_path++) {
        for (guint i = catalog->count; i-- > 0;) {
            Entry *entry = &catalog->entries[i];
            if (entry->table->on_search_path != on_path)
                continue;
            entry->next_namesake = g_hash_table_lookup(catalog->by_name, entry->table->name);
            g_hash_table_insert(catalog->by_name, (char *)entry->table->name, entry);
        }
    }
    for (guint i = 0; i < catalog->count; i++) {
        Entry *entry = &catalog->entries[i];
        if (entry->table->on_search_path)
            continue;
        const Entry *first = g_hash_table_lookup(catalog->by_name, entry->table->name);
        if (first->next_namesake)
            entry->standing = first->table->on_search_path ? NAME_SHADOWED : NAME_AMBIGUOUS;
    }
}

static bool fits(const char *typed, const char *real)
{
    return !typed || (real && same_name(typed, real));
}

const Entry *catalog_resolve(const Catalog *catalog, const SqlName *name)
{
    const char *bare = sql_name_part(name, 0);
    const char *schema = sql_name_part(name, 1);
    const char *database = sql_name_part(name, 2);
    const Entry *found = NULL;
    for (const Entry *entry = bare ? g_hash_table_lookup(catalog->by_name, bare) : NULL; entry;
         entry = entry->next_namesake) {
        const SchemaTable *table = entry->table;
        bool within = fits(schema, table->schema) && fits(database, table->catalog);
        if (!within && (database || !fits(schema, table->catalog)))
            continue;
        if (strcmp(bare, table->name) == 0)
            return entry;
        found = found ? found : entry;
    }
    return found;
}

const Entry *catalog_find(const Catalog *catalog, const char *name)
{
    const Entry *entry = catalog_resolve(catalog, &(SqlName){.parts = {name}, .count = 1});
    if (entry)
        return entry;
    SqlName parsed = {.count = 1};
    g_autofree char *parts = g_malloc0(strlen(name) + 1);
    char *end = parts;
    parsed.parts[0] = parts;
    for (bool quoted = false; *name; name++) {
        if (*name == '"' || *name == '`')
            quoted = !quoted;
        else if (*name == '.' && !quoted && parsed.count < SQL_MAX_NAME_PARTS)
            parsed.parts[parsed.count++] = ++end;
        else
            *end++ = *name;
    }
    return catalog_resolve(catalog, &parsed);
}

static Entry *find_referenced(Catalog *catalog, TableRef reference)
{
    const Entry *entry = catalog_find(catalog, reference.name);
    const char *dot = strrchr(reference.name, '.');
    if (!entry && reference.any_schema && dot)
        entry = catalog_find(catalog, dot + 1);
    return entry ? &catalog->entries[entry->number] : NULL;
}

static void add_join(Entry *entry, Join join)
{
    if (!entry->joins)
        entry->joins = g_array_new(FALSE, FALSE, sizeof(Join));
    g_array_append_val(entry->joins, join);
}

static void add_foreign_keys(Catalog *catalog)
{
    g_autoptr(GHashTable) by_table = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < catalog->count; i++)
        g_hash_table_insert(by_table, (void *)catalog->entries[i].table, &catalog->entries[i]);
    for (guint i = 0; i < catalog->count; i++) {
        const GArray *keys = catalog->entries[i].table->foreign_keys;
        for (guint k = 0; k < keys->len; k++) {
            const ForeignKey *key = &g_array_index(keys, ForeignKey, k);
            add_join(&catalog->entries[i],
                     (Join){key->column, g_hash_table_lookup(by_table, key->target),
                            key->target_column, k > 0 && key[-1].id == key->id});
        }
    }
}

static void add_hint(Catalog *catalog, const JoinHint *hint)
{
    Entry *entry = find_referenced(catalog, hint->table);
    const Entry *target = find_referenced(catalog, hint->target);
    int from = entry ? entry_find_column(entry, hint->column) : -1;
    int to = target ? entry_find_column(target, hint->target_column) : -1;
    if (from < 0 || to < 0)
        return;
    Join join = {entry_column(entry, from)->name, target, entry_column(target, to)->name, false};
    for (guint i = 0; i < entry_join_count(entry); i++) {
        const Join *known = entry_join(entry, i);
        if (known->target == target && same_name(known->column, join.column))
            return;
    }
    add_join(entry, join);
}

static void add_description(Catalog *catalog, const Description *description)
{
    Entry *entry = find_referenced(catalog, description->table);
    if (entry && !description->column)
        entry->description = description->text;
    int column = entry && description->column ? entry_find_column(entry, description->column) : -1;
    if (column < 0)
        return;
    if (!entry->column_descriptions)
        entry->column_descriptions = g_new0(const char *, entry_column_count(entry));
    entry->column_descriptions[column] = description->text;
}

Catalog *catalog_new(Schema *schema, const Context *context)
{
    Catalog *catalog = g_atomic_rc_box_new(Catalog);
    *catalog = (Catalog){
        .schema = schema_ref(schema),
        .entries = g_new0(Entry, schema->tables->len + 1),
        .count = schema->tables->len,
        .by_name = g_hash_table_new(hash_name, same_name),
    };
    for (guint i = 0; i < catalog->count; i++) {
        const SchemaTable *table = schema->tables->pdata[i];
        catalog->entries[i] = (Entry){.table = table, .description = table->comment};
    }
    qsort(catalog->entries, catalog->count, sizeof(Entry), compare_entries);
    for (guint i = 0; i < catalog->count; i++)
        catalog->entries[i].number = i;
    chain_namesakes(catalog);
    add_foreign_keys(catalog);
    for (guint i = 0; context && i < context->joins->len; i++)
        add_hint(catalog, &g_array_index(context->joins, JoinHint, i));
    for (guint i = 0; context && i < context->descriptions->len; i++)
        add_description(catalog, &g_array_index(context->descriptions, Description, i));
    return catalog;
}

Catalog *catalog_ref(Catalog *catalog)
{
    return g_atomic_rc_box_acquire(catalog);
}

static void catalog_clear(void *data)
{
    Catalog *catalog = data;
    for (guint i = 0; i < catalog->count; i++) {
        g_free(catalog->entries[i].column_descriptions);
        g_clear_pointer(&catalog->entries[i].joins, g_array_unref);
    }
    g_free(catalog->entries);
    g_hash_table_unref(catalog->by_name);
    schema_unref(catalog->schema);
}

void catalog_unref(Catalog *catalog)
{
    g_atomic_rc_box_release_full(catalog, catalog_clear);
}

SqlStatement *catalog_read_sql(const Catalog *catalog, const char *sql)
{
    g_autoptr(SqlReader) reader = sql_reader_new(sql, strlen(sql), catalog->schema->dialect);
    return sql_reader_next(reader);
}

GPtrArray *catalog_entries_read(const Catalog *catalog, const SqlStatement *statement)
{
    GPtrArray *entries = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; statement && i < statement->tables->len; i++) {
        const Entry *entry =
            catalog_resolve(catalog, &g_array_index(statement->tables, SqlTable, i).name);
        if (entry && g_hash_table_add(seen, (void *)entry))
            g_ptr_array_add(entries, (void *)entry);
    }
    return entries;
}

static bool is_name_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_';
}

bool entry_is_singled_out(const Entry *entry, const char *text)
{
    const SchemaTable *table = entry->table;
    const char *name =
        table->in_current_catalog || !table->catalog ? table->schema : table->catalog;
    if (!name || !*name)
        return false;
    for (const char *at = strcasestr(text, name); at; at = strcasestr(at + 1, name)) {
        if ((at == text || !is_name_byte(at[-1])) && !is_name_byte(at[strlen(name)]))
            return true;
    }
    return false;
}

int entry_find_column(const Entry *entry, const char *name)
{
    for (guint i = 0; i < entry_column_count(entry); i++) {
        if (same_name(entry_column(entry, i)->name, name))
            return (int)i;
    }
    return -1;
}

const char *entry_column_description(const Entry *entry, guint column)
{
    const char *given = entry->column_descriptions ? entry->column_descriptions[column] : NULL;
    return given ? given : entry_column(entry, column)->comment;
}

char *entry_column_label(const Entry *entry, guint column, SqlDialect dialect)
{
    GString *label = g_string_append_c(g_string_new(entry->table->sql_name), '.');
    sql_append_name(label, entry_column(entry, column)->name, dialect);
    return g_string_free(label, FALSE);
}

char *entry_namesakes(const Catalog *catalog, const Entry *entry)
{
    enum { MAX_LISTED = 8 };
    const Entry *namesake = g_hash_table_lookup(catalog->by_name, entry->table->name);
    GString *list = g_string_new(namesake->table->sql_name);
    for (int listed = 1; (namesake = namesake->next_namesake) && listed < MAX_LISTED; listed++)
        g_string_append_printf(list, "%s%s", namesake->next_namesake ? ", " : " or ",
                               namesake->table->sql_name);
    return g_string_free(g_string_append(list, namesake ? " or another" : ""), FALSE);
}
