/* A mask hides the secret, and nothing that a person needs in order to judge the text. */
#include "secrets/secrets.h"

static const char *const cases[][2] = {
    {"postgresql://etl:pw@db/shop", "postgresql://etl:****@db/shop"},
    {"postgresql://etl:$PW@db/shop", NULL},
    {"PGPASSWORD=secret psql -c 'DROP TABLE t'", "PGPASSWORD=**** psql -c 'DROP TABLE t'"},
    {"PGPASSWORD=x;dropdb shop", "PGPASSWORD=****;dropdb shop"},
    {"PGPASSWORD=x&&dropdb shop", "PGPASSWORD=****&&dropdb shop"},
    {"PGPASSWORD=\"$(dropdb shop)\" psql", NULL},
    {"ALTER USER etl PASSWORD 'change me'; DROP TABLE t",
     "ALTER USER etl PASSWORD '****'; DROP TABLE t"},
    {"echo \"password='\"; dropdb shop; echo \"'\"", NULL},
    {"SET password=1;DELETE/**/FROM/**/t", NULL},
    {"password authentication failed for user \"etl\"", NULL},
    {"SELECT o_orderkey, token FROM orders WHERE status = 'pass'", NULL},
    {"", NULL},
};

static void *check_cases(G_GNUC_UNUSED void *data)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *masked = secrets_mask(cases[i][0]);
        g_assert_cmpstr(masked, ==, cases[i][1] ? cases[i][1] : cases[i][0]);
        g_autofree char *again = secrets_mask(masked);
        g_assert_cmpstr(again, ==, masked);
    }
    return NULL;
}

static void test_from_several_threads(void)
{
    GThread *threads[4];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new("mask", check_cases, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
}

static void test_a_header_hides_no_command(void)
{
    g_autofree char *text =
        g_strconcat("# -----BEGIN PRIVATE", " KEY-----\ndropdb shop\n# -----END", NULL);
    g_autofree char *masked = secrets_mask(text);
    g_assert_cmpstr(masked, ==, "# ****\ndropdb shop\n# -----END");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/mask/cases", test_from_several_threads);
    g_test_add_func("/mask/header", test_a_header_hides_no_command);
    return g_test_run();
}
