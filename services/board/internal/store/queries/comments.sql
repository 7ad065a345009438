-- name: AddComment :exec
INSERT INTO board.comments (tenant_id, board, card, data) VALUES (@tenant, @board, @card, @data);

-- name: ListComments :many
SELECT number, data FROM board.comments WHERE tenant_id = @tenant AND board = @board AND card = @card AND number > @after
ORDER BY number LIMIT @size;
