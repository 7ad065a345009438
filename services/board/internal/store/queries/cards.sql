-- name: GetCards :many
SELECT data, unmet FROM board.cards WHERE tenant_id = @tenant AND board = @board AND key = ANY(@keys::text[]);

-- name: SaveCards :exec
-- A position is given only to a new card.
INSERT INTO board.cards (tenant_id, board, key, data, column_key, state, step, areas, rank, position)
SELECT @tenant, @board, unnest(@keys::text[]), unnest(@data::bytea[]), unnest(@columns::text[]), unnest(@states::integer[]),
    unnest(@steps::text[]), unnest(@areas::text[]), unnest(@ranks::integer[]), unnest(@positions::bigint[])
ON CONFLICT (tenant_id, board, key) DO UPDATE
SET data = excluded.data, column_key = excluded.column_key, state = excluded.state, step = excluded.step,
    areas = excluded.areas, rank = excluded.rank;

-- name: AnalyzeCards :exec
ANALYZE (SKIP_LOCKED) board.cards (tenant_id, board, key, step, unmet, rank, position);

-- name: ListCardKeys :many
-- With each card's size, so that a page can be cut to a budget before any card is read.
SELECT key, rank, position, octet_length(data)::integer AS size FROM board.cards
WHERE tenant_id = @tenant AND board = @board AND (rank, position) > (@after_rank::integer, @after_position::bigint)
    AND position > 0 AND (@column_key::text = '' OR column_key = @column_key) AND (@state::integer = 0 OR state = @state)
ORDER BY rank, position LIMIT @size;

-- name: ListReady :many
SELECT key, column_key, areas, rank, position, octet_length(data)::integer AS size FROM board.cards
WHERE tenant_id = @tenant AND board = @board AND step = 'run' AND unmet = 0 AND column_key = ANY(@columns::text[])
    AND (rank, position) > (@after_rank::integer, @after_position::bigint)
ORDER BY rank, position LIMIT @size;

-- name: ListActive :many
SELECT key, step, areas FROM board.cards
WHERE tenant_id = @tenant AND board = @board
    AND (step IN ('running', 'landing', 'settle', 'look') OR (step IN ('recheck', 'land') AND unmet = 0))
ORDER BY rank, position;

-- name: ListWaiting :many
SELECT key, (count(*) OVER ())::integer AS total FROM board.cards
WHERE tenant_id = @tenant AND board = @board AND (step IN ('run', 'person') OR (step IN ('recheck', 'land') AND unmet > 0))
ORDER BY step = 'run', unmet > 0, rank, position LIMIT @size;

-- name: ListCardsInColumn :many
SELECT key FROM board.cards WHERE tenant_id = @tenant AND board = @board AND column_key = @column_key AND position > 0
ORDER BY rank, position;

-- name: GetPlace :one
-- A card's position, and the nearest one before it among the cards of all four ranks.
SELECT c.position, coalesce((
    SELECT max((
        SELECT max(o.position) FROM board.cards o
        WHERE o.tenant_id = c.tenant_id AND o.board = c.board AND o.rank = ranks.n AND o.position > 0 AND o.position < c.position
    )) FROM generate_series(0, 3) AS ranks (n)
), 0)::bigint AS previous
FROM board.cards c WHERE c.tenant_id = @tenant AND c.board = @board AND c.key = @key;

-- name: SetPosition :exec
UPDATE board.cards SET position = @position WHERE tenant_id = @tenant AND board = @board AND key = @key;

-- name: SpreadPositions :exec
UPDATE board.cards c SET position = spread.place * @gap::bigint
FROM (
    SELECT o.key, row_number() OVER (ORDER BY o.position) AS place FROM board.cards o WHERE o.tenant_id = @tenant AND o.board = @board
) spread
WHERE c.tenant_id = @tenant AND c.board = @board AND c.key = spread.key;
