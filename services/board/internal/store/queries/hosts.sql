-- name: SaveHost :exec
INSERT INTO board.hosts (tenant_id, name, session, capacity, problem, confinement, forges, expire_time)
VALUES (@tenant, @name, @session, @capacity, @problem, @confinement, @forges, clock_timestamp() + interval '30 seconds')
ON CONFLICT (tenant_id, name) DO UPDATE
SET session = excluded.session, capacity = excluded.capacity, problem = excluded.problem, confinement = excluded.confinement,
    forges = excluded.forges, expire_time = excluded.expire_time;

-- name: DeleteHost :exec
DELETE FROM board.hosts WHERE tenant_id = @tenant AND name = @name AND session = @session;

-- name: ListHosts :many
SELECT h.name, h.capacity, h.problem, h.confinement, h.forges, (
    SELECT count(*) FROM board.assignments a WHERE a.tenant_id = h.tenant_id AND a.host = h.name AND a.run
)::integer AS running
FROM board.hosts h WHERE h.tenant_id = @tenant AND h.expire_time > clock_timestamp() ORDER BY h.name;
