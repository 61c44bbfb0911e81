database: demo.duckdb
guard:
  tables: ["analytics.*"]
  max_rows: 1000
  timeout: 30s
targets:
  production: ["db-1.internal", "acme-analytics"]
  production_tags: [prod]
  catalog: target/manifest.json
jobs:
  daily_orders:
    schedule: "0 2 * * *"
    timezone: Europe/Berlin
    duration: 45m
    rewrites: 2d
    tables: [orders]
    time_column: order_date
