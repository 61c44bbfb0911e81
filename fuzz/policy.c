/* sluice.yaml, and with it the YAML tree that every other YAML file is read into. */
#include "policy/policy.h"
#include "target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Policy) policy = policy_load_text((const char *)data, size, "/p/sluice.yaml", &error);
    g_assert((policy == NULL) == (error != NULL));
    g_assert(!policy || !policy->database_from_project || g_str_has_prefix(policy->database, "/p"));
    return 0;
}
