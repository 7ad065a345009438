-- name: CreatePermit :exec
INSERT INTO board.permits (tenant_id, target, board, card) VALUES (@tenant, @target, @board, @card);

-- name: DeletePermit :exec
DELETE FROM board.permits WHERE tenant_id = @tenant AND board = @board AND card = @card;

-- name: IsTargetTaken :one
-- Whether a landing is under way at a target, or another board's card holds its permit.
SELECT (
    EXISTS (SELECT FROM board.assignments a WHERE a.tenant_id = @tenant AND a.target = @target AND a.target <> '')
    OR EXISTS (
        SELECT FROM board.permits p WHERE p.tenant_id = @tenant AND p.target = @target AND p.board <> @board
    )
)::boolean;
