package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A RepoKind is a type of repository, as it is written in addresses.
type RepoKind string

// The kinds of repository. A bucket has no revisions.
const (
	Dataset RepoKind = "datasets"
	Model   RepoKind = "models"
	Space   RepoKind = "spaces"
	Bucket  RepoKind = "buckets"
)

// A Repo identifies a repository or a bucket.
type Repo struct {
	Kind RepoKind
	ID   string // namespace/name
}

// NewRepo returns the repository with id, which must be NAMESPACE/NAME and follow the Hub's naming
// rules.
func NewRepo(kind RepoKind, id string) (Repo, error) {
	namespace, name, _ := strings.Cut(id, "/")
	if !isValidName(namespace) || !isValidName(name) {
		return Repo{}, errors.New("expected NAMESPACE/NAME, each of up to 96 letters, digits, underscores, and inner dots or dashes")
	}
	return Repo{kind, id}, nil
}

func isValidName(name string) bool {
	const maxLen, allowedChars = 96, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	if name == "" || len(name) > maxLen || strings.Trim(name, allowedChars) != "" {
		return false
	}
	hasOuterPunctuation := strings.Trim(name, "-.") != name
	hasRepeatedPunctuation := strings.Contains(name, "--") || strings.Contains(name, "..")
	return !hasOuterPunctuation && !hasRepeatedPunctuation && !strings.HasSuffix(name, ".git")
}

func (r Repo) urlPath() string { return string(r.Kind) + "/" + r.ID }

// String returns the repository's hf:// address.
func (r Repo) String() string { return "hf://" + r.urlPath() }

// An Address identifies files in a repository at one revision.
type Address struct {
	Repo     Repo
	Revision string // empty for the default branch
	Path     string // a file, a directory or a glob; empty for the whole repository
}

// String returns the canonical hf:// form, which [ParseAddress] accepts.
func (a Address) String() string {
	text := a.Repo.String()
	if segments := strings.Split(a.Revision, "/"); len(segments) == specialRefSegmentCount && isSpecialRef(segments) {
		text += "@" + escapePath(a.Revision)
	} else if a.Revision != "" {
		text += "@" + url.PathEscape(a.Revision)
	}
	return strings.TrimSuffix(text+"/"+a.Path, "/")
}

// IsAddress reports whether text starts like a Hub address or URL. It does not validate the rest.
func IsAddress(text string) bool {
	_, isWeb := cutHubHost(text)
	return isWeb || strings.HasPrefix(text, "hf://")
}

// cutHubHost returns the path of text, and whether text is a URL on one of the Hub's hosts.
func cutHubHost(text string) (rest string, ok bool) {
	host, rest, found := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(text, "https://"), "http://"), "/")
	return rest, found && slices.Contains([]string{"huggingface.co", "www.huggingface.co", "hf.co"}, strings.ToLower(host))
}

// ParseAddress parses hf://[KIND/]NAMESPACE/NAME[@REVISION][/PATH], or the URL of a page on
// huggingface.co. The default KIND is models.
func ParseAddress(text string) (Address, error) {
	rest, isWeb := cutHubHost(text)
	if isWeb {
		rest, _, _ = strings.Cut(rest, "?")
		rest, _, _ = strings.Cut(rest, "#")
	} else if path, ok := strings.CutPrefix(text, "hf://"); ok {
		rest = path
	} else {
		return Address{}, errors.New("expected an hf:// address or a huggingface.co URL")
	}
	kind, segments, err := cutKind(strings.Split(strings.TrimRight(rest, "/"), "/"))
	if err != nil {
		return Address{}, err
	}
	name, revision, hasRevision := strings.Cut(segments[1], "@")
	repo, err := NewRepo(kind, segments[0]+"/"+name)
	switch {
	case err != nil:
		return Address{}, err
	case hasRevision && (kind == Bucket || isWeb):
		return Address{}, errors.New("@REVISION is not valid in a bucket address or a web URL")
	case isWeb:
		return parseWebAddress(repo, segments[2:])
	case hasRevision:
		return parseRevisionAndPath(repo, append([]string{revision}, segments[2:]...))
	}
	return Address{Repo: repo, Path: strings.Join(segments[2:], "/")}, nil
}

// cutKind removes a leading kind from segments. The remaining segments include at least a namespace
// and a name.
func cutKind(segments []string) (RepoKind, []string, error) {
	kinds := []RepoKind{Dataset, Model, Space, Bucket}
	kind := Model
	if first := RepoKind(segments[0]); slices.Contains(kinds, first) {
		kind, segments = first, segments[1:]
	} else if slices.Contains(kinds, first+"s") {
		return "", nil, fmt.Errorf("expected %ss/, in the plural", first)
	}
	if len(segments) < 2 || slices.Contains(segments, "") {
		return "", nil, errors.New("expected hf://datasets/NAMESPACE/NAME[@REVISION][/PATH]")
	}
	return kind, segments, nil
}

// parseWebAddress parses the segments of a web URL that follow the repository's name.
func parseWebAddress(repo Repo, segments []string) (Address, error) {
	if len(segments) == 0 {
		return Address{Repo: repo}, nil
	}
	if !slices.Contains([]string{"tree", "blob", "resolve", "raw"}, segments[0]) {
		return Address{}, errors.New("expected the URL of a repository, or of a file or directory in it")
	}
	var err error
	address := Address{Repo: repo, Path: strings.Join(segments[1:], "/")}
	if repo.Kind != Bucket {
		address, err = parseRevisionAndPath(repo, segments[1:])
		if err != nil {
			return Address{}, err
		}
	}
	address.Path, err = url.PathUnescape(address.Path)
	if err != nil {
		return Address{}, errors.New("the URL has an invalid percent-encoding")
	}
	return address, nil
}

// specialRefSegmentCount is the number of segments in refs/pr/N and refs/convert/X, the only
// revisions whose slashes are not escaped.
const specialRefSegmentCount = 3

func isSpecialRef(segments []string) bool {
	if len(segments) < specialRefSegmentCount {
		return false
	}
	return segments[0] == "refs" && (segments[1] == "pr" || segments[1] == "convert")
}

// parseRevisionAndPath parses segments as a revision followed by a path.
func parseRevisionAndPath(repo Repo, segments []string) (Address, error) {
	length := min(1, len(segments))
	if isSpecialRef(segments) {
		length = specialRefSegmentCount
	}
	revision, err := url.PathUnescape(strings.Join(segments[:length], "/"))
	// A git ref has no empty segment, and none that is "." or "..".
	if err != nil || revision == "." || !fs.ValidPath(revision) {
		return Address{}, errors.New("expected a branch, a tag or a commit as the revision")
	}
	return Address{Repo: repo, Revision: revision, Path: strings.Join(segments[length:], "/")}, nil
}

// escapePath percent-encodes each segment of path.
func escapePath(path string) string { return strings.ReplaceAll(url.PathEscape(path), "%2F", "/") }

// ValidatePath returns an error if the Hub does not accept path as the path of a file.
func ValidatePath(path string) error {
	if !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl) {
		return errors.New("a path on the Hub must be UTF-8 with no control characters")
	}
	for segment := range strings.SplitSeq(path, "/") {
		if slices.Contains([]string{"", ".", "..", ".git", ".cache"}, segment) {
			return fmt.Errorf("a path on the Hub must not have the segment %q", segment)
		}
	}
	return nil
}
