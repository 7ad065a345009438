-- name: LockActivities :exec
SELECT pg_advisory_xact_lock(hashtextextended(@run::text, 0));

-- name: LastActivity :one
SELECT number, stop FROM recorder.activities WHERE tenant_id = @tenant AND run = @run ORDER BY number DESC LIMIT 1;

-- name: AddActivities :exec
-- A request that has been carried out adds nothing.
INSERT INTO recorder.activities (tenant_id, run, number, stop, request, data)
SELECT @tenant, @run, unnest(@numbers::bigint[]), @stop, @request::bytea, unnest(@data::bytea[])
WHERE NOT EXISTS (
    SELECT FROM recorder.activities a WHERE a.tenant_id = @tenant AND a.run = @run AND a.request = @request::bytea AND a.request <> ''
);

-- name: ListActivities :many
SELECT number, data FROM recorder.activities WHERE tenant_id = @tenant AND run = @run AND number > @after ORDER BY number LIMIT @size;
