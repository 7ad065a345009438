-- name: AddEvents :exec
INSERT INTO board.events (tenant_id, board, sequence, data)
SELECT @tenant, @board, unnest(@sequences::bigint[]), unnest(@data::bytea[]);

-- name: ListEvents :many
SELECT data FROM board.events WHERE tenant_id = @tenant AND board = @board AND sequence > @after ORDER BY sequence LIMIT @size;
