package hubtest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (h *Hub) handleInfo(call repoRequest) {
	reply := struct {
		ID       string              `json:"id"`
		SHA      string              `json:"sha"`
		Private  bool                `json:"private"`
		Gated    bool                `json:"gated"`
		Siblings []map[string]string `json:"siblings"`
	}{ID: call.id, SHA: call.commit.id, Private: call.dataset.private}
	for _, name := range slices.Sorted(maps.Keys(call.commit.files)) {
		reply.Siblings = append(reply.Siblings, map[string]string{"rfilename": name})
	}
	writeJSON(call, reply)
}

func (h *Hub) handleRefs(call repoRequest) {
	var pullRequests []map[string]string
	for name, c := range call.dataset.refs {
		if strings.HasPrefix(name, "refs/pr/") {
			pullRequests = append(pullRequests, map[string]string{"name": path.Base(name), "ref": name, "targetCommit": c.id})
		}
	}
	writeJSON(call, map[string][]map[string]string{"pullRequests": pullRequests})
}

func (h *Hub) handleListCommits(call repoRequest) {
	type entry struct {
		ID      string   `json:"id"`
		Title   string   `json:"title"`
		Message string   `json:"message"`
		Date    string   `json:"date"`
		Authors []string `json:"authors"`
	}
	var history []entry
	for c := call.commit; c != nil; c = c.parent {
		history = append(history, entry{ID: c.id, Title: c.title, Date: c.date.UTC().Format("2006-01-02T15:04:05.000Z")})
	}
	writePage(h, call, call.request, history)
}

func writePage[Item any](h *Hub, w http.ResponseWriter, r *http.Request, items []Item) {
	query := r.URL.Query()
	start, _ := strconv.Atoi(query.Get("cursor"))
	end := min(start+h.PageSize, len(items))
	if end < len(items) {
		query.Set("cursor", strconv.Itoa(end))
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, h.URL, r.URL.EscapedPath(), query.Encode()))
	}
	writeJSON(w, items[min(start, end):end])
}

type treeEntry struct {
	Type    string    `json:"type"`
	Path    string    `json:"path"`
	Size    int       `json:"size"`
	OID     string    `json:"oid,omitzero"`
	XetHash string    `json:"xetHash,omitzero"`
	LFS     *lfsEntry `json:"lfs,omitzero"`
}

type lfsEntry struct {
	OID         string `json:"oid"`
	Size        int    `json:"size"`
	PointerSize int    `json:"pointerSize"`
}

// listEntries returns the commit's files and their parent directories, by path.
func (c *commit) listEntries() map[string]treeEntry {
	entries := map[string]treeEntry{}
	for name, b := range c.files {
		entry := treeEntry{Type: "file", Path: name, Size: len(b.content), OID: b.gitID}
		if b.sha256 != "" {
			entry.LFS = &lfsEntry{b.sha256, len(b.content), 133}
		}
		entries[name] = entry
		for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
			entries[dir] = treeEntry{Type: "directory", Path: dir, OID: strings.Repeat("d", 40)}
		}
	}
	return entries
}

func (h *Hub) handleTree(call repoRequest) {
	entries, prefix := call.commit.listEntries(), ""
	if dir := strings.TrimSuffix(call.request.PathValue("path"), "/"); dir != "" {
		prefix = dir + "/"
		if entries[dir].Type != "directory" {
			writeError(call, http.StatusNotFound, "EntryNotFound", "No such directory")
			return
		}
	}
	recursive, _ := strconv.ParseBool(call.request.FormValue("recursive"))
	var listed []treeEntry
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if rest, ok := strings.CutPrefix(name, prefix); ok && (recursive || !strings.Contains(rest, "/")) {
			listed = append(listed, entries[name])
		}
	}
	writePage(h, call, call.request, listed)
}

func (h *Hub) handlePathsInfo(call repoRequest) {
	_ = call.request.ParseForm()
	entries := call.commit.listEntries()
	var found []treeEntry
	for _, name := range call.request.Form["paths"] {
		if entry, ok := entries[name]; ok {
			found = append(found, entry)
		}
	}
	writeJSON(call, found)
}

// handleResolve redirects to a URL on the Hub for a git blob, and to storage for an LFS file.
func (h *Hub) handleResolve(call repoRequest) {
	name := call.request.PathValue("path")
	switch b := call.commit.files[name]; {
	case b == nil:
		writeError(call, http.StatusNotFound, "EntryNotFound", "Entry not found")
	case b.sha256 == "":
		target := url.URL{Path: "/api/resolve-cache/datasets/" + call.id + "/" + call.commit.id + "/" + name}
		http.Redirect(call, call.request, target.String(), http.StatusTemporaryRedirect)
	default:
		call.Header().Set("X-Linked-Etag", strconv.Quote(b.sha256))
		call.Header().Set("X-Linked-Size", strconv.Itoa(len(b.content)))
		http.Redirect(call, call.request, h.signObjectURL(b.sha256), http.StatusFound)
	}
}

func (h *Hub) handleBlob(call repoRequest) {
	b := call.commit.files[call.request.PathValue("path")]
	if b == nil {
		writeError(call, http.StatusNotFound, "EntryNotFound", "Entry not found")
		return
	}
	call.Header().Set("ETag", strconv.Quote(b.gitID))
	http.ServeContent(call, call.request, "", time.Time{}, bytes.NewReader(b.content))
}

func (h *Hub) findBucket(w http.ResponseWriter, r *http.Request) (Files, bool) {
	files, ok := h.buckets[parseRepoID(r)]
	ok = ok && parseBearerToken(r) != ""
	if !ok {
		writeError(w, http.StatusNotFound, "RepoNotFound", "Bucket not found")
	}
	return files, ok
}

func (h *Hub) handleBucketTree(w http.ResponseWriter, r *http.Request) {
	files, ok := h.findBucket(w, r)
	if !ok {
		return
	}
	var listed []treeEntry
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasPrefix(name, r.PathValue("path")) {
			// Any hash of the content works, provided that it differs from the SHA-256.
			xetHash := fmt.Sprintf("%x", sha256.Sum256([]byte("xet"+files[name])))
			listed = append(listed, treeEntry{Type: "file", Path: name, Size: len(files[name]), XetHash: xetHash})
		}
	}
	writePage(h, w, r, listed)
}

func (h *Hub) handleBucketFile(w http.ResponseWriter, r *http.Request) {
	files, ok := h.findBucket(w, r)
	if !ok {
		return
	}
	content, ok := files[r.PathValue("path")]
	if !ok {
		writeError(w, http.StatusNotFound, "EntryNotFound", "Entry not found")
		return
	}
	b := newBlob([]byte(content), true)
	h.objects[b.sha256] = b.content
	http.Redirect(w, r, h.signObjectURL(b.sha256), http.StatusFound)
}
