/* What the log's writer and reader agree on. */
#pragma once

/* Every entry opens with this, and no string can hold it, because quotes are escaped there. */
#define AUDIT_ENTRY_START "{\"version\":1,\"time\":\""
