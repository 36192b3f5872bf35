package corpus_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/internal/corpustest"
)

func TestTraces_ArchivedDatabaseIncludesItsWriteAheadLog(t *testing.T) {
	name := filepath.Join(t.TempDir(), "live.db")
	db, err := sql.Open("sqlite", name)
	corpustest.RequireNoError(t, err)
	defer db.Close()
	_, err = db.Exec(`PRAGMA journal_mode = wal;
		CREATE TABLE session (id, parent_id, directory, version, time_created);
		CREATE TABLE message (id, session_id, time_created, data);
		CREATE TABLE part (id, message_id, data);
		INSERT INTO session VALUES ('s', NULL, '/w', '1.0', 1);
		INSERT INTO message VALUES ('m', 's', 1, '{"role":"assistant"}');
		INSERT INTO part VALUES ('p', 'm', '{"type":"tool","tool":"bash","callID":"c","state":{"input":{"command":"latest"}}}');`)
	corpustest.RequireNoError(t, err)
	database, err := os.ReadFile(name)
	corpustest.RequireNoError(t, err)
	wal, err := os.ReadFile(name + "-wal")
	corpustest.RequireNoError(t, err)

	files := corpustest.Files{"a.db", string(database), "a.db-wal", string(wal)}
	corpustest.Files{
		"tar/all.tar", files.EncodeTar(t), "zip/all.zip", files.EncodeZip(t),
		"gz/a.db.gz", corpustest.Compress(t, archive.FormatGzip, string(database)), "gz/a.db-wal.gz", corpustest.Compress(t, archive.FormatGzip, string(wal)),
	}.WriteAndChdir(t)
	for _, dir := range []string{"tar", "zip", "gz"} {
		t.Run(dir, func(t *testing.T) {
			if got := strings.Join(corpustest.ReadSummaries(t, corpustest.SelectPaths(dir)), "\n"); !strings.Contains(got, "latest") {
				t.Errorf("the call in the write-ahead log is missing from %q", got)
			}
		})
	}
}
