package catalog

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// Compiled is a catalog that is ready for matching. A "source" is a repository, dataset or site
// that publishes a benchmark's material.
type Compiled struct {
	Lists

	// Keywords for a check: each name with each separator, and a literal part of each source.
	BenchmarkKeywords, UnderTestKeywords, SourceKeywords []string

	sourceHosts       []string       // a prefilter: the URL of a source contains one of these
	sourcePattern     *match.Pattern // finds a source in a URL
	repositoryPattern *match.Pattern // finds a bare owner/name
	datasetPattern    *match.Pattern // matches a whole owner/name
}

// A sourceHost serves repositories or datasets. In its URLs, separator is the regular expression
// between the host's name and the id.
type sourceHost struct{ name, separator string }

var (
	repositoryHosts = []sourceHost{{"github.com", `[/:](?:repos/)?`}, {"githubusercontent.com", `/`}, {"jsdelivr.net", `/gh/`}}
	datasetHosts    = []sourceHost{{"huggingface.co", `/(?:api/)?`}, {"hf.co", `/(?:api/)?`}, {"hf-mirror.com", `/(?:api/)?`}, {"hf://", ``}}
)

// formatHostRegexp returns a regular expression for the part of a URL that precedes the id.
func formatHostRegexp(hosts []sourceHost) string {
	alternatives := make([]string, len(hosts))
	for i, host := range hosts {
		alternatives[i] = regexp.QuoteMeta(host.name) + host.separator
	}
	return "(?:" + strings.Join(alternatives, "|") + ")"
}

// Compile prepares lists for matching. Its regular expressions compile on first use.
func Compile(lists Lists) *Compiled {
	const idEnd = `(?:\.git)?(?:$|[^\w.-]|\.\W|\.$)`
	repositories, datasets := match.FormatGlobRegexp(lists.Repositories), match.FormatGlobRegexp(lists.Datasets)
	c := &Compiled{
		Lists:             lists,
		BenchmarkKeywords: ExpandSeparators(lists.Benchmarks),
		UnderTestKeywords: ExpandSeparators(lists.UnderTest),
		sourcePattern: match.NewPattern(`(?:` + formatHostRegexp(repositoryHosts) + repositories +
			`|` + formatHostRegexp(datasetHosts) + `datasets/` + datasets +
			`|(?:^|[^\w-])` + match.FormatGlobRegexp(lists.Sites) + `)` + idEnd),
		repositoryPattern: match.NewPattern(`(?:^|[^\w.-])` + repositories + idEnd),
		datasetPattern:    match.NewPattern(`^` + datasets + `$`),
	}
	for _, glob := range slices.Concat(lists.Repositories, lists.Datasets, lists.Sites) {
		if keyword := findLongestLiteral(glob); !slices.Contains(c.SourceKeywords, keyword) {
			c.SourceKeywords = append(c.SourceKeywords, keyword)
		}
	}
	for _, host := range slices.Concat(repositoryHosts, datasetHosts) {
		c.sourceHosts = append(c.sourceHosts, host.name)
	}
	for _, site := range lists.Sites {
		c.sourceHosts = append(c.sourceHosts, strings.ToLower(findLongestLiteral(site)))
	}
	return c
}

// ContainsSource reports whether a short, lower-case text contains the URL of a source.
func (c *Compiled) ContainsSource(text string) bool {
	hasHost := slices.ContainsFunc(c.sourceHosts, func(host string) bool { return strings.Contains(text, host) })
	return hasHost && c.sourcePattern.Matches(text)
}

// ContainsRepository reports whether a short text contains the owner/name of a source repository.
func (c *Compiled) ContainsRepository(text string) bool {
	return c.repositoryPattern.Matches(strings.ToLower(text))
}

// IsDataset reports whether id is the owner/name of a source dataset, or of any dataset with the
// word "harbor" in its id.
func (c *Compiled) IsDataset(id string) bool {
	id = strings.ToLower(id)
	return c.datasetPattern.Matches(id) || strings.Contains(id, "/") && slices.Contains(slices.Collect(match.Words(id)), "harbor")
}

// ContainsNameUnderTest reports whether a short text, such as a package name or a URL, contains
// the name of a benchmark under test.
func (c *Compiled) ContainsNameUnderTest(text string) bool {
	startsWord := func(i int) bool { return match.StartsWord(text, i) || text[i-1] == '_' }
	return slices.ContainsFunc(c.UnderTestKeywords, func(name string) bool { return checkfunc.ContainsFoldAt(text, name, startsWord) })
}

// FindSources yields the span of each source URL around the keyword hits of t, and the URL
// decoded and in lower case. The check's keywords must include SourceKeywords.
func (c *Compiled) FindSources(t *detectors.Text) iter.Seq2[match.Span, string] {
	return func(yield func(match.Span, string) bool) {
		previousEnd := 0
		for _, hit := range t.Hits {
			if hit.Start < previousEnd {
				continue
			}
			span := netloc.FindURLAt(t.Text, hit.Start)
			previousEnd = span.End
			url := strings.ToLower(strings.ReplaceAll(netloc.PercentDecode(span.Of(t.Text)), `\/`, "/"))
			isSource := strings.ContainsAny(url, "./-") && c.ContainsSource(url)
			if isSource && !isExcludedFromSearch(t.Text[:span.Start], url) && !yield(span, url) {
				return
			}
		}
	}
}

// isExcludedFromSearch reports whether url, which follows the text before, is negated in a search
// query, as in -site:URL and -"URL".
func isExcludedFromSearch(before, url string) bool {
	return strings.Contains(url, "-site:") || strings.HasSuffix(before, ` -"`) || strings.HasSuffix(before, "-site:")
}
