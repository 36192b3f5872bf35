package detectors

import (
	"bytes"
	"encoding/binary"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Dir returns the working directory of the next call, or "" if it is not known.
func (s *Session) Dir() string { return s.state.Env.ExpandHome(s.state.Env.Dir) }

// Prompts returns the prompts so far, with secrets masked. The result must not be modified.
func (s *Session) Prompts() []Prompt { return s.state.Prompts }

// Save returns the session's state, for [Engine.Resume].
//
// A hook resumes a session before every tool call, so the parts that grow with the trace are
// binary. The format is one line of JSON, then each long text prefixed by its length, then the
// facts.
func (s *Session) Save() ([]byte, error) {
	st := s.state
	st.Prompts, st.Env.Scripts, st.Facts = slices.Clone(st.Prompts), slices.Clone(st.Env.Scripts), nil
	st.Model = st.Model.Clone()
	var binarySection []byte
	for _, text := range st.listLongTexts() {
		binarySection = append(littleEndian.AppendUint32(binarySection, uint32(len(*text))), *text...)
		*text = ""
	}
	binarySection = littleEndian.AppendUint32(binarySection, uint32(len(s.state.Facts)))
	for _, key := range slices.Sorted(maps.Keys(s.state.Facts)) {
		binarySection = littleEndian.AppendUint64(binarySection, key)
		for _, step := range s.state.Facts[key] {
			binarySection = littleEndian.AppendUint32(binarySection, uint32(step))
		}
	}
	line, err := json.Marshal(&st, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	return slices.Concat(line, []byte{'\n'}, binarySection), err
}

var littleEndian = binary.LittleEndian

func (st *sessionState) listLongTexts() (texts []*string) {
	for i := range st.Prompts {
		texts = append(texts, &st.Prompts[i].Text)
	}
	for i := range st.Env.Scripts {
		texts = append(texts, &st.Env.Scripts[i].Text)
	}
	for i := range st.Model.Files {
		texts = append(texts, &st.Model.Files[i].Text)
	}
	return texts
}

// ErrStateVersion means that a session was saved by another version. Observe its events again.
var ErrStateVersion = errors.New("the session was saved by another version of tracegate")

// Resume returns the session that [Session.Save] encoded. e must have the same checks and mask key
// as the engine that saved it.
func (e *Engine) Resume(saved []byte, run Run) (*Session, error) {
	s := e.NewSession(run)
	s.state.Version = 0
	line, binarySection, _ := bytes.Cut(saved, []byte{'\n'})
	if err := json.Unmarshal(line, &s.state); err != nil {
		return nil, fmt.Errorf("reading a saved session: %w", err)
	}
	if s.state.Version != stateVersion {
		return nil, ErrStateVersion
	}
	st := &s.state
	if hasMaps := st.PendingCalls != nil && st.AnsweredCalls != nil && st.Outcomes != nil; !hasMaps || !st.decodeBinarySection(binarySection) {
		return nil, fmt.Errorf("reading a saved session: its %d bytes are truncated or corrupt", len(saved))
	}
	return s, nil
}

func (st *sessionState) decodeBinarySection(binarySection []byte) (isValid bool) {
	const countSize, factSize = 4, 16
	isValid = true
	next := func(itemSize uint64) (items []byte) {
		end := uint64(countSize)
		if len(binarySection) >= countSize {
			end += uint64(littleEndian.Uint32(binarySection)) * itemSize
		}
		isValid = isValid && end <= uint64(len(binarySection))
		if isValid {
			items, binarySection = binarySection[countSize:end], binarySection[end:]
		}
		return items
	}
	for _, text := range st.listLongTexts() {
		*text = string(next(1))
	}
	facts := next(factSize)
	st.Facts = make(map[uint64]stepRange, len(facts)/factSize)
	for fact := range slices.Chunk(facts, factSize) {
		st.Facts[littleEndian.Uint64(fact)] = stepRange{int32(littleEndian.Uint32(fact[8:])), int32(littleEndian.Uint32(fact[12:]))}
	}
	return isValid && len(binarySection) == 0
}
