#include "warehouse/alarm.h"

#include <pthread.h>
#include <stdbool.h>

/* POSIX threads, because ThreadSanitizer cannot see GLib's locks. */
struct Alarm {
    AlarmFunction ring;
    void *data;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    gint64 due;
    gint64 wakes_at; /* G_MAXINT64 while the thread waits for no time */
    bool ending;
};

static void *keep_time(void *data)
{
    Alarm *alarm = data;
    pthread_mutex_lock(&alarm->mutex);
    while (!alarm->ending) {
        if (alarm->due == ALARM_OFF) {
            alarm->wakes_at = G_MAXINT64;
            pthread_cond_wait(&alarm->changed, &alarm->mutex);
        } else if (g_get_monotonic_time() < alarm->due) {
            alarm->wakes_at = alarm->due;
            struct timespec due = {alarm->due / G_USEC_PER_SEC, alarm->due % G_USEC_PER_SEC * 1000};
            pthread_cond_timedwait(&alarm->changed, &alarm->mutex, &due);
        } else {
            alarm->due = alarm->ring(alarm->data);
        }
    }
    pthread_mutex_unlock(&alarm->mutex);
    return NULL;
}

Alarm *alarm_new(AlarmFunction ring, void *data)
{
    Alarm *alarm = g_new0(Alarm, 1);
    alarm->ring = ring;
    alarm->data = data;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&alarm->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&alarm->mutex, NULL);
    if (pthread_create(&alarm->thread, NULL, keep_time, alarm) != 0)
        g_error("out of memory for a thread");
    return alarm;
}

void alarm_set(Alarm *alarm, gint64 due)
{
    if (!alarm)
        return;
    pthread_mutex_lock(&alarm->mutex);
    alarm->due = due;
    /* A later time needs no wake-up, so a burst of queries does not pay for one each. */
    if (due != ALARM_OFF && due < alarm->wakes_at)
        pthread_cond_signal(&alarm->changed);
    pthread_mutex_unlock(&alarm->mutex);
}

void alarm_free(Alarm *alarm)
{
    if (!alarm)
        return;
    pthread_mutex_lock(&alarm->mutex);
    alarm->ending = true;
    pthread_cond_signal(&alarm->changed);
    pthread_mutex_unlock(&alarm->mutex);
    pthread_join(alarm->thread, NULL);
    pthread_cond_destroy(&alarm->changed);
    pthread_mutex_destroy(&alarm->mutex);
    g_free(alarm);
}
