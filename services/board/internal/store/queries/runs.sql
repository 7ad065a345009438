-- name: CreateRun :exec
INSERT INTO board.runs (tenant_id, id, board, card, data, contract, agent, slot)
VALUES (@tenant, @id, @board, @card, @data, @contract, @agent, @slot);

-- name: SaveRun :exec
UPDATE board.runs SET data = @data, live = @live WHERE tenant_id = @tenant AND id = @id;

-- name: GetRun :one
SELECT data, contract FROM board.runs WHERE tenant_id = @tenant AND board = @board AND id = @id;

-- name: ListRuns :many
SELECT number, data FROM board.runs WHERE tenant_id = @tenant AND board = @board AND number > @after ORDER BY number LIMIT @size;

-- name: ListRunsOfCard :many
SELECT number, data FROM board.runs WHERE tenant_id = @tenant AND board = @board AND card = @card AND number > @after
ORDER BY number LIMIT @size;
