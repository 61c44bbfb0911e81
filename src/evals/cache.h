/* A model's replies on disk, a file for each prompt, so that a run can resume or be replayed. */
#pragma once

#include "model/model.h"

typedef enum {
    CACHE_RECORD, /* always ask, and keep the reply: the model may have changed under its name */
    CACHE_REUSE,  /* ask only what has no reply yet */
} CacheMode;

/* A model that stands in for `model`, which it borrows. A NULL `folder` is the user's cache. */
Model *cache_wrap_model(Model *model, const char *folder, CacheMode mode, GError **error);

/* A model that has only the cached replies of the one so named, and so needs no key. */
Model *cache_replay_model(const char *name, const char *folder);
