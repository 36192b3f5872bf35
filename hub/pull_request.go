package hub

import (
	"cmp"
	"context"
	"path"
	"slices"
)

// opensPullRequest reports whether the next commit opens the requested pull request.
func (p *pusher) opensPullRequest() bool { return p.options.PullRequest && p.result.PullRequest == "" }

func (p *pusher) switchToPullRequest(number string) {
	p.result.PullRequest, p.options.Branch = number, "refs/pr/"+number
}

type gitRef struct {
	Ref string `json:"ref"`
}

// findPullRequest switches to the pull request, among the five newest, that already contains batch.
// A commit whose response was lost may have opened one. The parent commit cannot prevent a
// duplicate, because opening a pull request does not move the branch.
func (p *pusher) findPullRequest(ctx context.Context, batch []Upload) error {
	const maxCandidates = 5
	decoded, err := p.client.fetchJSON[struct {
		PullRequests []gitRef `json:"pullRequests"`
	}](ctx, apiRequest{operation: "looking for the pull request", url: p.client.buildAPIURL(p.options.Repo, "/refs?include_prs=1")})
	if err != nil {
		return err
	}
	refs := decoded.PullRequests
	slices.SortFunc(refs, func(a, b gitRef) int { return cmp.Or(len(b.Ref)-len(a.Ref), cmp.Compare(b.Ref, a.Ref)) })
	for _, ref := range refs[:min(maxCandidates, len(refs))] {
		planned, err := p.client.preupload(ctx, p.client.buildAPIURL(p.options.Repo, "/preupload/"+escapeRevision(ref.Ref)), batch)
		if isInaccessible := StatusCode(err)/100 == 4; isInaccessible {
			continue
		}
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(planned, func(file plannedUpload) bool { return !file.isIgnored && !file.MatchesHash(file.remoteHash) }) {
			p.switchToPullRequest(path.Base(ref.Ref))
			break
		}
	}
	return nil
}
