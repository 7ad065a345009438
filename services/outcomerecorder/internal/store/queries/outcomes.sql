-- name: AddOutcomes :many
-- Returns the runs that had none.
INSERT INTO recorder.outcomes (tenant_id, run, board, data, diff)
SELECT @tenant, unnest((sqlc.arg(runs)::text[])::uuid[]), @board, unnest(@data::bytea[]), unnest(@diffs::bytea[])
ON CONFLICT DO NOTHING RETURNING run;

-- name: GetOutcome :one
SELECT o.board, o.data, coalesce(l.ref, '')::text AS late_ref
FROM recorder.outcomes o LEFT JOIN recorder.late_work l USING (tenant_id, run)
WHERE o.tenant_id = @tenant AND o.run = @run;

-- name: GetDiff :one
SELECT diff FROM recorder.outcomes WHERE tenant_id = @tenant AND board = @board AND run = @run;

-- name: AddLateWork :exec
INSERT INTO recorder.late_work (tenant_id, run, ref) VALUES (@tenant, @run, @ref) ON CONFLICT DO NOTHING;
