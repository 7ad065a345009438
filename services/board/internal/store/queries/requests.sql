-- name: GetRequest :one
SELECT card FROM board.requests WHERE tenant_id = @tenant AND board = @board AND id = @id;

-- name: AddRequest :exec
INSERT INTO board.requests (tenant_id, board, id, card) VALUES (@tenant, @board, @id, @card);
