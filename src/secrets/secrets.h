/* Secret rules: matching and masking text. No I/O. */
#pragma once

/* A copy of `text` with each secret replaced by a mask. The caller frees it. */
char *secrets_mask(const char *text);
