package judge

import (
	"encoding/json/v2"
	"fmt"
	"net/http"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// systemOneCodec implements the subset of the typed decision API that all its servers accept.
// Its confidence fields differ by server, so only probabilities are read.
type systemOneCodec struct{}

type typedQuestion struct {
	Type         string                `json:"type"`
	Instructions string                `json:"instructions"`
	Criteria     orderedObject[string] `json:"criteria,omitzero"`
}

func (systemOneCodec) encodeRequest(model string, _ *Prompts, q query, _ *optionalParams) ([]byte, error) {
	request := struct {
		Model     string                       `json:"model"`
		State     string                       `json:"state"`
		Questions orderedObject[typedQuestion] `json:"questions"`
	}{Model: model, State: q.state}
	for _, question := range q.questions {
		typed := typedQuestion{Type: "noul", Instructions: question.Text}
		for _, option := range question.Options {
			typed.Type = "choice"
			typed.Criteria = append(typed.Criteria, objectMember[string]{option.Name, option.Description})
		}
		request.Questions = append(request.Questions, objectMember[typedQuestion]{question.name, typed})
	}
	return json.Marshal(request, lenientJSON)
}

func (systemOneCodec) setAuthHeaders(header http.Header, apiKey string) {
	setBearerToken(header, apiKey)
}

func (systemOneCodec) decodeReply(body []byte, questions []Question) (Reply, error) {
	root, reply, err := parseReplyBody(body, SourceTyped)
	if err != nil {
		return reply, err
	}
	for _, q := range questions {
		if reply.Answers[q.name], err = parseTypedAnswer(q, root.Get("answers").Get(q.name)); err != nil {
			return reply, err
		}
	}
	return reply, nil
}

// parseTypedAnswer parses the API's "choice" answer, or its "noul" answer (the probability of yes).
func parseTypedAnswer(q Question, answer rawjson.Value) (Answer, error) {
	if len(q.Options) > 0 {
		return parseDistribution(q, answer.Get("probabilities"), 1)
	}
	probability, ok := answer.Get("noul").Float()
	if !ok || probability < 0 || probability > 1 {
		return nil, fmt.Errorf("%s: the probability is missing or outside [0, 1]", q.name)
	}
	return Answer{optionYes: probability, optionNo: 1 - probability}, nil
}
