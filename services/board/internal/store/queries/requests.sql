-- name: GetRequest :one
SELECT cards FROM board.requests WHERE tenant_id = @tenant AND board = @board AND id = @id;

-- name: AddRequest :exec
INSERT INTO board.requests (tenant_id, board, id, cards) VALUES (@tenant, @board, @id, @cards);
