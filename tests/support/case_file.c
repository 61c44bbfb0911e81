#include "support/case_file.h"

json_t *read_case_file(const char *name)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    g_file_get_contents(g_test_get_filename(G_TEST_DIST, "..", "cases", name, NULL), &text, NULL,
                        &error);
    g_assert_no_error(error);
    json_t *cases = json_array();
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    for (char **line = lines; *line; line++)
        g_assert_cmpint(json_array_append_new(cases, json_loads(*line, JSON_ALLOW_NUL, NULL)), ==,
                        0);
    g_assert_cmpuint(json_array_size(cases), >, 0);
    return cases;
}
