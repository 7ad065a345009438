-- name: ReserveBoard :exec
INSERT INTO board.boards (tenant_id, key, data) VALUES (@tenant, @board, '') ON CONFLICT DO NOTHING;

-- name: LockBoard :one
SELECT data, sequence, cards_made FROM board.boards WHERE tenant_id = @tenant AND key = @board FOR NO KEY UPDATE;

-- name: SaveBoard :exec
UPDATE board.boards SET data = @data, starting = @starting, follow_at = @follow_at, sequence = @sequence, cards_made = @cards_made
WHERE tenant_id = @tenant AND key = @board;

-- name: GetBoard :one
SELECT data, sequence FROM board.boards WHERE tenant_id = @tenant AND key = @board;

-- name: ListBoards :many
SELECT data FROM board.boards WHERE tenant_id = @tenant AND key > @after ORDER BY key LIMIT @size;

-- name: ListBusyBoards :many
SELECT b.tenant_id, b.key FROM board.boards b WHERE b.starting AND EXISTS (
    SELECT FROM board.cards c WHERE c.tenant_id = b.tenant_id AND c.board = b.key AND c.step = 'run' AND c.unmet = 0
)
UNION
SELECT tenant_id, key FROM board.boards WHERE follow_at BETWEEN 1 AND extract(epoch FROM now())
UNION
SELECT tenant_id, board FROM board.cards
WHERE (step IN ('running', 'outside', 'cited', 'landing', 'settle', 'look') OR (step IN ('recheck', 'judge', 'land') AND unmet = 0))
    AND step IN ('recheck', 'judge', 'cited', 'land', 'settle');

-- name: ListBoardsWithReadyCards :many
SELECT b.key FROM board.boards b WHERE b.tenant_id = @tenant AND EXISTS (
    SELECT FROM board.cards c WHERE c.tenant_id = b.tenant_id AND c.board = b.key AND c.step = 'run' AND c.unmet = 0
) ORDER BY b.key;
