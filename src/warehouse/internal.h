/* What the files of the warehouse's core share. */
#pragma once

#include "audit/audit.h"
#include "warehouse/alarm.h"
#include "warehouse/driver.h"

struct Warehouse {
    WarehouseOptions options;
    const Driver *driver;
    char *name;
    Audit *audit;
    Alarm *idle; /* NULL if the connection may stay open */
    void *connection;
    Schema *schema;
    gint64 schema_read_at;
    bool rows_in_reach; /* of the last job's error */
};

/* The part of a job between connecting and the driver's `finish`. It may be called twice. */
typedef bool (*JobWork)(Warehouse *warehouse, DriverJob *job, void *data, GError **error);

/* A job that has the policy's caps, lowered by `request`, and whose time starts now. */
DriverJob warehouse_new_job(const Warehouse *warehouse, Caps request, const Cancel *cancel);

bool warehouse_run_job(Warehouse *warehouse, DriverJob job, JobWork work, void *data,
                       GError **error);

/* Judges the names of `statement` against the database. The caller frees the tables, whose strings
 * last as long as the job. */
ResolvedTable *warehouse_admit_names(Warehouse *warehouse, DriverJob *job,
                                     const SqlStatement *statement, GError **error);
