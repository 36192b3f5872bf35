package logs

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// detectDatabaseFormat returns the format name of an OpenCode database, and ErrNotTrace for another
// SQLite database.
func detectDatabaseFormat(src Source) (string, error) {
	return openCodeExportFormat.name, withDatabase(src, func(*sql.DB, bool) error { return nil })
}

// readDatabase emits one trace per root session of an OpenCode database. It queries only the tables
// session, message and part: the others contain the user's accounts and keys.
func readDatabase(src Source, stream *atif.Stream) (Outcome, error) {
	f := &logFile{source: src, stream: stream, outcome: &Outcome{Format: openCodeExportFormat.name}}
	err := withDatabase(src, func(db *sql.DB, walUnavailable bool) error {
		if walUnavailable {
			f.warnf("the -wal file of a piped database is unavailable; rows that are only in it were not read")
		}
		d := openCodeDatabase{db: db, file: f, sessions: map[string]*openCodeSession{}}
		if err := d.readSessions(); err != nil {
			return fmt.Errorf("the OpenCode database cannot be read, perhaps because it is being written: %w", err)
		}
		return nil
	})
	return *f.outcome, err
}

// An openCodeDatabase is the state of one readDatabase call.
type openCodeDatabase struct {
	db             *sql.DB
	selectMessages *sql.Stmt // messagesQuery
	file           *logFile
	sessions       map[string]*openCodeSession
	err            error
}

type openCodeSession struct {
	trace    atif.Trace
	parentID string
	childIDs []string
	visited  bool
}

// messagesQuery returns one row per message, because the per-row overhead dominates. The message's
// parts are joined with partSeparator, which valid JSON never contains unescaped.
const (
	messagesQuery = `SELECT m.data, (SELECT group_concat(data, char(30)) FROM (SELECT data FROM part WHERE message_id = m.id ORDER BY id))
		FROM message m WHERE m.session_id = ? ORDER BY m.time_created, m.id`
	partSeparator = "\x1e"
)

func (d *openCodeDatabase) readSessions() error {
	ordered, err := d.listSessions()
	if err != nil {
		return err
	}
	d.selectMessages, err = d.db.Prepare(messagesQuery)
	if err != nil {
		return err
	}
	defer d.selectMessages.Close()
	// A subagent whose parent was deleted is a separate trace.
	for _, includeOrphans := range [...]bool{false, true} {
		for _, s := range ordered {
			isRoot := s.parentID == "" || includeOrphans
			if isRoot && !s.visited && d.err == nil {
				d.file.stream.Start(s.trace)
				d.readSession(s)
				d.file.stream.End(atif.Trace{})
			}
		}
	}
	return d.err
}

// listSessions fills d.sessions and returns the sessions in order of creation.
func (d *openCodeDatabase) listSessions() (ordered []*openCodeSession, err error) {
	rows, err := d.db.Query(`SELECT id, coalesce(parent_id, ''), directory, version FROM session ORDER BY time_created, id`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		s := &openCodeSession{trace: atif.Trace{Agent: "opencode"}}
		if err := rows.Scan(&s.trace.SessionID, &s.parentID, &s.trace.Dir, &s.trace.AgentVersion); err != nil {
			return nil, err
		}
		d.sessions[s.trace.SessionID], ordered = s, append(ordered, s)
	}
	for _, s := range ordered {
		if parent := d.sessions[s.parentID]; parent != nil {
			parent.childIDs = append(parent.childIDs, s.trace.SessionID)
		}
	}
	return ordered, rows.Err()
}

// readSubagent emits the session with this id as a subagent, once, and reports whether it exists.
func (d *openCodeDatabase) readSubagent(id string) (found bool) {
	s := d.sessions[id]
	if s != nil && !s.visited {
		defer d.file.stream.Enter(id, true)()
		d.readSession(s)
	}
	return s != nil
}

// readSession emits the messages of s, then the child sessions that no call referenced.
func (d *openCodeDatabase) readSession(s *openCodeSession) {
	s.visited = true
	reader := &openCodeReader{
		Session:      &session{file: d.file, stream: d.file.stream, Subagent: s.parentID != ""},
		readSubagent: d.readSubagent,
	}
	d.err = errors.Join(d.readMessages(s.trace.SessionID, reader), d.err)
	for _, child := range s.childIDs {
		d.readSubagent(child)
	}
}

func (d *openCodeDatabase) readMessages(sessionID string, reader *openCodeReader) error {
	rows, err := d.selectMessages.Query(sessionID)
	if err != nil {
		return err
	}
	defer rows.Close()
	var message string
	var joined sql.NullString
	var parts []rawjson.Value
	for rows.Next() {
		if err := rows.Scan(&message, &joined); err != nil {
			return err
		}
		info := d.parseRow(message)
		parts = parts[:0]
		if joined.Valid {
			for part := range strings.SplitSeq(joined.String, partSeparator) {
				parts = append(parts, d.parseRow(part))
			}
		}
		reader.readMessage(info, parts)
	}
	return rows.Err()
}

// parseRow parses the JSON of a data column. It emits a gap if data is malformed.
func (d *openCodeDatabase) parseRow(data string) rawjson.Value {
	v, err := rawjson.ParseAt(data, 0)
	if err != nil {
		d.file.emitGap(0)
	}
	return v
}
