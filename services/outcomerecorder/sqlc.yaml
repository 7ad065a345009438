version: "2"
sql:
  - engine: postgresql
    schema: internal/store/migrations
    queries: internal/store/queries
    gen:
      go:
        package: store
        out: internal/store
        sql_package: pgx/v5
        omit_unused_structs: true
        query_parameter_limit: 3
        overrides:
          - {db_type: uuid, go_type: string}
          - {db_type: timestamptz, go_type: time.Time}
