sluice_embed(demo_schema_sql src/demo/schema.sql)
