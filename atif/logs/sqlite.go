package logs

import (
	"bufio"
	"bytes"
	"cmp"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"strings"

	_ "modernc.org/sqlite" // the driver
	"modernc.org/sqlite/vfs"

	"github.com/tracegate/tracegate/atif/rawjson"
)

const sqliteMagic = "SQLite format 3\x00"

// peekDatabaseSize returns the size that the SQLite header of src states, or 0, without consuming
// src.Text. An oversize stream can thus be rejected unread.
func (src *Source) peekDatabaseSize() int64 {
	const pageSizeOffset, pageCountOffset, maxPageSize = 16, 28, 1 << 16
	text := bufio.NewReader(src.Text)
	src.Text = text
	header, err := text.Peek(pageCountOffset + 4)
	if err != nil {
		return 0
	}
	pageSize := int64(binary.BigEndian.Uint16(header[pageSizeOffset:]))
	if pageSize == 1 {
		pageSize = maxPageSize
	}
	return pageSize * int64(binary.BigEndian.Uint32(header[pageCountOffset:]))
}

// makeSeekable returns a Source whose FS has the database as a seekable file. That is src itself
// for a plain file. A database from a pipe, an archive or a compressed file is copied to memory
// with its write-ahead log, each up to src.Limits.Bytes. walUnavailable reports that src has no FS
// in which to look for that log.
func makeSeekable(src Source) (_ Source, walUnavailable bool, err error) {
	if src.FS != nil && isSeekableDatabase(src.FS, src.Name) {
		return src, false, nil
	}
	limit := cmp.Or(src.Limits.Bytes, rawjson.DefaultMaxBytes)
	errTooLarge := fmt.Errorf("a piped or compressed SQLite database is larger than the limit of %d bytes; extract it to a file first", limit)
	size := src.peekDatabaseSize()
	if size > limit {
		return src, false, errTooLarge
	}
	files := memoryFS{}
	load := func(name string, content io.Reader, size int64) error {
		data := bytes.NewBuffer(make([]byte, 0, min(size, limit)+bytes.MinRead))
		_, err := data.ReadFrom(io.LimitReader(content, limit+1))
		if int64(data.Len()) > limit {
			return errTooLarge
		}
		files[name] = data.Bytes()
		return err
	}
	inMemory := Source{FS: files, Name: "db"}
	if err := load("db", src.Text, size); err != nil || src.FS == nil {
		return inMemory, true, err
	}
	// A compressed database's name has an extension that the write-ahead log's name lacks.
	for _, name := range []string{src.Name, strings.TrimSuffix(src.Name, path.Ext(src.Name))} {
		if wal, size, err := openRegular(src.FS, name+"-wal"); err == nil {
			return inMemory, false, errors.Join(load("db-wal", wal, size), wal.Close())
		}
	}
	return inMemory, false, nil
}

// isSeekableDatabase reports whether name is an uncompressed SQLite file that supports seeking.
func isSeekableDatabase(fsys fs.FS, name string) bool {
	file, _, err := openRegular(fsys, name)
	if err != nil {
		return false
	}
	defer file.Close()
	_, isSeeker := file.(io.Seeker)
	return isSeeker && (&Source{Text: file}).hasPrefix(sqliteMagic)
}

// withDatabase opens the OpenCode database in src read-only, calls use, and closes it. It returns
// ErrNotTrace if the database lacks OpenCode's tables.
//
// Even with mode=ro, SQLite creates and writes files beside a database that has a write-ahead log.
// Through an fs.FS it cannot write anything.
func withDatabase(src Source, use func(db *sql.DB, walUnavailable bool) error) (err error) {
	src, walUnavailable, err := makeSeekable(src)
	if err != nil {
		return err
	}
	name, mount, err := vfs.New(src.FS)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, mount.Close()) }()
	options := "&immutable=1"
	if info, err := fs.Stat(src.FS, src.Name+"-wal"); err == nil && info.Size() > 0 {
		// The latest messages are in the log. This mode keeps its index in memory.
		options = "&_pragma=locking_mode(exclusive)"
	}
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(src.Name)+"?mode=ro&_pragma=temp_store(memory)&vfs="+name+options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	// Tables, not views, whose queries could do anything.
	const countTablesQuery = `SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND name IN ('session', 'message', 'part')`
	var tableCount int
	if err := db.QueryRow(countTablesQuery).Scan(&tableCount); err != nil {
		return fmt.Errorf("the SQLite database cannot be read: %w", err)
	}
	if tableCount < 3 {
		return ErrNotTrace
	}
	return use(db, walUnavailable)
}
