package postgres_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/drainboard/drainboard/pkg/postgres"
)

// config keeps the data below a folder that only its owner can enter.
func config(t *testing.T) postgres.Config {
	t.Helper()
	closed := t.TempDir()
	if err := os.Chmod(closed, 0o700); err != nil {
		t.Fatal(err)
	}
	return postgres.Config{Dir: filepath.Join(closed, "it's 数据"), Programs: postgres.MachinePrograms()}
}

func start(t *testing.T, cfg postgres.Config) *postgres.Server {
	t.Helper()
	server, err := postgres.Start(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	return server
}

// query returns the last value of the last statement.
func query(t *testing.T, server *postgres.Server, sql string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), server.URL("postgres"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return string(results[len(results)-1].Rows[0][0])
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestServerIsDurablePrivateAndLeavesItsParentFolderClosed(t *testing.T) {
	t.Parallel()
	cfg := config(t)
	server := start(t, cfg)

	for setting, want := range map[string]string{"fsync": "on", "listen_addresses": "127.0.0.1", "unix_socket_directories": ""} {
		if got := query(t, server, "SHOW "+setting); got != want {
			t.Errorf("%s is %q, want %q", setting, got, want)
		}
	}
	guess := strings.Replace(server.URL("postgres"), "drainboard:", "drainboard:wrong", 1)
	if _, err := pgx.Connect(t.Context(), guess); err == nil || !strings.Contains(err.Error(), "password") {
		t.Errorf("connecting with a wrong password gave %v", err)
	}
	for path, want := range map[string]os.FileMode{filepath.Dir(cfg.Dir): 0o700, filepath.Join(cfg.Dir, "password"): 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v; want mode %v", path, info, err, want)
		}
	}
}

func TestWhatAKilledParentLeftDoesNotBlockTheNextStart(t *testing.T) {
	t.Parallel()
	cfg := config(t)
	write(t, filepath.Join(cfg.Dir, "data.new", "PG_VERSION"), "half-finished")
	orphan := start(t, cfg)
	query(t, orphan, "CREATE TABLE kept AS SELECT 'row' AS value; SELECT 1")

	second := start(t, cfg)
	if err := orphan.Run(t.Context()); err == nil {
		t.Error("the earlier server's end was not reported")
	}
	second.Stop()
	// A pid file whose pid now belongs to some other live process.
	write(t, filepath.Join(cfg.Dir, "data", "postmaster.pid"), strconv.Itoa(os.Getpid())+"\n")

	if got := query(t, start(t, cfg), "SELECT value FROM kept"); got != "row" {
		t.Errorf("the table holds %q", got)
	}
}

func TestFailedStartQuotesPostgreSQL(t *testing.T) {
	t.Parallel()
	cfg := config(t)
	cfg.Settings = []string{"no_such_setting=1"}

	if _, err := postgres.Start(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), "no_such_setting") {
		t.Errorf("got %v, want PostgreSQL's own complaint", err)
	}
}
