package hub

import (
	"context"
	"fmt"
	"net/http"
	"strings"
)

// fetchAllPages returns the items of a paginated list whose first page is at nextURL.
func (c *Client) fetchAllPages[Item any](ctx context.Context, operation, nextURL string) ([]Item, error) {
	var items []Item
	for seen := map[string]bool{}; nextURL != ""; {
		if seen[nextURL] {
			return nil, fmt.Errorf("%s: %w: the next-page links form a cycle", operation, ErrInvalidResponse)
		}
		seen[nextURL] = true
		var page []Item
		err := c.sendWithRetry(ctx, apiRequest{operation: operation, url: nextURL}, func(response *http.Response) error {
			nextURL = parseNextPageURL(response)
			return decodeResponse(operation, response, &page)
		})
		if err != nil {
			return nil, err
		}
		items = append(items, page...)
	}
	return items, nil
}

// parseNextPageURL returns the target of `Link: <url>; rel="next"`, or "" on the last page.
func parseNextPageURL(response *http.Response) string {
	for link := range strings.SplitSeq(strings.Join(response.Header.Values("Link"), ","), "<") {
		target, parameters, _ := strings.Cut(link, ">")
		if !strings.Contains(strings.ReplaceAll(parameters, `"`, ""), "rel=next") {
			continue
		}
		if resolved, err := response.Request.URL.Parse(target); err == nil {
			return resolved.String()
		}
		return target // makes the next request fail, so the list is not silently truncated
	}
	return ""
}
