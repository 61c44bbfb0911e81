#include "analyst/graph.h"

#include "base/text.h"

#include <string.h>

/* Chinook joins a customer to an artist in five. */
enum { MAX_PATH_JOINS = 5 };

#define KEY_WORDS WORDS("id", "key", "code", "sk", "fk", "uuid", "num", "number")
#define LAYER_WORDS WORDS("dim", "fct", "fact", "stg", "raw", "tbl", "ref", "d", "f", "t")

typedef struct {
    const Catalog *catalog;
    const Index *index;
    guint *home;          /* by table: the first table of its schema and prefix */
    GHashTable *by_thing; /* "home thing" to the number + 1 of the table that holds such things */
    char **things;        /* by label: what a column of that name is the key of, or NULL */
    GArray *edges;        /* Pair */
} Linker;

static const char *stem_at(const Index *index, const guint *item)
{
    return index->stems->pdata[*item];
}

/* Entries are sorted, so the tables of a schema and prefix are in a row, but for those with none.
 */
static void find_homes(Linker *linker)
{
    const Entry *entries = linker->catalog->entries;
    guint plain = G_MAXUINT;
    for (guint i = 0; i < linker->catalog->count; i++) {
        const SchemaTable *table = entries[i].table;
        const SchemaTable *before = i > 0 ? entries[i - 1].table : NULL;
        bool same_schema = before && g_strcmp0(before->schema, table->schema) == 0;
        size_t prefix = own_name(table->name) - table->name;
        plain = same_schema ? plain : G_MAXUINT;
        if (prefix == 0)
            linker->home[i] = plain = MIN(plain, i);
        else if (same_schema && strncmp(before->name, table->name, prefix) == 0)
            linker->home[i] = linker->home[i - 1];
        else
            linker->home[i] = i;
    }
}

static char *thing_key(guint home, const char *thing)
{
    char digits[] = {(char)(0x80 | home), (char)(0x80 | home >> 7), (char)(0x80 | home >> 14),
                     (char)(0x80 | home >> 21), 0};
    return g_strconcat(digits, thing, NULL);
}

static void register_table(Linker *linker, guint table)
{
    const Index *index = linker->index;
    int label = index_label(index, own_name(linker->catalog->entries[table].table->name));
    g_autoptr(GString) thing = g_string_new(NULL);
    LISTS_FOREACH(stem, index->label_stems, label)
    {
        if (thing->len > 0 || !text_among(stem_at(index, stem), LAYER_WORDS))
            g_string_append(thing, stem_at(index, stem));
    }
    g_hash_table_insert(linker->by_thing, thing_key(linker->home[table], thing->str),
                        GUINT_TO_POINTER(table + 1));
}

static void find_key_labels(Linker *linker)
{
    const Index *index = linker->index;
    for (const char *const *word = KEY_WORDS; *word; word++) {
        int key = index_stem(index, *word);
        if (key < 0)
            continue;
        LISTS_FOREACH(label, index->stem_labels, key)
        {
            const guint *stems = index->label_stems.items + index->label_stems.starts[*label];
            guint count = lists_length(&index->label_stems, *label);
            if (count < 2 || stems[count - 1] != (guint)key || linker->things[*label])
                continue;
            GString *thing = g_string_new(NULL);
            for (guint i = 0; i + 1 < count; i++)
                g_string_append(thing, stem_at(index, &stems[i]));
            linker->things[*label] = g_string_free(thing, FALSE);
        }
    }
}

static void link_tables(Linker *linker, guint a, guint b)
{
    if (a != b)
        g_array_append_vals(linker->edges, (Pair[]){{a, b}, {b, a}}, 2);
}

static void link_by_names(Linker *linker)
{
    for (guint label = 0; label < linker->index->label_count; label++) {
        if (!linker->things[label])
            continue;
        LISTS_FOREACH(use, linker->index->label_uses, label)
        {
            guint table = *use / FIELDS;
            g_autofree char *key = thing_key(linker->home[table], linker->things[label]);
            guint target = GPOINTER_TO_UINT(g_hash_table_lookup(linker->by_thing, key));
            if (target && *use % FIELDS == FIELD_COLUMN)
                link_tables(linker, table, target - 1);
        }
        g_free(linker->things[label]);
    }
}

static guint find_root(guint *parent, guint table)
{
    while (parent[table] != table)
        table = parent[table] = parent[parent[table]];
    return table;
}

static void find_families(Graph *graph, const Linker *linker)
{
    g_autofree bool *unnamed = g_new(bool, graph->count + 1);
    for (guint i = 0; i < graph->count; i++) {
        const SchemaTable *table = linker->catalog->entries[i].table;
        unnamed[i] = table->on_search_path && own_name(table->name) == table->name;
        graph->family[i] = unnamed[i] ? i : linker->home[i];
    }
    for (guint i = 0; i < linker->edges->len; i++) {
        Pair edge = g_array_index(linker->edges, Pair, i);
        if (unnamed[edge.key] && unnamed[edge.item])
            graph->family[find_root(graph->family, edge.key)] = find_root(graph->family, edge.item);
    }
    for (guint i = 0; i < graph->count; i++) {
        graph->family[i] = find_root(graph->family, i);
        graph->family_size[graph->family[i]]++;
    }
}

Graph *graph_new(const Catalog *catalog, const Index *index)
{
    g_autofree guint *home = g_new0(guint, catalog->count + 1);
    g_autofree char **things = g_new0(char *, index->label_count + 1);
    g_autoptr(GHashTable) by_thing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(Pair));
    Linker linker = {catalog, index, home, by_thing, things, edges};
    find_homes(&linker);
    for (guint i = 0; i < catalog->count; i++) {
        register_table(&linker, i);
        for (guint j = 0; j < entry_join_count(&catalog->entries[i]); j++)
            link_tables(&linker, i, entry_join(&catalog->entries[i], j)->target->number);
    }
    find_key_labels(&linker);
    link_by_names(&linker);

    Graph *graph = g_new(Graph, 1);
    *graph = (Graph){
        .count = catalog->count,
        .neighbours = lists_new(edges, catalog->count),
        .family = g_new0(guint, catalog->count + 1),
        .family_size = g_new0(guint, catalog->count + 1),
    };
    find_families(graph, &linker);
    return graph;
}

void graph_free(Graph *graph)
{
    lists_clear(&graph->neighbours);
    g_free(graph->family);
    g_free(graph->family_size);
    g_free(graph);
}

typedef struct {
    guint joins; /* from the start, + 1; 0 if it was not reached */
    guint from;
    float score; /* of the tables on the way */
} Visit;

void graph_find_path(const Graph *graph, guint start, const bool *is_goal, const float *score,
                     GArray *between)
{
    g_autofree Visit *visits = g_new0(Visit, graph->count);
    g_autofree guint *queue = g_new(guint, graph->count);
    guint queued = 0;
    queue[queued++] = start;
    visits[start].joins = 1;
    guint goal = start;
    for (guint next = 0; next < queued; next++) {
        guint table = queue[next];
        Visit step = {visits[table].joins + 1, table, visits[table].score + score[table]};
        if (goal != start && visits[table].joins > visits[goal].joins)
            break;
        if (is_goal[table] && (goal == start || visits[table].score > visits[goal].score))
            goal = table;
        if (goal != start || visits[table].joins > MAX_PATH_JOINS)
            continue;
        LISTS_FOREACH(neighbour, graph->neighbours, table)
        {
            Visit *visit = &visits[*neighbour];
            if (visit->joins == 0)
                queue[queued++] = *neighbour;
            if (visit->joins == 0 || (visit->joins == step.joins && step.score > visit->score))
                *visit = step;
        }
    }
    for (guint table = visits[goal].from; goal != start && table != start;
         table = visits[table].from)
        g_array_append_val(between, table);
}
