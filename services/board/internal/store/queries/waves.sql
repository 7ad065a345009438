-- name: SaveWave :exec
INSERT INTO board.waves (tenant_id, board, key, data, open) VALUES (@tenant, @board, @key, @data, @open)
ON CONFLICT (tenant_id, board, key) DO UPDATE SET data = excluded.data, open = excluded.open;

-- name: GetWave :one
SELECT data FROM board.waves WHERE tenant_id = @tenant AND board = @board AND key = @key;

-- name: ListOpenWaves :many
SELECT data FROM board.waves WHERE tenant_id = @tenant AND board = @board AND open ORDER BY key;

-- name: ListWaves :many
SELECT data FROM board.waves WHERE tenant_id = @tenant AND board = @board AND key > @after ORDER BY key LIMIT @size;
