-- name: ListCatalog :many
SELECT data FROM board.catalog WHERE tenant_id = @tenant AND kind = @kind ORDER BY key;

-- name: GetCatalogEntry :one
SELECT data FROM board.catalog WHERE tenant_id = @tenant AND kind = @kind AND key = @key;

-- name: SaveCatalogEntry :exec
INSERT INTO board.catalog (tenant_id, kind, key, data) VALUES (@tenant, @kind, @key, @data)
ON CONFLICT (tenant_id, kind, key) DO UPDATE SET data = excluded.data;

-- name: DeleteCatalogEntry :one
DELETE FROM board.catalog WHERE tenant_id = @tenant AND kind = @kind AND key = @key RETURNING data;
