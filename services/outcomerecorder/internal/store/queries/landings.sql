-- name: AddLanding :exec
INSERT INTO recorder.landings (tenant_id, assignment, board, data) VALUES (@tenant, @assignment, @board, @data) ON CONFLICT DO NOTHING;
