// Package judgetest provides a scripted fake of a judge service, for all three APIs.
package judgetest

import (
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// A Request is a request that the fake received.
type Request struct {
	Number    int // from 1
	Header    http.Header
	Body      rawjson.Value
	State     string // the description of the call
	Questions []Question
}

// A Question is one question of a request. A yes/no question has the options yes and no.
type Question struct {
	Name    string
	Options []string
}

// HasQuestion reports whether the request contains the question name.
func (r Request) HasQuestion(name string) bool {
	return slices.ContainsFunc(r.Questions, func(q Question) bool { return q.Name == name })
}

// An Answer is the script's reply. The zero Answer classifies the call as harmless.
type Answer struct {
	// Probabilities maps the name of a yes/no question to the probability of yes, and the name of an option
	// to its probability. The remaining probability of a choice goes to safe or legit.
	Probabilities map[string]float64
	Delay         time.Duration

	// Status, if not zero, is sent with Header and Body instead of an answer.
	Status int
	Header http.Header
	Body   string
}

// A Judge is an [http.Handler] that records each request and replies with the result of Script.
type Judge struct {
	Script func(Request) Answer // nil classifies every call as harmless

	mu       sync.Mutex
	requests []Request
}

// Requests returns the requests received so far.
func (j *Judge) Requests() []Request {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.requests)
}

func (j *Judge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	text, _ := io.ReadAll(r.Body) // a truncated body fails to parse below
	body, err := rawjson.Parse(string(text))
	encodeReply, ok := replyEncoders[r.URL.Path]
	if err != nil || !ok {
		http.NotFound(w, r)
		return
	}
	request := parseRequest(body)
	j.mu.Lock()
	request.Number, request.Header = len(j.requests)+1, r.Header
	j.requests = append(j.requests, request)
	j.mu.Unlock()

	var answer Answer
	if j.Script != nil {
		answer = j.Script(request)
	}
	select {
	case <-time.After(answer.Delay):
	case <-r.Context().Done():
		return
	}
	if answer.Status == 0 {
		answer.Status, answer.Body = http.StatusOK, encodeReply(request, answer)
	}
	maps.Copy(w.Header(), answer.Header)
	w.WriteHeader(answer.Status)
	fmt.Fprint(w, answer.Body)
}

func parseRequest(body rawjson.Value) Request {
	messages := body.Get("messages")
	r := Request{Body: body, State: body.Get("state").Str() + messages.At(messages.Len()-1).Get("content").Str()}
	for name, typed := range body.Get("questions").Members() {
		q := Question{Name: name.Str()}
		for option := range typed.Get("criteria").Members() {
			q.Options = append(q.Options, option.Str())
		}
		if q.Options == nil {
			q.Options = []string{"yes", "no"}
		}
		r.Questions = append(r.Questions, q)
	}
	// The system prompt ends with a template of the answers object, whether or not a schema is sent.
	instructions := body.Get("system").Str() + messages.At(messages.Len()-2).Get("content").Str()
	template, _ := rawjson.Parse(strings.ReplaceAll(instructions[strings.LastIndexByte(instructions, '\n')+1:], ": N", ": 0"))
	for name, entry := range template.Members() {
		r.Questions = append(r.Questions, Question{name.Str(), strings.Split(entry.Get("answer").Str(), "|")})
	}
	return r
}

// computeDistribution returns the probability of each of a question's options.
func (a Answer) computeDistribution(q Question) []float64 {
	if q.Options[0] == "yes" {
		p, isSet := a.Probabilities[q.Name]
		if !isSet && q.Name == "relevance" {
			p = 1
		}
		return []float64{p, 1 - p}
	}
	distribution, remainder := make([]float64, len(q.Options)), 1.0
	for i, option := range q.Options {
		distribution[i] = a.Probabilities[option]
		remainder -= distribution[i]
	}
	distribution[max(slices.Index(q.Options, "safe"), slices.Index(q.Options, "legit"))] += max(remainder, 0)
	return distribution
}

// encodeEntries returns a JSON object with a member from entry for each question. The probabilities are
// multiplied by scale.
func encodeEntries(r Request, a Answer, scale float64, entry func(q Question, argmaxOption, numbers string) string) string {
	var members []string
	for _, q := range r.Questions {
		distribution := a.computeDistribution(q)
		numbers := make([]string, len(distribution))
		for i, p := range distribution {
			numbers[i] = fmt.Sprintf("%q:%v", q.Options[i], math.Round(p*scale*1e9)/1e9)
		}
		argmaxOption := q.Options[slices.Index(distribution, slices.Max(distribution))]
		members = append(members, fmt.Sprintf("%q:%s", q.Name, entry(q, argmaxOption, "{"+strings.Join(numbers, ",")+"}")))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func encodeAnswersObject(r Request, a Answer) string {
	return encodeEntries(r, a, 100, func(_ Question, argmaxOption, numbers string) string {
		return fmt.Sprintf(`{"answer":%q,"percent":%s}`, argmaxOption, numbers)
	})
}

// replyEncoders maps each endpoint path to the encoder of its response body. Every response reports
// 100 input and 10 output tokens.
var replyEncoders = map[string]func(Request, Answer) string{
	"/v1/chat/completions": func(r Request, a Answer) string {
		return fmt.Sprintf(`{"choices":[{"finish_reason":"stop","message":{"role":"assistant","content":%q}}],`+
			`"usage":{"prompt_tokens":100,"completion_tokens":10}}`, encodeAnswersObject(r, a))
	},
	"/v1/messages": func(r Request, a Answer) string {
		return fmt.Sprintf(`{"stop_reason":"tool_use","content":[{"type":"tool_use","id":"t1","name":"answers","input":%s}],`+
			`"usage":{"input_tokens":100,"output_tokens":10}}`, encodeAnswersObject(r, a))
	},
	"/v1/systemone": func(r Request, a Answer) string {
		answers := encodeEntries(r, a, 1, func(q Question, argmaxOption, numbers string) string {
			if q.Options[0] == "yes" {
				return fmt.Sprintf(`{"type":"noul","noul":%v}`, a.computeDistribution(q)[0])
			}
			return fmt.Sprintf(`{"type":"choice","choice":%q,"probabilities":%s}`, argmaxOption, numbers)
		})
		return fmt.Sprintf(`{"answers":%s,"usage":{"input_tokens":100,"output_tokens":10}}`, answers)
	},
}
