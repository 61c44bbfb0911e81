database: demo.duckdb
jobs:
  daily_orders:
    schedule: "0 2 * * *"
    timezone: Europe/Berlin
    duration: 45m
    rewrites: 2d
    tables: [orders]
    time_column: order_date
  yearly_prices:
    schedule: "@yearly"
    duration: 1s
    tables: [products]
