/* Secret rules: matching and masking text. No I/O. */
#pragma once

#define SECRET_MASK "****"

/* A copy of `text` with each secret replaced by SECRET_MASK. The caller frees it. Any thread may
 * call this, and it needs no set-up. */
char *secrets_mask(const char *text);
