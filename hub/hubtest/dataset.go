package hubtest

import (
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"maps"
	"time"
)

type dataset struct {
	private          bool
	refs             map[string]*commit // by branch, refs/pr/N and commit id
	pullRequestCount int
}

type commit struct {
	id, title string
	date      time.Time
	parent    *commit
	files     map[string]*blob
}

type blob struct {
	content []byte
	gitID   string
	sha256  string // empty unless the file is in LFS
}

func newBlob(content []byte, isLFS bool) *blob {
	b := &blob{content: content}
	if isLFS {
		b.sha256 = fmt.Sprintf("%x", sha256.Sum256(content))
		content = fmt.Appendf(nil, "version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n", b.sha256, len(content))
	}
	b.gitID = fmt.Sprintf("%x", sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(content)), content...)))
	return b
}

func newDataset(private bool) *dataset {
	d := &dataset{private: private, refs: map[string]*commit{}}
	attributes := newBlob([]byte("*.parquet filter=lfs diff=lfs merge=lfs -text\n"), false)
	d.addCommit("main", &commit{title: "initial commit", files: map[string]*blob{".gitattributes": attributes}})
	return d
}

// newChild returns a commit with the files of c, and c as its parent.
func (c *commit) newChild(title string) *commit {
	return &commit{title: title, parent: c, files: maps.Clone(c.files), date: time.Now()}
}

func (d *dataset) addCommit(ref string, c *commit) {
	c.id = fmt.Sprintf("%x", sha1.Sum(fmt.Append(nil, len(d.refs), c.title)))
	d.refs[ref], d.refs[c.id] = c, c
}

// A Change describes a commit that a test adds directly.
type Change struct {
	Title  string
	Date   time.Time // zero for now
	Files  Files     // to add or replace
	Delete []string
}

// CreateDataset adds the dataset id, such as "acme/traces", with only an initial commit.
func (h *Hub) CreateDataset(id string, private bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.datasets[id] = newDataset(private)
}

// AddCommit applies change to the main branch of the dataset id, and returns the commit id. It creates
// a public dataset if there is none.
func (h *Hub) AddCommit(id string, change Change) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.datasets[id] == nil {
		h.datasets[id] = newDataset(false)
	}
	c := h.datasets[id].refs["main"].newChild(change.Title)
	if !change.Date.IsZero() {
		c.date = change.Date
	}
	for path, content := range change.Files {
		b := newBlob([]byte(content), h.belongsInLFS(path, len(content)))
		c.files[path] = b
		if b.sha256 != "" {
			h.objects[b.sha256] = b.content
		}
	}
	for _, path := range change.Delete {
		delete(c.files, path)
	}
	h.datasets[id].addCommit("main", c)
	return c.id
}

// SetBucket replaces the contents of the bucket id with files. Reading a bucket requires a token.
func (h *Hub) SetBucket(id string, files Files) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.buckets[id] = files
}

// A Snapshot is the state of a dataset at one revision, without its .gitattributes.
type Snapshot struct {
	Private bool
	Commits int // not counting the initial commit
	Files   Files
}

// Snapshot returns the dataset id at revision, or nil if either does not exist.
func (h *Hub) Snapshot(id, revision string) *Snapshot {
	h.mu.Lock()
	defer h.mu.Unlock()
	d := h.datasets[id]
	if d == nil || d.refs[revision] == nil {
		return nil
	}
	snapshot := &Snapshot{Private: d.private, Files: Files{}}
	for path, b := range d.refs[revision].files {
		if path != ".gitattributes" {
			snapshot.Files[path] = string(b.content)
		}
	}
	for c := d.refs[revision]; c.parent != nil; c = c.parent {
		snapshot.Commits++
	}
	return snapshot
}
