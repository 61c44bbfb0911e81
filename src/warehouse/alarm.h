/* Calls a function at a set time, on a thread of its own. It releases an idle file, and interrupts
 * an engine that blocks its caller. */
#pragma once

#include <glib.h>

typedef struct Alarm Alarm;

#define ALARM_OFF ((gint64)0)

/* Returns when to be called again, on g_get_monotonic_time's clock, or ALARM_OFF. */
typedef gint64 (*AlarmFunction)(void *data);

Alarm *alarm_new(AlarmFunction ring, void *data);

/* Once this returns, `ring` is not running, and runs next at `due`. Both accept a NULL alarm. */
void alarm_set(Alarm *alarm, gint64 due);
void alarm_free(Alarm *alarm);
