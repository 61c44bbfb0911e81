/* Wherever a file's windows fall, each planted key is found once, on its own line. */
#include "scan/content.h"

#include <string.h>

enum { FILE_BYTES = 3 << 20 };

typedef struct {
    const GString *content;
    size_t offset;
} Reading;

static gssize read_unevenly(void *data, char *buffer, size_t size)
{
    Reading *reading = data;
    size_t wanted = (size_t)g_random_int_range(1, 1 << 17);
    size = MIN(MIN(size, wanted), reading->content->len - reading->offset);
    memcpy(buffer, reading->content->str + reading->offset, size);
    reading->offset += size;
    return (gssize)size;
}

/* Appends the number of each key's line to `lines`. */
static GString *plant_keys(int newline_percent, GArray *lines)
{
    GString *content = g_string_new(NULL);
    for (size_t line = 1; content->len < FILE_BYTES;) {
        g_string_append_printf(content, "%*s%s%s", g_random_int_range(1, 2000), "", "AKIA",
                               "Q7ZK3XW5RJ2MV6TB");
        g_array_append_val(lines, line);
        if (g_random_int_range(0, 100) < newline_percent) {
            g_string_append_c(content, '\n');
            line++;
        }
    }
    return content;
}

static void assert_found(const GString *content, const GArray *lines)
{
    g_autoptr(ContentScanner) scanner = content_scanner_new();
    g_autoptr(GArray) findings =
        content_scan(scanner, "a", (ByteSource){read_unevenly, &(Reading){content, 0}}, NULL);
    g_assert_cmpuint(findings->len, ==, lines->len);
    for (guint i = 0; i < lines->len; i++)
        g_assert_cmpuint(g_array_index(findings, Finding, i).line, ==,
                         g_array_index(lines, size_t, i));
}

static void test_windows(const void *newline_percent)
{
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autoptr(GString) content = plant_keys(GPOINTER_TO_INT(newline_percent), lines);
    assert_found(content, lines);

    gsize size;
    g_autofree char *wide =
        g_convert(content->str, (gssize)content->len, "UTF-16", "UTF-8", NULL, &size, NULL);
    assert_found(g_string_append_len(g_string_truncate(content, 0), wide, (gssize)size), lines);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_random_set_seed(1);
    g_test_add_data_func("/content/short-lines", GINT_TO_POINTER(90), test_windows);
    g_test_add_data_func("/content/one-line", GINT_TO_POINTER(0), test_windows);
    return g_test_run();
}
