#include "analyst/match.h"

#include "secrets/secrets.h"

#include <string.h>

enum {
    MAX_QUESTION_WORDS = 400,
    MAX_PHRASE_WORDS = 20,
    MAX_NEEDLES = 10,
    MAX_COLUMNS_NAMED = 6,
    MIN_PART_BYTES = 3,
    /* A typo in a shorter word makes another word, unless it is plainly a name. */
    MIN_TYPO_BYTES = 4,
    MIN_PLAIN_TYPO_BYTES = 7,
    BYTES_PER_TYPO = 8,
    MAX_NEAR_WORDS = 4,
};

/* Best first. */
typedef enum {
    FIT_EXACT,    /* but for case, accents, punctuation, an article or a plural */
    FIT_STEM,     /* refunds, 'refunded' */
    FIT_PART,     /* zeppelin, 'Led Zeppelin' */
    FIT_NEAR,     /* Germny or German, 'Germany' */
    FIT_INITIALS, /* uk, 'United Kingdom'; united states, 'US' */
    FIT_NONE,
} Fit;

/* Words run together, as they are compared. */
typedef struct {
    char text[4 * MATCH_MAX_VALUE_CHARS];
    guint16 starts[MAX_PHRASE_WORDS + 1]; /* of each word, and then the end */
    guint count;
    guint fillers; /* bit i is set if word i is one */
} Run;

typedef struct {
    char *word;
    Span span;
    bool filler;
    bool marked; /* quoted, or capitalised within a sentence */
    bool common; /* a filler, a command or a word of the schema: no sign of a value */
    guint shown; /* values let through */
} Word;

typedef struct {
    guint first;
    guint count;
    bool marked;      /* some word is */
    bool distinctive; /* it has a word that is neither common nor a bare number */
    const char *letters;
} Phrase;

typedef struct {
    ValueMatch *match;
    const Phrase *phrase;
    Fit fit;
} Offer;

struct Matcher {
    char *question;
    Stemmer *stemmer;
    bool loose;
    GArray *words;       /* Word */
    GPtrArray *phrases;  /* Phrase */
    GHashTable *letters; /* a phrase's letters, or its singular's, to the Phrase */
    GHashTable *offers;  /* a value to its Offer's place + 1 */
    GArray *offered;     /* Offer */
    GHashTable *shown;   /* the values let through */
    GStringChunk *strings;
};

static Word *word_at(const Matcher *matcher, guint place)
{
    return &g_array_index(matcher->words, Word, place);
}

static void read_words(Matcher *matcher, const Index *index)
{
    bool quoted = false;
    const char *gap = matcher->question;
    WordReader reader = {.at = gap};
    for (; matcher->words->len < MAX_QUESTION_WORDS && words_next(&reader); gap = reader.at) {
        bool opens_sentence = gap == matcher->question;
        for (; gap < reader.start; gap = g_utf8_next_char(gap)) {
            quoted ^= g_utf8_strchr("\"'`“”‘’«»", -1, g_utf8_get_char(gap)) != NULL;
            opens_sentence |= strchr(".?!\n", *gap) != NULL;
        }
        bool capital = g_unichar_isupper(g_utf8_get_char(reader.start));
        Word word = {
            .word = g_strdup(reader.word),
            .span = {reader.start - matcher->question, reader.at - reader.start},
            .filler = word_is_filler(reader.word),
            .marked = quoted || (capital && !opens_sentence && strcmp(reader.word, "i") != 0),
        };
        word.common =
            word.filler || word_is_command(word.word) ||
            g_hash_table_contains(index->stems, stemmer_stem(matcher->stemmer, word.word));
        g_array_append_val(matcher->words, word);
    }
}

static void add_spelling(Matcher *matcher, char *letters, Phrase *phrase)
{
    const Phrase *known = g_hash_table_lookup(matcher->letters, letters);
    if (known && strcmp(known->letters, letters) == 0)
        g_free(letters);
    else
        g_hash_table_insert(matcher->letters, letters, phrase);
}

static void add_phrase(Matcher *matcher, Phrase shape, const GString *letters)
{
    static const char *const plurals[][2] = {{"s", ""}, {"es", ""}, {"ies", "y"}, {"", "s"}};
    shape.letters = g_string_chunk_insert(matcher->strings, letters->str);
    Phrase *phrase = g_memdup2(&shape, sizeof shape);
    g_ptr_array_add(matcher->phrases, phrase);
    add_spelling(matcher, g_strdup(letters->str), phrase);
    for (size_t i = 0; i < G_N_ELEMENTS(plurals); i++) {
        int kept = (int)letters->len - (int)strlen(plurals[i][0]);
        if (kept >= MIN_PART_BYTES && g_str_has_suffix(letters->str, plurals[i][0]))
            add_spelling(matcher, g_strdup_printf("%.*s%s", kept, letters->str, plurals[i][1]),
                         phrase);
    }
}

static void add_phrases_from(Matcher *matcher, guint first)
{
    g_autoptr(GString) letters = g_string_new(NULL);
    Phrase phrase = {.first = first};
    bool only_fillers = true;
    while (phrase.count < MAX_PHRASE_WORDS && first + phrase.count < matcher->words->len) {
        const Word *word = word_at(matcher, first + phrase.count++);
        g_string_append(letters, word->word);
        bool bare_number = word->word[strspn(word->word, "0123456789")] == '\0';
        phrase.marked |= word->marked;
        phrase.distinctive |= !word->common && (!bare_number || phrase.count > 1);
        only_fillers &= word->filler;
        /* "the who" may be a band, but "in" is not India. */
        if (!only_fillers || phrase.marked || phrase.count > 1)
            add_phrase(matcher, phrase, letters);
    }
}

static void word_clear(void *data)
{
    g_free(((Word *)data)->word);
}

static void value_match_free(void *data)
{
    ValueMatch *match = data;
    g_free(match->phrase);
    g_free(match->value);
    g_ptr_array_unref(match->columns);
    g_free(match);
}

static void offer_clear(void *data)
{
    g_clear_pointer(&((Offer *)data)->match, value_match_free);
}

Matcher *matcher_new(const char *question, const Ranker *ranker)
{
    Matcher *matcher = g_new(Matcher, 1);
    *matcher = (Matcher){
        .question = g_utf8_make_valid(question, -1),
        .stemmer = ranker->stemmer,
        .words = g_array_new(FALSE, FALSE, sizeof(Word)),
        .phrases = g_ptr_array_new_with_free_func(g_free),
        .letters = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .offers = g_hash_table_new(g_str_hash, g_str_equal),
        .offered = g_array_new(FALSE, FALSE, sizeof(Offer)),
        .shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .strings = g_string_chunk_new(1 << 12),
    };
    g_array_set_clear_func(matcher->words, word_clear);
    g_array_set_clear_func(matcher->offered, offer_clear);
    read_words(matcher, ranker->index);
    for (guint i = 0; i < matcher->words->len; i++)
        add_phrases_from(matcher, i);
    return matcher;
}

void matcher_free(Matcher *matcher)
{
    g_free(matcher->question);
    g_array_unref(matcher->words);
    g_ptr_array_unref(matcher->phrases);
    g_hash_table_unref(matcher->letters);
    g_hash_table_unref(matcher->offers);
    g_array_unref(matcher->offered);
    g_hash_table_unref(matcher->shown);
    g_string_chunk_free(matcher->strings);
    g_free(matcher);
}

void matcher_loosen(Matcher *matcher)
{
    matcher->loose = true;
}

static void add_needles(const Matcher *matcher, const Word *word, GPtrArray *needles)
{
    glong length = g_utf8_strlen(word->word, -1);
    /* A typo leaves one end of a word whole. */
    if (matcher->loose && length > MIN_TYPO_BYTES) {
        g_ptr_array_add(needles, g_utf8_substring(word->word, 0, length / 2));
        g_ptr_array_add(needles, g_utf8_substring(word->word, (length + 1) / 2, length));
        return;
    }
    bool plural = length > MIN_PART_BYTES && g_str_has_suffix(word->word, "s");
    g_ptr_array_add(needles, g_utf8_substring(word->word, 0, length - plural));
}

GStrv matcher_needles(const Matcher *matcher)
{
    GPtrArray *needles = g_ptr_array_new();
    for (int marked = 1; marked >= 0; marked--) {
        for (guint i = 0; i < matcher->words->len && needles->len < MAX_NEEDLES; i++) {
            const Word *word = word_at(matcher, i);
            if (word->marked == marked && (word->marked ? !word->filler : !word->common))
                add_needles(matcher, word, needles);
        }
    }
    g_ptr_array_add(needles, NULL);
    return (GStrv)g_ptr_array_free(needles, FALSE);
}

/* False if the value has no words, or too many. */
static bool read_run(Run *run, const char *value)
{
    size_t length = 0;
    run->count = run->fillers = run->starts[0] = 0;
    for (WordReader reader = {.at = value}; words_next(&reader);) {
        length += g_strlcpy(run->text + length, reader.word, sizeof run->text - length);
        if (length >= sizeof run->text || run->count == MAX_PHRASE_WORDS)
            return false;
        run->fillers |= (guint)word_is_filler(reader.word) << run->count;
        run->starts[++run->count] = length;
    }
    return run->count > 0;
}

/* The phrase that words `from` up to `to` spell. */
static const Phrase *phrase_of(const Matcher *matcher, Run *run, guint from, guint to)
{
    char *end = run->text + run->starts[to];
    char kept = *end;
    *end = '\0';
    const Phrase *phrase = g_hash_table_lookup(matcher->letters, run->text + run->starts[from]);
    *end = kept;
    return phrase;
}

static const Phrase *find_exact(const Matcher *matcher, Run *run)
{
    const Phrase *phrase = phrase_of(matcher, run, 0, run->count);
    bool has_article = run->count > 1 && run->starts[1] == 3 && g_str_has_prefix(run->text, "the");
    return phrase || !has_article ? phrase : phrase_of(matcher, run, 1, run->count);
}

/* The phrase must be half of the value's words, or a quarter if it is plainly a name. */
static const Phrase *find_part(const Matcher *matcher, Run *run)
{
    guint weighty = run->count - __builtin_popcount(run->fillers);
    for (guint count = run->count - 1; count > 0 && count * 4 >= weighty; count--) {
        for (guint from = 0; from + count <= run->count; from++) {
            const Phrase *phrase = phrase_of(matcher, run, from, from + count);
            guint covered = count - __builtin_popcount(run->fillers >> from & ((1U << count) - 1));
            if (phrase && phrase->distinctive && strlen(phrase->letters) >= MIN_PART_BYTES &&
                covered * (phrase->marked || matcher->loose ? 4 : 2) >= weighty)
                return phrase;
        }
    }
    return NULL;
}

static bool same_stem(Stemmer *stemmer, const char *a, const char *b)
{
    g_autofree char *stem = g_strdup(stemmer_stem(stemmer, a));
    return strcmp(stem, stemmer_stem(stemmer, b)) == 0;
}

/* Brazilian and 'Brazil', Italian and 'Italy'. */
static bool shares_root(const char *phrase, const char *value)
{
    enum { MAX_PHRASE_ENDING = 3, MAX_VALUE_ENDING = 1 };
    size_t shared = 0;
    while (phrase[shared] && phrase[shared] == value[shared])
        shared++;
    return shared >= MIN_TYPO_BYTES && strlen(phrase + shared) <= MAX_PHRASE_ENDING &&
           strlen(value + shared) <= MAX_VALUE_ENDING;
}

static bool is_near(const Matcher *matcher, const Phrase *phrase, const char *value)
{
    size_t length = strlen(phrase->letters);
    size_t typos = 1 + length / BYTES_PER_TYPO;
    /* One digit apart is another thing, not another spelling. */
    if (!phrase->distinctive || length < MIN_TYPO_BYTES || strpbrk(value, "0123456789"))
        return false;
    if (shares_root(phrase->letters, value))
        return true;
    if (!matcher->loose && !phrase->marked && length < MIN_PLAIN_TYPO_BYTES)
        return false;
    return (size_t)ABS((int)length - (int)strlen(value)) <= typos &&
           text_distance(phrase->letters, value) <= typos;
}

static bool are_initials(const Matcher *matcher, const Phrase *phrase, const Run *run)
{
    char initials[MAX_PHRASE_WORDS + 1] = "";
    size_t length = 0;
    for (guint i = 0; phrase->count == 1 && i < run->count; i++) {
        if (!(run->fillers >> i & 1))
            initials[length++] = run->text[run->starts[i]];
    }
    for (guint i = 0; phrase->count > 1 && i < phrase->count; i++) {
        const Word *word = word_at(matcher, phrase->first + i);
        if (word->filler && (i == 0 || i + 1 == phrase->count))
            return false;
        if (!word->filler)
            initials[length++] = *word->word;
    }
    return phrase->distinctive && length > 1 &&
           strcmp(initials, phrase->count == 1 ? phrase->letters : run->text) == 0;
}

static Fit fit_loosely(const Matcher *matcher, const Phrase *phrase, const Run *run)
{
    if (phrase->count > MAX_NEAR_WORDS)
        return FIT_NONE;
    bool starts_alike = *phrase->letters == *run->text;
    if (starts_alike && phrase->count == 1 && run->count == 1 && phrase->distinctive &&
        strncmp(phrase->letters, run->text, MIN_PART_BYTES) == 0 &&
        same_stem(matcher->stemmer, phrase->letters, run->text))
        return FIT_STEM;
    if ((starts_alike || matcher->loose) && is_near(matcher, phrase, run->text))
        return FIT_NEAR;
    return matcher->loose && are_initials(matcher, phrase, run) ? FIT_INITIALS : FIT_NONE;
}

static Offer judge(const Matcher *matcher, const char *value)
{
    Run run;
    if (!read_run(&run, value))
        return (Offer){.fit = FIT_NONE};
    Offer offer = {.phrase = find_exact(matcher, &run), .fit = FIT_EXACT};
    if (offer.phrase)
        return offer;
    offer.phrase = find_part(matcher, &run);
    offer.fit = offer.phrase ? FIT_PART : FIT_NONE;
    for (guint i = 0; i < matcher->phrases->len; i++) {
        const Phrase *phrase = matcher->phrases->pdata[i];
        Fit fit = fit_loosely(matcher, phrase, &run);
        bool says_more = fit == FIT_NEAR && offer.phrase && phrase->count > offer.phrase->count &&
                         phrase->count <= run.count;
        if (fit < offer.fit || says_more)
            offer = (Offer){.phrase = phrase, .fit = fit};
    }
    return offer;
}

static bool holds_secret(const char *value)
{
    g_autofree char *masked = secrets_mask(value);
    return strcmp(masked, value) != 0;
}

void matcher_offer(Matcher *matcher, const char *value, const char *column)
{
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(matcher->offers, value));
    if (place == 0) {
        Offer offer = judge(matcher, value);
        if (offer.fit == FIT_NONE || holds_secret(value))
            return;
        Span first = word_at(matcher, offer.phrase->first)->span;
        Span last = word_at(matcher, offer.phrase->first + offer.phrase->count - 1)->span;
        offer.match = g_new(ValueMatch, 1);
        *offer.match = (ValueMatch){
            g_strndup(matcher->question + first.offset, last.offset + last.length - first.offset),
            g_strdup(value), g_ptr_array_new_with_free_func(g_free)};
        place = g_array_append_val(matcher->offered, offer)->len;
        g_hash_table_insert(matcher->offers, offer.match->value, GUINT_TO_POINTER(place));
    }
    GPtrArray *columns = g_array_index(matcher->offered, Offer, place - 1).match->columns;
    if (columns->len < MAX_COLUMNS_NAMED &&
        !g_ptr_array_find_with_equal_func(columns, column, g_str_equal, NULL))
        g_ptr_array_add(columns, g_strdup(column));
}

static int compare_offers(const void *a, const void *b)
{
    const Offer *left = a;
    const Offer *right = b;
    if (left->phrase->count != right->phrase->count)
        return (int)right->phrase->count - (int)left->phrase->count;
    if (left->fit != right->fit)
        return (int)left->fit - (int)right->fit;
    return (int)strlen(left->match->value) - (int)strlen(right->match->value);
}

/* An inexact match counts only for words that no better one has explained. `explained` holds, for
 * each word, the offer that first did. */
static bool admit(Matcher *matcher, const Offer *offer, const Offer **explained)
{
    const Phrase *phrase = offer->phrase;
    bool shown_before = g_hash_table_contains(matcher->shown, offer->match->value);
    for (guint i = phrase->first; i < phrase->first + phrase->count; i++) {
        const Offer *better = explained[i];
        bool bettered =
            better && (better->fit < offer->fit || better->phrase->count > phrase->count);
        if ((bettered && offer->fit != FIT_EXACT) ||
            (word_at(matcher, i)->shown == VALUES_PER_PHRASE && !shown_before))
            return false;
    }
    for (guint i = phrase->first; i < phrase->first + phrase->count; i++) {
        explained[i] = explained[i] ? explained[i] : offer;
        word_at(matcher, i)->shown += !shown_before;
    }
    g_hash_table_add(matcher->shown, g_strdup(offer->match->value));
    return true;
}

GPtrArray *matcher_take(Matcher *matcher)
{
    GPtrArray *matches = g_ptr_array_new_with_free_func(value_match_free);
    g_autofree const Offer **explained = g_new0(const Offer *, matcher->words->len);
    g_hash_table_remove_all(matcher->offers);
    g_array_sort(matcher->offered, compare_offers);
    for (guint i = 0; i < matcher->offered->len; i++) {
        Offer *offer = &g_array_index(matcher->offered, Offer, i);
        if (admit(matcher, offer, explained))
            g_ptr_array_add(matches, g_steal_pointer(&offer->match));
    }
    g_array_set_size(matcher->offered, 0);
    return matches;
}
