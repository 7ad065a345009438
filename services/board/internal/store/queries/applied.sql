-- name: ListApplied :many
SELECT kind, key, data FROM board.applied WHERE tenant_id = @tenant AND board = @board;

-- name: SaveApplied :exec
INSERT INTO board.applied (tenant_id, board, kind, key, data)
SELECT @tenant, @board, unnest(@kinds::text[]), unnest(@keys::text[]), unnest(@data::bytea[])
ON CONFLICT (tenant_id, board, kind, key) DO UPDATE SET data = excluded.data;

-- name: ForgetAgent :exec
-- Drops an agent from a board's plan, and removes the agent if no other plan describes it.
WITH forgotten AS (
    DELETE FROM board.applied p WHERE p.tenant_id = @tenant AND p.board = @board AND p.kind = 'agent' AND p.key = @agent
)
DELETE FROM board.agents a WHERE a.tenant_id = @tenant AND a.name = @agent AND NOT EXISTS (
    SELECT FROM board.applied o WHERE o.tenant_id = @tenant AND o.board <> @board AND o.kind = 'agent' AND o.key = @agent
);

-- name: ListOtherPlansOfAgent :many
SELECT board FROM board.applied WHERE tenant_id = @tenant AND board <> @board AND kind = 'agent' AND key = @agent ORDER BY board;
