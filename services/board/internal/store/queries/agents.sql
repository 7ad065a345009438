-- name: ListAgents :many
-- Each with the slots that its live runs hold, on any board.
SELECT a.data, ARRAY(
    SELECT r.slot FROM board.runs r WHERE r.tenant_id = a.tenant_id AND r.agent = a.name AND r.live
)::integer[] AS slots
FROM board.agents a WHERE a.tenant_id = @tenant ORDER BY a.name;

-- name: SaveAgent :exec
INSERT INTO board.agents (tenant_id, name, data) VALUES (@tenant, @name, @data)
ON CONFLICT (tenant_id, name) DO UPDATE SET data = excluded.data;
