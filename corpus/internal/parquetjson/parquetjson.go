// Package parquetjson encodes Parquet rows as JSON, reassembling nested values from their
// definition and repetition levels.
package parquetjson

import (
	"bytes"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// An Encoder encodes the rows of one schema.
type Encoder struct {
	root   *parquet.Column
	unread [][]parquet.Value // by leaf column index: the values of the row that are not yet encoded
	line   []byte
}

// NewEncoder returns an Encoder for the schema whose root column is root.
func NewEncoder(root *parquet.Column) *Encoder { return &Encoder{root: root} }

// EncodeRow returns row as a JSON object and a newline, valid until the next call. Null fields are
// omitted; binary values, NaN and infinities become null. It panics if row does not fit the schema.
func (e *Encoder) EncodeRow(row parquet.Row) []byte {
	e.unread, e.line = e.unread[:0], e.line[:0]
	for _, values := range row.Range {
		e.unread = append(e.unread, values)
	}
	e.writeObject(e.root)
	e.line = append(e.line, '\n')
	return e.line
}

// peekValues returns the unread values of the first leaf under column. Their levels say whether
// column is null, empty or repeated.
func (e *Encoder) peekValues(column *parquet.Column) []parquet.Value {
	for !column.Leaf() {
		column = column.Columns()[0]
	}
	return e.unread[column.Index()]
}

// skipIfAbsent reports whether column is null or an empty list, and if so consumes it.
func (e *Encoder) skipIfAbsent(column *parquet.Column) bool {
	if e.peekValues(column)[0].DefinitionLevel() >= column.MaxDefinitionLevel() {
		return false
	}
	e.skipValue(column)
	return true
}

// skipValue consumes one value of every leaf under column.
func (e *Encoder) skipValue(column *parquet.Column) {
	if column.Leaf() {
		e.unread[column.Index()] = e.unread[column.Index()][1:]
	}
	for _, child := range column.Columns() {
		e.skipValue(child)
	}
}

func (e *Encoder) writeObject(column *parquet.Column) {
	e.line = append(e.line, '{')
	for _, field := range column.Columns() {
		// Rows share one schema, so each row has a null for every field that only other rows use.
		if !field.Repeated() && e.skipIfAbsent(field) {
			continue
		}
		e.writeString([]byte(field.Name()))
		e.line = append(e.line, ':')
		if field.Repeated() {
			e.writeRepeated(field, "[]", e.writeValue)
		} else {
			e.writeValue(field)
		}
		e.line = append(e.line, ',')
	}
	e.line = append(bytes.TrimSuffix(e.line, []byte{','}), '}')
}

// writeRepeated calls writeItem for each repetition of column, between the two bytes of brackets.
func (e *Encoder) writeRepeated(column *parquet.Column, brackets string, writeItem func(*parquet.Column)) {
	e.line = append(e.line, brackets[0])
	for hasMore := !e.skipIfAbsent(column); hasMore; {
		writeItem(column)
		rest := e.peekValues(column)
		hasMore = len(rest) > 0 && rest[0].RepetitionLevel() >= column.MaxRepetitionLevel()
		if hasMore {
			e.line = append(e.line, ',')
		}
	}
	e.line = append(e.line, brackets[1])
}

func (e *Encoder) writeNullable(column *parquet.Column) {
	switch {
	case column.Repeated():
		e.writeRepeated(column, "[]", e.writeValue)
	case e.skipIfAbsent(column):
		e.line = append(e.line, "null"...)
	default:
		e.writeValue(column)
	}
}

// writeValue writes a column that is known to be present.
func (e *Encoder) writeValue(column *parquet.Column) {
	if column.Leaf() {
		e.writeScalar(e.peekValues(column)[0])
		e.skipValue(column)
		return
	}
	child := column.Columns()[0]
	var annotation format.LogicalTypeValue
	if logicalType := column.Type().LogicalType(); logicalType != nil && child.Repeated() {
		annotation = logicalType.Value
	}
	switch annotation.(type) {
	case *format.MapType:
		e.writeRepeated(child, "{}", e.writeMapEntry)
	case *format.ListType:
		// Legacy writers repeat the element itself, without a group around it.
		if len(child.Columns()) != 1 || child.Name() == "array" || child.Name() == column.Name()+"_tuple" {
			e.writeRepeated(child, "[]", e.writeValue)
			return
		}
		e.writeRepeated(child, "[]", func(item *parquet.Column) { e.writeNullable(item.Columns()[0]) })
	default:
		e.writeObject(column)
	}
}

// writeMapEntry writes "key":value, and quotes a key that is not a string.
func (e *Encoder) writeMapEntry(entry *parquet.Column) {
	keyStart := len(e.line)
	e.writeNullable(entry.Columns()[0])
	if e.line[keyStart] != '"' {
		key := bytes.Clone(e.line[keyStart:])
		e.line = e.line[:keyStart]
		e.writeString(key)
	}
	e.line = append(e.line, ':')
	e.writeNullable(entry.Columns()[1])
}

func (e *Encoder) writeScalar(value parquet.Value) {
	number := math.NaN()
	switch value.Kind() {
	case parquet.Boolean:
		e.line = strconv.AppendBool(e.line, value.Boolean())
		return
	case parquet.Int32, parquet.Int64:
		e.line = append(e.line, value.String()...)
		return
	case parquet.ByteArray:
		if text := value.ByteArray(); utf8.Valid(text) || !bytes.Contains(text, []byte{0}) {
			e.writeString(text)
			return
		}
	case parquet.Float:
		number = float64(value.Float())
	case parquet.Double:
		number = value.Double()
	}
	if math.IsNaN(number) || math.IsInf(number, 0) {
		e.line = append(e.line, "null"...)
		return
	}
	e.line = strconv.AppendFloat(e.line, number, 'g', -1, 64)
}

func (e *Encoder) writeString(text []byte) {
	e.line = rawjson.AppendQuote(e.line, text)
}
