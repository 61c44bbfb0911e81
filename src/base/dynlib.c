#include "base/dynlib.h"

#include "base/error.h"

#include <dlfcn.h>
#include <string.h>

bool dynlib_load(const char *file, const char *names, void *table, GError **error)
{
    void *handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        return fail(error, ERROR_FAILED, "cannot load a library: %s", dlerror());
    return dynlib_bind(handle, names, table, error);
}

bool dynlib_bind(void *handle, const char *names, void *table, GError **error)
{
    char *slot = table;
    for (const char *name = names; *name; name += strlen(name) + 1) {
        void *function = dlsym(handle, name);
        if (!function)
            return fail(error, ERROR_FAILED, "a library lacks a function: %s", dlerror());
        memcpy(slot, &function, sizeof function);
        slot += sizeof function;
    }
    return true;
}
