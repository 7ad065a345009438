-- name: AddLinks :exec
INSERT INTO board.links (tenant_id, board, waiter, blocker, child, met)
SELECT @tenant, @board, unnest(@waiters::text[]), unnest(@blockers::text[]), unnest(@children::boolean[]), unnest(@met::boolean[]);

-- name: AnalyzeLinks :exec
ANALYZE (SKIP_LOCKED) board.links;

-- name: RemoveLinks :exec
DELETE FROM board.links WHERE tenant_id = @tenant AND board = @board AND (waiter, blocker, child) IN (
    SELECT unnest(@waiters::text[]), unnest(@blockers::text[]), unnest(@children::boolean[])
);

-- name: SetLinksMet :exec
UPDATE board.links SET met = CASE WHEN child THEN @as_child::boolean ELSE @as_blocker::boolean END
WHERE ctid = ANY(ARRAY(
    SELECT found.place FROM unnest(@blockers::text[]) AS changed (key), LATERAL (
        SELECT l.ctid AS place FROM board.links l WHERE l.tenant_id = @tenant AND l.board = @board AND l.blocker = changed.key OFFSET 0
    ) found
));

-- name: ListBlockers :many
SELECT found.waiter, found.blocker FROM unnest(@waiters::text[]) AS wanted (key), LATERAL (
    SELECT DISTINCT l.waiter, l.blocker FROM board.links l WHERE l.tenant_id = @tenant AND l.board = @board AND l.waiter = wanted.key
    ORDER BY l.blocker
) found;

-- name: ListUnmetLinks :many
-- The first few for each card, those that ended without a delivery first.
SELECT w.key::text AS waiter, unmet.blocker, unmet.child, unmet.state
FROM unnest(@waiters::text[]) AS w (key), LATERAL (
    SELECT l.blocker, l.child, c.state FROM board.links l
    JOIN board.cards c ON (c.tenant_id, c.board, c.key) = (l.tenant_id, l.board, l.blocker)
    WHERE l.tenant_id = @tenant AND l.board = @board AND l.waiter = w.key AND NOT l.met
    ORDER BY c.state = ANY(@ended::integer[]) DESC, l.child, l.blocker LIMIT 3
) unmet;

-- name: ListReachableLinks :many
-- Every link that can be reached by following the waits of the given cards. OFFSET 0 keeps each step an
-- index look-up, whatever the statistics say.
WITH RECURSIVE reached (key) AS (
    SELECT unnest(@keys::text[]) COLLATE "C"
    UNION
    SELECT next.blocker FROM reached, LATERAL (
        SELECT l.blocker FROM board.links l WHERE l.tenant_id = @tenant AND l.board = @board AND l.waiter = reached.key OFFSET 0
    ) next
)
SELECT found.waiter, found.blocker, found.child FROM reached, LATERAL (
    SELECT l.waiter, l.blocker, l.child FROM board.links l WHERE l.tenant_id = @tenant AND l.board = @board AND l.waiter = reached.key OFFSET 0
) found;
