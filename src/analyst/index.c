#include "analyst/index.h"

#include <string.h>

/* A description says what a thing is in its first sentences. */
enum { MAX_LABEL_WORDS = 100 };

typedef struct {
    Index *index;
    Stemmer *stemmer;
    GHashTable *word_stems; /* a word to its stem's number + 1, or to FILLER */
    GArray *label_stems;    /* Pair */
    GArray *label_uses;     /* Pair */
} Builder;

#define FILLER G_MAXUINT

Lists lists_new(const GArray *pairs, guint keys)
{
    Lists lists = {g_new0(guint, keys + 2), g_new(guint, pairs->len + 1)};
    const Pair *pair = (const Pair *)pairs->data;
    for (guint i = 0; i < pairs->len; i++)
        lists.starts[pair[i].key + 2]++;
    for (guint key = 2; key < keys + 2; key++)
        lists.starts[key] += lists.starts[key - 1];
    for (guint i = 0; i < pairs->len; i++)
        lists.items[lists.starts[pair[i].key + 1]++] = pair[i].item;
    return lists;
}

void lists_clear(Lists *lists)
{
    g_free(lists->starts);
    g_free(lists->items);
}

int index_label(const Index *index, const char *text)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(index->label_ids, text)) - 1;
}

int index_stem(const Index *index, const char *stem)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(index->stem_ids, stem)) - 1;
}

const char *own_name(const char *name)
{
    const char *mark = strstr(name, "__");
    /* Salesforce ends its custom names in __c. */
    return mark && mark > name && strlen(mark) > strlen("__c") ? mark + 2 : name;
}

static guint add_stem(Index *index, const char *stem)
{
    int known = index_stem(index, stem);
    if (known >= 0)
        return known;
    char *copy = g_string_chunk_insert(index->strings, stem);
    g_ptr_array_add(index->stems, copy);
    g_hash_table_insert(index->stem_ids, copy, GUINT_TO_POINTER(index->stems->len));
    return index->stems->len - 1;
}

/* The number + 1 of the word's stem, or FILLER. */
static guint add_word(Builder *builder, const char *word)
{
    guint id = GPOINTER_TO_UINT(g_hash_table_lookup(builder->word_stems, word));
    if (id)
        return id;
    id = word_is_filler(word) ? FILLER
                              : add_stem(builder->index, stemmer_stem(builder->stemmer, word)) + 1;
    g_hash_table_insert(builder->word_stems, g_string_chunk_insert(builder->index->strings, word),
                        GUINT_TO_POINTER(id));
    return id;
}

static guint add_label(Builder *builder, const char *text)
{
    Index *index = builder->index;
    int known = index_label(index, text);
    if (known >= 0)
        return known;
    guint label = index->label_count++;
    g_hash_table_insert(index->label_ids, (char *)text, GUINT_TO_POINTER(label + 1));
    WordReader reader = {.at = text, .split = SPLIT_IDENTIFIERS};
    for (int words = 0; words < MAX_LABEL_WORDS && words_next(&reader); words++) {
        guint id = add_word(builder, reader.word);
        if (id != FILLER)
            g_array_append_vals(builder->label_stems, &(Pair){label, id - 1}, 1);
    }
    return label;
}

static void add_use(Builder *builder, const char *text, const Entry *entry, Field field)
{
    if (!text)
        return;
    Pair use = {add_label(builder, text), entry->number * FIELDS + field};
    g_array_append_val(builder->label_uses, use);
}

static void add_entry(Builder *builder, const Entry *entry)
{
    const char *name = entry->table->name;
    const char *own = own_name(name);
    add_use(builder, own, entry, FIELD_TABLE);
    if (own != name) {
        g_autofree char *prefix = g_strndup(name, own - name);
        add_use(builder, g_string_chunk_insert_const(builder->index->strings, prefix), entry,
                FIELD_FAMILY);
    }
    if (!entry->table->on_search_path)
        add_use(builder, entry->table->schema, entry, FIELD_FAMILY);
    add_use(builder, entry->description, entry, FIELD_TABLE_NOTE);
    for (guint i = 0; i < entry_column_count(entry); i++) {
        add_use(builder, entry_column(entry, i)->name, entry, FIELD_COLUMN);
        add_use(builder, entry_column_description(entry, i), entry, FIELD_COLUMN_NOTE);
    }
}

Index *index_new(const Catalog *catalog, Stemmer *stemmer)
{
    Index *index = g_new(Index, 1);
    *index = (Index){
        .stems = g_ptr_array_new(),
        .stem_ids = g_hash_table_new(g_str_hash, g_str_equal),
        .label_ids = g_hash_table_new(g_str_hash, g_str_equal),
        .strings = g_string_chunk_new(1 << 14),
    };
    g_autoptr(GHashTable) word_stems = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) label_stems = g_array_new(FALSE, FALSE, sizeof(Pair));
    g_autoptr(GArray) label_uses = g_array_new(FALSE, FALSE, sizeof(Pair));
    Builder builder = {index, stemmer, word_stems, label_stems, label_uses};
    for (guint i = 0; i < catalog->count; i++)
        add_entry(&builder, &catalog->entries[i]);

    index->label_uses = lists_new(label_uses, index->label_count);
    index->label_stems = lists_new(label_stems, index->label_count);
    for (guint i = 0; i < label_stems->len; i++) {
        Pair *pair = &g_array_index(label_stems, Pair, i);
        *pair = (Pair){pair->item, pair->key};
    }
    index->stem_labels = lists_new(label_stems, index->stems->len);
    return index;
}

void index_free(Index *index)
{
    g_ptr_array_unref(index->stems);
    g_hash_table_unref(index->stem_ids);
    g_hash_table_unref(index->label_ids);
    lists_clear(&index->label_stems);
    lists_clear(&index->stem_labels);
    lists_clear(&index->label_uses);
    g_string_chunk_free(index->strings);
    g_free(index);
}
