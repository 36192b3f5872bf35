package logs_test

import (
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/atif/logs"
)

const openCodeSchema = `
CREATE TABLE session (id, parent_id, directory, version, time_created);
CREATE TABLE message (id, session_id, time_created, data);
CREATE TABLE part (id, message_id, data);
CREATE INDEX message_session ON message (session_id, time_created, id);
CREATE INDEX part_message ON part (message_id, id);
CREATE TABLE credential (value);
`

func newDatabase(t testing.TB, statements string) (db *sql.DB, path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "open code #1.db")
	db, err := sql.Open("sqlite", path)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	_, err = db.Exec(statements)
	must(t, err)
	return db, path
}

func readDirContents(t *testing.T, dir string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		files[entry.Name()] = string(content)
	}
	return files
}

// An unseekableFS returns files without a Seek method, as an archive does.
type unseekableFS struct{ fsys fs.FS }

func (u unseekableFS) Open(name string) (fs.File, error) {
	file, err := u.fsys.Open(name)
	return struct{ fs.File }{file}, err
}

func TestRead_OpenCodeDatabaseIsNotModified(t *testing.T) {
	db, path := newDatabase(t, `PRAGMA journal_mode = wal;`+openCodeSchema+`
		INSERT INTO credential VALUES ('never read');
		INSERT INTO session VALUES ('child', 'main', '/w', '1.0', 1), ('main', NULL, '/w', '1.0', 2), ('orphan', 'gone', '/v', '1.0', 3);
		INSERT INTO message VALUES ('m1', 'main', 1, '{"role":"assistant"}'), ('m2', 'child', 2, '{"role":"user"}'), ('m3', 'orphan', 3, '{"role":"user"}');
		INSERT INTO part VALUES
			('p1', 'm1', '{"type":"tool","tool":"task","callID":"c","state":{"status":"completed","output":"Two.","metadata":{"sessionId":"child"}}}'),
			('p2', 'm2', '{"type":"text","text":"Count."}'), ('p3', 'm3', '{"type":"text","text":"Alone."}'), ('p4', 'm3', '{"type":"to');`)
	const want = `trace opencode 1.0 main /w
agent
  call 1 task {}
delegator sub child
  says Count.
  result 1 delegated Two.
end
trace opencode 1.0 orphan /v
  gap unreadable
delegator sub
  says Alone.
end
`
	check := func(state string, files int) {
		before := readDirContents(t, filepath.Dir(path))
		got, _, err := transcribe(loadSource(t, path))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v %s", state, err, diff)
		}
		if len(before) != files || !cmp.Equal(before, readDirContents(t, filepath.Dir(path))) {
			t.Errorf("%s: of %d files, some changed", state, len(before))
		}
	}
	check("in use, with every row in the write-ahead log", 3)
	unseekable := loadSource(t, path)
	unseekable.FS = unseekableFS{unseekable.FS}
	if got, _, err := transcribe(unseekable); err != nil || got != want {
		t.Errorf("copied to memory with its write-ahead log: %v\n%s", err, got)
	}
	must(t, db.Close())
	check("closed", 1)

	piped := loadSource(t, path)
	piped.FS = nil
	if got, outcome, err := transcribe(piped); got != want || len(outcome.Warnings) != 1 {
		t.Errorf("from a pipe: %v, %q\n%s", err, outcome.Warnings, got)
	}
}

func TestRead_OpenCodePartsInIDOrder(t *testing.T) {
	for _, indexes := range []string{"", "DROP INDEX part_message;"} {
		_, path := newDatabase(t, openCodeSchema+indexes+`
			INSERT INTO session VALUES ('s', NULL, '/w', '1', 1);
			INSERT INTO message VALUES ('m', 's', 1, '{"role":"user"}'), ('partless', 's', 2, '{"role":"assistant"}');
			INSERT INTO part VALUES ('p2', 'm', '{"type":"text","text":"b"}'), ('p3', 'm', '{"type":"text","text":"c"}'), ('p1', 'm', '{"type":"text","text":"a"}');`)
		if got, _, err := transcribe(loadSource(t, path)); err != nil || !strings.Contains(got, `says a\nb\nc`) || strings.Contains(got, "gap") {
			t.Error(indexes, got, err)
		}
	}
}

func TestRead_RejectsOversizeDatabaseStreamByHeader(t *testing.T) {
	_, path := newDatabase(t, openCodeSchema)
	piped := loadSource(t, path)
	piped.FS, piped.Text, piped.Limits.Bytes = nil, io.LimitReader(piped.Text, 1000), 5000
	if _, _, err := transcribe(piped); err == nil || !strings.Contains(err.Error(), "larger than the limit") {
		t.Error(err)
	}
}

func TestRead_RejectsForeignAndTruncatedDatabases(t *testing.T) {
	_, path := newDatabase(t, `CREATE TABLE session (id)`)
	if _, _, err := transcribe(loadSource(t, path)); !errors.Is(err, logs.ErrNotTrace) {
		t.Errorf("another program's: %v", err)
	}
	_, path = newDatabase(t, openCodeSchema)
	must(t, os.Truncate(path, 5000))
	if _, _, err := transcribe(loadSource(t, path)); err == nil || errors.Is(err, logs.ErrNotTrace) {
		t.Errorf("a truncated one: %v", err)
	}
}
