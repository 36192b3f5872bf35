package publish

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/tracegate/tracegate/hub"
)

// An Outcome lists the result for each file that had to be uploaded, by its path in the dataset.
type Outcome struct {
	URL         string   `json:"url"`
	Commit      string   `json:"commit,omitzero"`
	PullRequest string   `json:"pull_request,omitzero"` // its revision, refs/pr/N
	Uploaded    []string `json:"uploaded"`
	Ignored     []string `json:"ignored,omitempty"` // by the dataset's .gitignore
	Unconfirmed []string `json:"unsure,omitempty"`  // in a commit that the Hub did not acknowledge
	NotUploaded []string `json:"not_uploaded,omitempty"`
}

// ListPendingUploads returns the uploads that the dataset lacks. The manifest follows the files that it lists,
// so it stays accurate if a run is interrupted.
func (p *Plan) ListPendingUploads() (uploads []hub.Upload) {
	for _, c := range p.Copies {
		uploads = append(uploads, c.upload)
	}
	return slices.DeleteFunc(append(uploads, p.metadataUploads...), isUnchanged)
}

// Send creates the dataset if necessary, and uploads the pending files. The Outcome is valid even
// if there is an error.
func (p *Plan) Send(ctx context.Context) (Outcome, error) {
	if p.options.Client == nil {
		return Outcome{}, errors.New("cannot send a dry run: Options.Client is nil")
	}
	pending := p.ListPendingUploads()
	// Store the fingerprints first: a value that reaches the Hub masked must stay masked in the next run.
	err := p.openFingerprintStore().addFingerprints(p.Report.Fingerprints)
	if err == nil && len(pending) > 0 {
		err = p.ensureRepo(ctx)
	}
	pushed := hub.PushResult{Head: p.headCommit}
	if err == nil {
		pushed, err = p.options.Client.Push(ctx, p.buildPushOptions(pending))
	}
	return p.buildOutcome(pending, pushed), err
}

// ensureRepo creates the dataset if necessary, and checks its visibility again just before the
// upload: creating an existing dataset changes nothing, and the user may have taken time to
// confirm.
func (p *Plan) ensureRepo(ctx context.Context) error {
	client := p.options.Client
	if !p.Exists {
		if err := client.CreateRepo(ctx, p.options.Repo, !p.options.Public); err != nil {
			return err
		}
	}
	info, err := p.checkVisibility(ctx)
	if err != nil {
		return err
	}
	if !p.Exists {
		p.headCommit = info.Commit
		files, err := client.ListFiles(ctx, p.options.Repo, p.headCommit, "")
		if slices.ContainsFunc(files, func(f hub.File) bool { return f.Path != ".gitattributes" }) {
			err = fmt.Errorf("%s: %w", p.options.Repo, hub.ErrConflict)
		}
		if err != nil {
			return err
		}
	}
	if p.cardText == "" {
		return nil
	}
	// A card that the Hub rejects would otherwise fail the last commit.
	if err := client.ValidateCard(ctx, p.cardText); hub.StatusCode(err) == http.StatusBadRequest {
		return err
	}
	return nil
}

func (p *Plan) buildPushOptions(files []hub.Upload) hub.PushOptions {
	var done, total int64
	for _, file := range files {
		total += file.Size
	}
	return hub.PushOptions{
		Repo: p.options.Repo, Branch: p.options.Branch, Parent: p.headCommit, PullRequest: p.options.PullRequest,
		Summary: "Publish scrubbed traces with tracegate " + p.options.Version, Files: files,
		OnProgress: func(bytes int64) {
			done += bytes
			if p.options.OnProgress != nil {
				p.options.OnProgress(Uploading, done, total)
			}
		},
	}
}

func (p *Plan) buildOutcome(pending []hub.Upload, pushed hub.PushResult) Outcome {
	o := Outcome{
		URL: p.options.Client.RepoURL(p.options.Repo), Commit: pushed.Head,
		Uploaded: pushed.Committed, Ignored: pushed.Ignored, Unconfirmed: pushed.Unconfirmed,
	}
	if pushed.PullRequest != "" {
		o.URL, o.PullRequest = o.URL+"/discussions/"+pushed.PullRequest, "refs/pr/"+pushed.PullRequest
	} else if p.options.Branch != "" {
		o.URL += "/tree/" + url.PathEscape(p.options.Branch)
	}
	for _, upload := range pending[len(o.Uploaded)+len(o.Ignored):] {
		if !slices.Contains(o.Unconfirmed, upload.Path) {
			o.NotUploaded = append(o.NotUploaded, upload.Path)
		}
	}
	return o
}
