-- name: CreateAssignment :exec
INSERT INTO board.assignments (tenant_id, id, board, card, host, run, target, lease_ms, data)
VALUES (@tenant, @id, @board, @card, @host, @run, @target, @lease_ms, @data);

-- name: StopAssignment :one
UPDATE board.assignments SET stop = true WHERE tenant_id = @tenant AND id = @id RETURNING host;

-- name: DeleteAssignment :one
DELETE FROM board.assignments WHERE tenant_id = @tenant AND id = @id RETURNING host;

-- name: GetAssignment :one
SELECT board, card, host, stop, (CASE WHEN @brief::boolean THEN '' ELSE data END)::bytea AS data
FROM board.assignments WHERE tenant_id = @tenant AND id = @id;

-- name: FindLiveRun :one
SELECT tenant_id, board, card FROM board.assignments WHERE id = @id AND run AND NOT stop;

-- name: ListOrders :many
SELECT id, stop, (CASE WHEN id::text = ANY(@known::text[]) THEN '' ELSE data END)::bytea AS data
FROM board.assignments WHERE tenant_id = @tenant AND host = @host ORDER BY id;

-- name: ListLeases :many
SELECT tenant_id, id, host, run, lease_ms FROM board.assignments;

-- name: ListWatchedCards :many
SELECT card FROM board.assignments WHERE tenant_id = @tenant AND board = @board AND NOT run AND target = '';
