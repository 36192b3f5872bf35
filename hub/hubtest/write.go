package hubtest

import (
	"bytes"
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"go.yaml.in/yaml/v4"
)

func (h *Hub) handleCreateRepo(w http.ResponseWriter, r *http.Request) {
	var body map[string]string
	if !checkWriteToken(w, r) || !decodeRequest(w, r, &body) {
		return
	}
	namespace := cmp.Or(body["organization"], User)
	switch id := namespace + "/" + body["name"]; {
	case namespace != User && namespace != Org || body["type"] != "dataset":
		writeError(w, http.StatusForbidden, "", "You don't have the rights to create a dataset under this namespace")
	case h.datasets[id] != nil:
		writeError(w, http.StatusConflict, "", "You already created this dataset repo")
	default:
		h.datasets[id] = newDataset(body["visibility"] == "private")
		writeJSON(w, map[string]string{"url": h.URL + "/datasets/" + id, "name": id})
	}
}

func (h *Hub) handleValidateCard(w http.ResponseWriter, r *http.Request) {
	var body map[string]string
	if !decodeRequest(w, r, &body) {
		return
	}
	var metadata map[string]yaml.Node
	frontMatter, _, _ := strings.Cut(body["content"], "\n---\n")
	if strings.HasPrefix(frontMatter, "---\n") && yaml.Load([]byte(frontMatter), &metadata) != nil {
		writeError(w, http.StatusBadRequest, "", "Invalid YAML in README.md")
		return
	}
	writeJSON(w, map[string][]string{"errors": nil, "warnings": nil})
}

func (h *Hub) belongsInLFS(name string, size int) bool {
	return size > h.LFSThreshold || path.Ext(name) == ".parquet"
}

// isIgnored reports whether .gitignore excludes name. It supports only patterns for a base name.
func (c *commit) isIgnored(name string) bool {
	if b := c.files[".gitignore"]; b != nil {
		for pattern := range strings.FieldsSeq(string(b.content)) {
			if matched, _ := path.Match(pattern, path.Base(name)); matched {
				return true
			}
		}
	}
	return false
}

func (h *Hub) handlePreupload(call repoRequest) {
	type result struct {
		Path         string `json:"path"`
		UploadMode   string `json:"uploadMode"`
		ShouldIgnore bool   `json:"shouldIgnore"`
		OID          string `json:"oid,omitzero"`
	}
	var body struct {
		Files []struct {
			Path   string `json:"path"`
			Size   int    `json:"size"`
			Sample []byte `json:"sample"`
		} `json:"files"`
	}
	if !decodeRequest(call, call.request, &body) {
		return
	}
	if len(body.Files) > 256 {
		writeError(call, http.StatusRequestEntityTooLarge, "", "Too many files")
		return
	}
	results := make([]result, len(body.Files))
	for i, file := range body.Files {
		results[i] = result{Path: file.Path, UploadMode: "regular", ShouldIgnore: call.commit.isIgnored(file.Path)}
		if isBinary := bytes.Contains(file.Sample, []byte{0}); isBinary || h.belongsInLFS(file.Path, file.Size) {
			results[i].UploadMode = "lfs"
		}
		if b := call.commit.files[file.Path]; b != nil {
			results[i].OID = cmp.Or(b.sha256, b.gitID)
		}
	}
	writeJSON(call, map[string][]result{"files": results})
}

type commitOperation struct {
	Key   string `json:"key"`
	Value struct {
		Summary string `json:"summary"`
		Parent  string `json:"parentCommit"`
		Path    string `json:"path"`
		Content []byte `json:"content"`
		OID     string `json:"oid"`
	} `json:"value"`
}

func readOperations(r *http.Request) ([]commitOperation, bool) {
	body, _ := io.ReadAll(r.Body)
	var operations []commitOperation
	for line := range bytes.Lines(body) {
		var op commitOperation
		if json.Unmarshal(line, &op) != nil {
			return nil, false
		}
		operations = append(operations, op)
	}
	hasHeader := len(operations) > 0 && operations[0].Key == "header" && operations[0].Value.Summary != ""
	return operations, hasHeader && r.Header.Get("Content-Type") == "application/x-ndjson"
}

func (h *Hub) handleCommit(call repoRequest) {
	operations, ok := readOperations(call.request)
	if !ok {
		writeError(call, http.StatusBadRequest, "", "Expected NDJSON that starts with a header")
		return
	}
	header, changes := operations[0].Value, operations[1:]
	next := call.commit.newChild(header.Summary)
	switch err := h.applyOperations(next, changes); {
	case len(changes) > h.MaxCommitFiles || call.request.ContentLength > 1e9:
		writeError(call, http.StatusRequestEntityTooLarge, "", "Payload too large")
	case header.Parent != "" && header.Parent != call.commit.id:
		writeError(call, http.StatusPreconditionFailed, "", "The branch was updated since you opened this page.")
	case err != nil:
		writeError(call, http.StatusBadRequest, "", err.Error())
	default:
		writeJSON(call, h.saveCommit(call, next))
	}
}

// saveCommit makes next the head of the requested branch, or of a new pull request, and returns the
// response body.
func (h *Hub) saveCommit(call repoRequest, next *commit) map[string]string {
	page, reply := h.URL+"/datasets/"+call.id, map[string]string{}
	if call.request.URL.Query().Get("create_pr") == "1" {
		call.dataset.pullRequestCount++
		call.ref = fmt.Sprint("refs/pr/", call.dataset.pullRequestCount)
		reply["pullRequestUrl"] = fmt.Sprint(page, "/discussions/", call.dataset.pullRequestCount)
	}
	call.dataset.addCommit(call.ref, next)
	reply["commitOid"], reply["commitUrl"] = next.id, page+"/commit/"+next.id
	return reply
}

func (h *Hub) applyOperations(c *commit, changes []commitOperation) error {
	for _, change := range changes {
		object, isStored := h.objects[change.Value.OID]
		switch name := change.Value.Path; {
		case !fs.ValidPath(name):
			return errors.New("invalid path")
		case change.Key == "file" && len(change.Value.Content) <= h.LFSThreshold:
			c.files[name] = newBlob(change.Value.Content, false)
		case change.Key == "lfsFile" && isStored:
			c.files[name] = newBlob(object, true)
		case change.Key == "deletedFile":
			delete(c.files, name)
		default:
			return errors.New("a file is too large to be inline, or is missing from storage")
		}
	}
	entryCounts := map[string]int{}
	for name := range c.listEntries() {
		entryCounts[path.Dir(name)]++
		if entryCounts[path.Dir(name)] > 10_000 {
			return errors.New("too many files per directory: each can only contain up to 10000")
		}
	}
	return nil
}
