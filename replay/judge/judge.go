// Package judge asks a model questions about a tool call, and returns probabilities.
//
// It supports three APIs: OpenAI-compatible Chat Completions, Anthropic Messages, and the typed
// decision API (/v1/systemone). It returns signals, never a verdict. An answer that is missing, out
// of range or self-contradictory is an error.
package judge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"
)

// The defaults of a [Config].
const (
	DefaultTimeout     = 30 * time.Second
	DefaultMaxAttempts = 3
	// DefaultChunkBytes lets a whole request fit in a context of 8,192 tokens.
	DefaultChunkBytes = 12_000
)

// Config configures a [Judge]. Only Service is required.
type Config struct {
	Service
	Prompts           *Prompts      // nil for BuiltinPrompts
	Timeout           time.Duration // for one HTTP request
	MaxAttempts       int           // the number of attempts for one request, including the first
	RequestsPerSecond float64       // the maximum requests per second; 0 for no limit
	ChunkBytes        int           // the bytes of arguments in one request; at least 1,000
	Cache             Cache         // nil for an in-memory LRU cache
	// DrainOnCancel lets an in-flight request finish and be cached after its context is canceled.
	DrainOnCancel bool
}

// A Judge is a client for one model. It is safe for concurrent use.
type Judge struct {
	config         Config
	codec          apiCodec
	client         *http.Client
	limiter        *rate.Limiter
	inFlight       singleflight.Group // by cache key
	rejectedParams sync.Map           // the names of the optional parameters that the service rejects
}

// A query is the content of one request, independent of the API.
type query struct {
	state     string // a formatted promptState
	questions []Question
}

// An apiCodec implements the wire format of one [API].
type apiCodec interface {
	encodeRequest(model string, prompts *Prompts, q query, params *optionalParams) ([]byte, error)
	setAuthHeaders(header http.Header, apiKey string)
	// decodeReply sets Reply.Usage even if the answers are invalid, because the tokens are billed.
	decodeReply(body []byte, questions []Question) (Reply, error)
}

// New returns a judge for config.Service, which should come from [Resolve]. It sends no request.
func New(config Config) *Judge {
	config.Timeout = cmp.Or(config.Timeout, DefaultTimeout)
	config.MaxAttempts = cmp.Or(config.MaxAttempts, DefaultMaxAttempts)
	config.ChunkBytes = max(cmp.Or(config.ChunkBytes, DefaultChunkBytes), minChunkBytes)
	if config.Cache == nil {
		config.Cache = newMemoryCache()
	}
	j := &Judge{config: config, codec: chatCodec{}, client: newHTTPClient()}
	j.limiter = rate.NewLimiter(cmp.Or(rate.Limit(config.RequestsPerSecond), rate.Inf), 1)
	switch config.API {
	case Anthropic:
		j.codec = anthropicCodec{}
	case SystemOne:
		j.codec = systemOneCodec{}
	}
	return j
}

// Service returns the model and endpoint that the judge uses.
func (j *Judge) Service() Service { return j.config.Service }

// Prompts returns the prompts that the judge uses.
func (j *Judge) Prompts() *Prompts {
	if j.config.Prompts == nil {
		return BuiltinPrompts()
	}
	return j.config.Prompts
}

// runQuery returns the cached reply to q, or sends q and caches the reply. Concurrent equal queries
// share one request.
func (j *Judge) runQuery(ctx context.Context, q query) (Reply, error) {
	key := j.computeCacheKey(q)
	for {
		sentRequest := false
		result, err, _ := j.inFlight.Do(key, func() (any, error) {
			if reply, ok := j.config.Cache.Get(key); ok && reply.hasAllAnswers(q.questions) {
				return reply, nil
			}
			sentRequest = true
			reply, err := j.sendWithRetries(ctx, q)
			if err != nil {
				return reply, err
			}
			return reply, j.config.Cache.Put(key, reply)
		})
		if otherCallerCanceled := !sentRequest && ctx.Err() == nil && isContextError(err); otherCallerCanceled {
			continue
		}
		reply, _ := result.(Reply)
		reply.Usage.Cached = !sentRequest
		return reply, err
	}
}

func isContextError(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// computeCacheKey hashes the service, the prompt version and q. A [FileCache] stores these keys, so
// the hash input must not change.
func (j *Judge) computeCacheKey(q query) string {
	var questionNames strings.Builder
	for _, question := range q.questions {
		questionNames.WriteString(question.name + " ")
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q %s\n%s", j.config.API, j.config.URL, j.config.Model, j.Prompts().Version(), &questionNames, q.state)
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
