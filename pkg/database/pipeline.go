package database

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Pipeline is a transaction that holds its writes back until a read or the commit needs them, and then sends
// them in the same round trip. So a write's failure shows at a later call, and its command tag is always empty.
type Pipeline struct {
	conn   *pgxpool.Conn
	queued pgx.Batch
}

// Begin starts a transaction. It must be closed.
func Begin(ctx context.Context, pool *pgxpool.Pool) (*Pipeline, error) {
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return nil, fmt.Errorf("begin: %w", err)
	}
	p := &Pipeline{conn: conn}
	p.queued.Queue("BEGIN")
	return p, nil
}

// Exec queues a write.
func (p *Pipeline) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	p.queued.Queue(sql, args...)
	return pgconn.CommandTag{}, nil
}

// send sends the queued writes with one more statement, and returns the results with that one's next.
func (p *Pipeline) send(ctx context.Context, sql string, args ...any) pgx.BatchResults {
	batch, writes := p.queued, p.queued.Len()
	p.queued = pgx.Batch{}
	batch.Queue(sql, args...)
	results := p.conn.SendBatch(ctx, &batch)
	for range writes {
		// The first failure is what every later result gives.
		_, _ = results.Exec()
	}
	return results
}

// Query reads rows, after the queued writes.
func (p *Pipeline) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	results := p.send(ctx, sql, args...)
	rows, err := results.Query()
	if err != nil {
		_ = results.Close()
		return nil, err
	}
	return batchRows{Rows: rows, results: results}, nil
}

type batchRows struct {
	pgx.Rows
	results pgx.BatchResults
}

func (r batchRows) Close() {
	r.Rows.Close()
	_ = r.results.Close()
}

// QueryRow reads one row, after the queued writes.
func (p *Pipeline) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return batchRow{p.send(ctx, sql, args...)}
}

type batchRow struct{ results pgx.BatchResults }

func (r batchRow) Scan(into ...any) error {
	return cmp.Or(r.results.QueryRow().Scan(into...), r.results.Close())
}

// Commit sends the queued writes, and commits. If it fails with anything but PostgreSQL's own refusal, the
// transaction may or may not be stored.
func (p *Pipeline) Commit(ctx context.Context) error {
	results := p.send(ctx, "COMMIT")
	tag, err := results.Exec()
	if err = cmp.Or(err, results.Close()); err == nil && tag.String() != "COMMIT" {
		return pgx.ErrTxCommitRollback
	}
	return err
}

// Close rolls back whatever was not committed. The pool drops a connection on which that fails.
func (p *Pipeline) Close(ctx context.Context) {
	if p.conn.Conn().PgConn().TxStatus() != 'I' {
		_, _ = p.conn.Exec(ctx, "ROLLBACK")
	}
	p.conn.Release()
}
