package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"
)

// PushOptions describes the files to add to a repository.
type PushOptions struct {
	Repo        Repo
	Branch      string // or refs/pr/N; empty for main
	Parent      string // the commit that the caller last saw there
	PullRequest bool   // open a pull request against Branch, and commit to it
	Summary     string
	Files       []Upload
	OnProgress  func(bytes int64) // receives the bytes sent since its last call; never called concurrently; may be nil
}

// PushResult is the progress that a push made. It is valid even if the push failed.
type PushResult struct {
	Committed   []string // the paths whose remote content now equals the local file
	Ignored     []string // the paths that the repository's .gitignore excludes
	Unconfirmed []string // the paths of a commit that may or may not have been applied
	Head        string   // the last commit
	PullRequest string   // the number of the pull request that was opened, if any
}

// The limits of one commit. The Hub accepts larger commits, but times each out after a minute and
// allows about 128 an hour.
const (
	minFilesPerCommit, maxFilesPerCommit = 250, 1000
	targetCommitCount                    = 100
	maxInlineBytesPerCommit              = 100 << 20
)

// A pusher is the state of one call of [Client.Push].
type pusher struct {
	options       PushOptions
	client        *Client
	result        PushResult
	batchSize     int
	branchMoved   bool // another client has committed since Parent
	transferSlots *semaphore.Weighted

	progressMu    sync.Mutex
	reportedBytes map[string]int64 // the bytes reported to OnProgress, by path
}

// Push commits push.Files in order, in as many commits as the Hub's limits require. It skips files
// whose content the repository already has, so repeating a failed push resumes it.
func (c *Client) Push(ctx context.Context, push PushOptions) (PushResult, error) {
	push.Branch = cmp.Or(push.Branch, "main")
	p := &pusher{
		options: push, client: c, result: PushResult{Head: push.Parent},
		batchSize:     min(max(minFilesPerCommit, len(push.Files)/targetCommitCount), maxFilesPerCommit),
		transferSlots: semaphore.NewWeighted(maxConcurrentTransfers), reportedBytes: map[string]int64{},
	}
	for rest := push.Files; len(rest) > 0; {
		batch := p.selectBatch(rest)
		err := p.pushBatch(ctx, batch)
		if errors.Is(err, errCommitTooLarge) {
			p.batchSize = (len(batch) + 1) / 2
			continue
		}
		if err != nil {
			return p.result, err
		}
		rest = rest[len(batch):]
	}
	return p.result, nil
}

// selectBatch returns the longest prefix of files that fits in one commit.
func (p *pusher) selectBatch(files []Upload) []Upload {
	var inlineBytes int64
	for i, file := range files {
		if file.Size <= maxBlobSize {
			inlineBytes += file.Size
		}
		if i == p.batchSize || inlineBytes > maxInlineBytesPerCommit {
			return files[:i]
		}
	}
	return files
}

var errCommitTooLarge = errors.New("the commit is too large for the Hub")

// pushBatch commits batch, with retries. Each attempt starts by querying what the Hub has, so that
// a commit whose response was lost is not repeated. Sending the parent commit protects against one
// that is applied later still. It returns errCommitTooLarge if the batch must be split.
func (p *pusher) pushBatch(ctx context.Context, batch []Upload) error {
	var (
		ignored      []string
		commitErr    error
		timeoutCount int
	)
	attempt := func() error {
		planned, err := p.listPendingUploads(ctx, batch, commitErr)
		if err != nil {
			return permanentError{err}
		}
		ignored, planned = partitionIgnored(planned)
		p.result.Unconfirmed = nil
		if len(planned) == 0 {
			return nil
		}
		if timeoutCount >= 2 && len(planned) > 1 {
			return errCommitTooLarge
		}
		if err := p.uploadLFSFiles(ctx, planned); err != nil {
			return permanentError{err}
		}
		commitErr = p.createCommit(ctx, planned)
		if StatusCode(commitErr) == http.StatusGatewayTimeout {
			timeoutCount++
		}
		if StatusCode(commitErr) == http.StatusRequestEntityTooLarge && len(planned) > 1 {
			return errCommitTooLarge
		}
		return commitErr
	}
	if err := p.client.retry(ctx, attempt); err != nil {
		if permanent, ok := errors.AsType[permanentError](err); ok {
			return permanent.error
		}
		return err
	}
	p.result.Ignored = append(p.result.Ignored, ignored...)
	for _, upload := range batch {
		p.reportProgress(upload, upload.Size)
		if !slices.Contains(ignored, upload.Path) {
			p.result.Committed = append(p.result.Committed, upload.Path)
		}
	}
	return nil
}

// A permanentError hides from retry the error of a step that has already been retried. It has no
// Unwrap method for that reason.
type permanentError struct{ error }

func partitionIgnored(planned []plannedUpload) (ignored []string, rest []plannedUpload) {
	for _, file := range planned {
		if file.isIgnored {
			ignored = append(ignored, file.Path)
		} else {
			rest = append(rest, file)
		}
	}
	return ignored, rest
}

// listPendingUploads returns the files in batch that differ from the branch. commitErr is the error
// of the previous attempt to commit them, or nil. It returns ErrConflict if a concurrent commit
// changed one of them.
func (p *pusher) listPendingUploads(ctx context.Context, batch []Upload, commitErr error) ([]plannedUpload, error) {
	if isOutcomeUnknown(commitErr) && p.opensPullRequest() {
		if err := p.findPullRequest(ctx, batch); err != nil {
			return nil, err
		}
	}
	if commitErr != nil {
		info, err := p.client.FetchRepoInfo(ctx, p.options.Repo, p.options.Branch)
		if err != nil {
			return nil, err
		}
		p.branchMoved = p.branchMoved || info.Commit != p.result.Head
		p.result.Head = info.Commit
	}
	planned, err := p.client.preupload(ctx, p.buildBranchURL("preupload"), batch)
	planned = slices.DeleteFunc(planned, func(file plannedUpload) bool { return file.MatchesHash(file.remoteHash) })
	for _, file := range planned {
		if p.branchMoved && file.remoteHash != "" && file.remoteHash != file.PreviousHash {
			return nil, fmt.Errorf("%s: %w", file.Path, ErrConflict)
		}
	}
	return planned, err
}

// createCommit sends one commit request, without retries, and updates p.result.
func (p *pusher) createCommit(ctx context.Context, planned []plannedUpload) error {
	lines, err := buildCommitLines(commitHeader{Summary: p.options.Summary, Parent: p.result.Head}, planned)
	if err != nil {
		return err
	}
	r := newCommitRequest(p.buildBranchURL("commit"), lines)
	var decoded commitResponse
	err = p.client.sendOnce(ctx, r, func(response *http.Response) error { return decodeResponse(r.operation, response, &decoded) })
	isIncomplete := decoded.Commit == "" || p.opensPullRequest() && decoded.PullRequestURL == ""
	if err == nil && isIncomplete {
		err = fmt.Errorf("%s: %w", r.operation, ErrInvalidResponse)
	}
	if isOutcomeUnknown(err) || errors.Is(err, ErrInvalidResponse) {
		for _, file := range planned {
			p.result.Unconfirmed = append(p.result.Unconfirmed, file.Path)
		}
	}
	if err != nil {
		return err
	}
	p.result.Head = decoded.Commit
	if p.opensPullRequest() {
		p.switchToPullRequest(path.Base(decoded.PullRequestURL))
	}
	return nil
}

// buildBranchURL returns the API URL of action, "preupload" or "commit", on the current branch.
func (p *pusher) buildBranchURL(action string) string {
	url := p.client.buildAPIURL(p.options.Repo, "/"+action+"/"+escapeRevision(p.options.Branch))
	if p.opensPullRequest() {
		url += "?create_pr=1"
	}
	return url
}

// reportProgress reports that bytes more of upload were sent. The total for a file never exceeds
// its size, even if parts are sent again.
func (p *pusher) reportProgress(upload Upload, bytes int64) {
	p.progressMu.Lock()
	defer p.progressMu.Unlock()
	bytes = min(bytes, upload.Size-p.reportedBytes[upload.Path])
	p.reportedBytes[upload.Path] += bytes
	if p.options.OnProgress != nil {
		p.options.OnProgress(bytes)
	}
}
