/* Each word of the question is worth more the fewer tables it matches. A table earns a word by its
 * own names, and in part by those of its neighbours and its family: a question's words are spread
 * over the tables that it joins, so tables that cover it together beat one that matches more alone.
 */
#include "analyst/rank.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* More distinct words than a question with its definitions and history has. */
    MAX_CONCEPTS = 128,
    /* The best tables, between which join paths are sought. */
    ANCHORS = 6,
    /* Shorter parts of a word match by chance. */
    MIN_PART = 4,
    MIN_ABBREVIATION = 3,
};

float TUNE[20] = {1, 0.6, 0.6, 0.5, 0.35, 0.6, 0.4, 0.5, 0.7, 0.6, 0.05, 0.25, 0.8, 1, 0.3, 0.5};
#define field_weights TUNE
#define PART_OF_NAME TUNE[5]
#define ABBREVIATION TUNE[6]
#define LONE_WORD TUNE[7]
#define NEIGHBOUR_SHARE TUNE[8]
#define FAMILY_SHARE TUNE[9]
#define FAMILY_DILUTION TUNE[10]
#define OWN_BONUS TUNE[11]
#define ANCHOR_SHARE TUNE[12]
#define RARITY_POWER TUNE[13]
#define COMMAND_WORD TUNE[14]
#define BY_FAMILY TUNE[15]

/* A stem of the index that a word of the question may mean. */
typedef struct {
    guint stem;
    float likeness;
} Sense;

/* A distinct word of the question. */
typedef struct {
    char *stem;
    float emphasis;
    GArray *senses; /* Sense */
} Concept;

typedef struct {
    const Ranker *ranker;
    GArray *concepts;    /* Concept */
    float *stem_matched; /* by stem: its best likeness to any concept */
    float *label_scores;
    float *scores; /* by table */
    float *own;    /* by table: the part of its score that its own names earned */
} Scoring;

Ranker *ranker_new(const Catalog *catalog, Stemmer *stemmer)
{
    Ranker *ranker = g_new(Ranker, 1);
    *ranker = (Ranker){catalog, stemmer, index_new(catalog, stemmer), NULL};
    ranker->graph = graph_new(catalog, ranker->index);
    return ranker;
}

void ranker_free(Ranker *ranker)
{
    graph_free(ranker->graph);
    index_free(ranker->index);
    g_free(ranker);
}

/* cust, dept and qty: the first letters, or the first and some later consonants. */
static bool abbreviates(const char *brief, const char *word)
{
    if (*brief != *word || strlen(brief) < MIN_ABBREVIATION || strlen(brief) >= strlen(word))
        return false;
    if (g_str_has_prefix(word, brief))
        return true;
    for (brief++; *brief && word; brief++)
        word = strchr("aeiou", *brief) ? NULL : strchr(word + 1, *brief);
    return word != NULL;
}

static float likeness(const char *stem, const char *word, const char *indexed)
{
    if (strcmp(stem, indexed) == 0)
        return 1;
    /* Names that were written without breaks: countrylanguage. */
    const char *part = strlen(stem) >= MIN_PART ? strstr(indexed, stem) : NULL;
    if (part && (part == indexed || part - indexed >= 2))
        return PART_OF_NAME;
    return abbreviates(indexed, word) ? ABBREVIATION : 0;
}

static void add_sense(Scoring *scoring, Concept *concept, Sense sense)
{
    g_array_append_val(concept->senses, sense);
    scoring->stem_matched[sense.stem] = MAX(scoring->stem_matched[sense.stem], sense.likeness);
}

/* The concept's place, or -1 if there is no room. */
static int add_concept(Scoring *scoring, const char *word)
{
    const char *stem = stemmer_stem(scoring->ranker->stemmer, word);
    GArray *concepts = scoring->concepts;
    float emphasis = word_is_command(word) ? COMMAND_WORD : 1;
    for (guint i = 0; i < concepts->len; i++) {
        Concept *known = &g_array_index(concepts, Concept, i);
        if (strcmp(known->stem, stem) == 0) {
            known->emphasis = MAX(known->emphasis, emphasis);
            return (int)i;
        }
    }
    if (concepts->len == MAX_CONCEPTS)
        return -1;
    Concept concept = {g_strdup(stem), emphasis, g_array_new(FALSE, FALSE, sizeof(Sense))};
    const GPtrArray *stems = scoring->ranker->index->stems;
    for (guint i = 0; i < stems->len; i++) {
        Sense sense = {i, likeness(concept.stem, word, stems->pdata[i])};
        if (sense.likeness > 0)
            add_sense(scoring, &concept, sense);
    }
    g_array_append_val(concepts, concept);
    return (int)concepts->len - 1;
}

static void read_concepts(Scoring *scoring, const char *question)
{
    char pair[2 * WORD_MAX_BYTES + 1] = "";
    int previous = -1;
    for (WordReader reader = {.at = question, .split = SPLIT_IDENTIFIERS}; words_next(&reader);) {
        int current = word_is_filler(reader.word) ? -1 : add_concept(scoring, reader.word);
        /* "high schoolers" also means highschooler. */
        g_strlcat(pair, reader.word, sizeof pair);
        int joined =
            index_stem(scoring->ranker->index, stemmer_stem(scoring->ranker->stemmer, pair));
        if (previous >= 0 && current >= 0 && joined >= 0 && scoring->stem_matched[joined] < 1) {
            add_sense(scoring, &g_array_index(scoring->concepts, Concept, previous),
                      (Sense){joined, 1});
            add_sense(scoring, &g_array_index(scoring->concepts, Concept, current),
                      (Sense){joined, 1});
        }
        g_strlcpy(pair, reader.word, sizeof pair);
        previous = current;
    }
}

/* A label counts in full when the question has all of its words. */
static float label_fit(const Scoring *scoring, guint label)
{
    const Index *index = scoring->ranker->index;
    float covered = 0;
    LISTS_FOREACH(stem, index->label_stems, label)
    covered += scoring->stem_matched[*stem];
    return LONE_WORD + (1 - LONE_WORD) * covered / lists_length(&index->label_stems, label);
}

/* Fills the zeroed `match` with how well each table's own labels match the concept. */
static void match_tables(const Scoring *scoring, const Concept *concept, float *match)
{
    const Index *index = scoring->ranker->index;
    for (guint i = 0; i < concept->senses->len; i++) {
        Sense sense = g_array_index(concept->senses, Sense, i);
        LISTS_FOREACH(label, index->stem_labels, sense.stem)
        {
            float strength = sense.likeness * label_fit(scoring, *label);
            scoring->label_scores[*label] += strength * concept->emphasis;
            LISTS_FOREACH(use, index->label_uses, *label)
            {
                float *best = &match[*use / FIELDS];
                *best = MAX(*best, strength * field_weights[*use % FIELDS]);
            }
        }
    }
}

static void score_concept(Scoring *scoring, const Concept *concept)
{
    const Graph *graph = scoring->ranker->graph;
    g_autofree float *match = g_new0(float, graph->count);
    g_autofree float *family_match = g_new0(float, graph->count);
    match_tables(scoring, concept, match);
    float matches = 0, families = 0;
    for (guint table = 0; table < graph->count; table++) {
        matches += match[table];
        float *best = &family_match[graph->family[table]];
        families += MAX(match[table] - *best, 0);
        *best = MAX(*best, match[table]);
    }
    matches = BY_FAMILY * families + (1 - BY_FAMILY) * matches;
    float worth = concept->emphasis * powf(logf(1 + graph->count / (matches + 1)), RARITY_POWER);
    for (guint table = 0; table < graph->count; table++) {
        guint family = graph->family[table];
        float credit = family_match[family] * FAMILY_SHARE;
        LISTS_FOREACH(neighbour, graph->neighbours, table)
        credit = MAX(credit, match[*neighbour] * NEIGHBOUR_SHARE);
        /* A large family matches most words somewhere. */
        if (credit > 0)
            credit /= 1 + FAMILY_DILUTION * logf(graph->family_size[family]);
        scoring->own[table] += worth * match[table];
        scoring->scores[table] +=
            worth * (MAX(credit, match[table]) * OWN_BONUS + credit * (1 - OWN_BONUS));
    }
}

/* Where the question says nothing, the tables that others join are the likeliest. */
static int compare_tables(const void *a, const void *b, void *data)
{
    const Scoring *scoring = data;
    guint left = *(const guint *)a;
    guint right = *(const guint *)b;
    if (scoring->scores[left] != scoring->scores[right])
        return scoring->scores[left] < scoring->scores[right] ? 1 : -1;
    const Lists *neighbours = &scoring->ranker->graph->neighbours;
    return (int)lists_length(neighbours, right) - (int)lists_length(neighbours, left);
}

static GPtrArray *order_tables(Scoring *scoring, const char *question)
{
    const Catalog *catalog = scoring->ranker->catalog;
    g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint table = 0; table < catalog->count; table++) {
        const Entry *entry = &catalog->entries[table];
        if (entry->standing != NAME_SHADOWED || entry_is_singled_out(entry, question))
            g_array_append_val(sorted, table);
    }
    g_array_sort_with_data(sorted, compare_tables, scoring);

    GPtrArray *entries = g_ptr_array_sized_new(sorted->len);
    g_autofree bool *placed = g_new0(bool, catalog->count);
    g_autoptr(GArray) next = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < sorted->len; i++) {
        guint table = g_array_index(sorted, guint, i);
        if (placed[table])
            continue;
        g_array_append_val(g_array_set_size(next, 0), table);
        if (i > 0 && i < ANCHORS &&
            scoring->own[table] >
                ANCHOR_SHARE * 0.3 * scoring->own[g_array_index(sorted, guint, 0)])
            graph_find_path(scoring->ranker->graph, table, placed, scoring->scores, next);
        for (guint n = 0; n < next->len; n++) {
            placed[g_array_index(next, guint, n)] = true;
            g_ptr_array_add(entries, &catalog->entries[g_array_index(next, guint, n)]);
        }
    }
    return entries;
}

static void concept_clear(void *data)
{
    Concept *concept = data;
    g_free(concept->stem);
    g_array_unref(concept->senses);
}

Ranking *rank_tables(const Ranker *ranker, const char *question)
{
    const Index *index = ranker->index;
    g_autoptr(GArray) concepts = g_array_new(FALSE, FALSE, sizeof(Concept));
    g_array_set_clear_func(concepts, concept_clear);
    g_autofree float *stem_matched = g_new0(float, index->stems->len);
    g_autofree float *scores = g_new0(float, ranker->catalog->count);
    g_autofree float *own = g_new0(float, ranker->catalog->count);
    Scoring scoring = {ranker, concepts, stem_matched, g_new0(float, index->label_count),
                       scores, own};
    read_concepts(&scoring, question);
    for (guint i = 0; i < concepts->len; i++)
        score_concept(&scoring, &g_array_index(concepts, Concept, i));

    Ranking *ranking = g_new(Ranking, 1);
    *ranking = (Ranking){index, order_tables(&scoring, question), scoring.label_scores};
    return ranking;
}

void ranking_free(Ranking *ranking)
{
    g_ptr_array_unref(ranking->entries);
    g_free(ranking->label_scores);
    g_free(ranking);
}

static float label_score(const Ranking *ranking, const char *text)
{
    int label = text ? index_label(ranking->index, text) : -1;
    return label < 0 ? 0 : ranking->label_scores[label];
}

float ranking_column_score(const Ranking *ranking, const Entry *entry, guint column)
{
    return field_weights[FIELD_COLUMN] * label_score(ranking, entry_column(entry, column)->name) +
           field_weights[FIELD_COLUMN_NOTE] *
               label_score(ranking, entry_column_description(entry, column));
}
