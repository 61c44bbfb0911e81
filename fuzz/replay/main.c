/* Feeds saved inputs to a fuzz target, so that the corpus is a regression test with any compiler.
 */
#include "../target.h"

#include <glib.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        g_autofree char *contents = NULL;
        size_t size = 0;
        g_autoptr(GError) error = NULL;
        g_file_get_contents(argv[i], &contents, &size, &error);
        g_assert_no_error(error);
        /* An exact-size copy, so that AddressSanitizer sees a read past the end. */
        g_autofree uint8_t *input = g_memdup2(contents, size);
        LLVMFuzzerTestOneInput(input, size);
    }
    return 0;
}
