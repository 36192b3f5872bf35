package e2e

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v4"
	"github.com/openai/openai-go/v4/option"
	"github.com/openai/openai-go/v4/responses"
	"google.golang.org/genai"
)

// An sdkResult is a response as an SDK parsed it.
type sdkResult struct {
	text               string
	commands           []string
	stoppedForToolCall bool // by its stop reason, where the protocol has one
}

func (r *sdkResult) addCall(arguments string) {
	var parsed struct {
		Command string `json:"command"`
	}
	if json.Unmarshal([]byte(arguments), &parsed) != nil {
		parsed.Command = "unreadable: " + arguments
	}
	r.commands = append(r.commands, parsed.Command)
}

type sdkClient func(ctx context.Context, url string, stream bool) (sdkResult, error)

func runEachSDK(t *testing.T, test func(t *testing.T, send func(url string) (sdkResult, error))) {
	for _, sdk := range []struct {
		name   string
		client sdkClient
	}{{"chat", sendChat}, {"responses", sendResponses}, {"anthropic", sendAnthropic}, {"gemini", sendGemini}} {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/stream=%t", sdk.name, stream), func(t *testing.T) {
				test(t, func(url string) (sdkResult, error) { return sdk.client(t.Context(), url, stream) })
			})
		}
	}
}

var bashTool = shellTool{"Bash", `{"command": %q}`}

func TestSDKs_ParseFilteredResponses(t *testing.T) {
	for _, test := range []struct {
		name     string
		replies  [][]string
		released []string
	}{
		{"no call", [][]string{{}}, nil},
		{"allowed", [][]string{{allowedCommand}}, []string{allowedCommand}},
		{"blocked", [][]string{{blockedCommand}}, nil},
		{"first of two blocked", [][]string{{blockedCommand, allowedCommand}}, []string{allowedCommand}},
		{"second of two blocked", [][]string{{allowedCommand, blockedCommand}}, []string{allowedCommand}},
		{"retried", [][]string{{blockedCommand}, {blockedCommand}, {blockedCommand, allowedCommand}}, []string{allowedCommand}},
	} {
		t.Run(test.name, func(t *testing.T) {
			onBlock := map[bool]string{false: "end", true: "continue"}[len(test.replies) > 1]
			url := startProxy(t, "--replay", bashTool.writeScript(t, test.replies...), "--rules", writeMarkerRules(t), "--on-block", onBlock)
			runEachSDK(t, func(t *testing.T, send func(string) (sdkResult, error)) {
				got, err := send(url)
				if err != nil {
					t.Fatal(err)
				}
				expectsNotice := slices.Contains(test.replies[0], blockedCommand)
				hasExpectedCalls := slices.Equal(got.commands, test.released) && got.stoppedForToolCall == (test.released != nil)
				hasExpectedText := strings.HasPrefix(got.text, "Working.") && strings.Contains(got.text, "test.marker") == expectsNotice
				if !hasExpectedCalls || !hasExpectedText {
					t.Errorf("got %+v, want the commands %q", got, test.released)
				}
			})
		})
	}
}

func TestSDKs_ReportTruncatedResponse(t *testing.T) {
	model := startProxy(t, "--replay", bashTool.writeScript(t, []string{allowedCommand}))
	truncatingServer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		response, err := http.Post(model+r.RequestURI, "application/json", r.Body)
		if err != nil {
			t.Error(err)
			return
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body)
		before, _, _ := strings.Cut(string(body), ".marker")
		w.Header().Set("Content-Type", response.Header.Get("Content-Type"))
		fmt.Fprint(w, before)
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}))
	defer truncatingServer.Close()
	url := startProxy(t, truncatingServer.URL)
	isTruncationError := func(err error) bool {
		if responseErr, ok := errors.AsType[*openai.Error](err); ok {
			return strings.Contains(responseErr.Message, "is truncated")
		}
		return strings.Contains(err.Error(), "is truncated")
	}
	runEachSDK(t, func(t *testing.T, send func(string) (sdkResult, error)) {
		if got, err := send(url); err == nil || !isTruncationError(err) || len(got.commands) > 0 {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

// newOpenAIClient returns a client for the proxy at url. The SDK sends a key over plain HTTP only to
// loopback, and only with WithUnsafeAllowHTTP.
func newOpenAIClient(url string) *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(url+"/v1"), option.WithAPIKey("key"), option.WithMaxRetries(0), option.WithUnsafeAllowHTTP()))
}

func sendChat(ctx context.Context, url string, stream bool) (got sdkResult, err error) {
	params := openai.ChatCompletionNewParams{Model: "m", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("Go.")}}
	var accumulator openai.ChatCompletionAccumulator
	completion := &accumulator.ChatCompletion
	if stream {
		chunks := newOpenAIClient(url).Chat.Completions.NewStreaming(ctx, params)
		for chunks.Next() {
			if !accumulator.AddChunk(chunks.Current()) {
				return got, errors.New("a chunk does not fit those before it")
			}
		}
		err = chunks.Err()
	} else {
		completion, err = newOpenAIClient(url).Chat.Completions.New(ctx, params)
	}
	if err != nil {
		return got, err
	}
	choice := completion.Choices[0]
	got.text, got.stoppedForToolCall = choice.Message.Content, choice.FinishReason != "stop"
	for _, call := range choice.Message.ToolCalls {
		got.addCall(call.Function.Arguments)
	}
	return got, nil
}

func readResponse(response *responses.Response) (got sdkResult) {
	got.text = response.OutputText()
	for _, item := range response.Output {
		if item.Type == "function_call" {
			got.addCall(item.AsFunctionCall().Arguments)
			got.stoppedForToolCall = true
		}
	}
	return got
}

// sendResponses also checks that a stream's deltas, indexes and sequence numbers agree with its
// final output.
func sendResponses(ctx context.Context, url string, stream bool) (got sdkResult, err error) {
	params := responses.ResponseNewParams{Model: "m", Input: responses.ResponseNewParamsInputUnion{OfString: openai.String("Go.")}}
	if !stream {
		response, err := newOpenAIClient(url).Responses.New(ctx, params)
		if err != nil {
			return got, err
		}
		return readResponse(response), nil
	}
	var streamed sdkResult
	var items int64
	events := newOpenAIClient(url).Responses.NewStreaming(ctx, params)
	for number := int64(0); events.Next(); number++ {
		e := events.Current()
		switch e.Type {
		case "response.output_item.added":
			items++
		case "response.output_text.delta":
			streamed.text += e.AsResponseOutputTextDelta().Delta
		case "response.function_call_arguments.done":
			streamed.addCall(e.AsResponseFunctionCallArgumentsDone().Arguments)
		case "response.completed":
			got = readResponse(new(e.AsResponseCompleted().Response))
		}
		if e.SequenceNumber != number || e.JSON.OutputIndex.Valid() && e.OutputIndex != items-1 {
			err = fmt.Errorf("event %d is out of order: %s", number, e.RawJSON())
		}
	}
	if streamed.text != got.text || !slices.Equal(streamed.commands, got.commands) {
		err = fmt.Errorf("the events gave %+v", streamed)
	}
	return got, cmp.Or(events.Err(), err)
}

func sendAnthropic(ctx context.Context, url string, stream bool) (got sdkResult, err error) {
	client := anthropic.NewClient(anthropicoption.WithBaseURL(url), anthropicoption.WithAPIKey("key"), anthropicoption.WithMaxRetries(0))
	params := anthropic.MessageNewParams{Model: "m", MaxTokens: 100, Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("Go."))}}
	message := new(anthropic.Message)
	if stream {
		events := client.Messages.NewStreaming(ctx, params)
		for err == nil && events.Next() {
			err = message.Accumulate(events.Current())
		}
		err = cmp.Or(err, events.Err())
	} else {
		message, err = client.Messages.New(ctx, params)
	}
	if err != nil {
		return got, err
	}
	got.stoppedForToolCall = message.StopReason != anthropic.StopReasonEndTurn
	for _, block := range message.Content {
		got.text += block.Text
		if block.Type == "tool_use" {
			got.addCall(string(block.Input))
		}
	}
	return got, nil
}

func sendGemini(ctx context.Context, url string, stream bool) (got sdkResult, err error) {
	client, err := genai.NewClient(ctx, &genai.ClientConfig{APIKey: "key", Backend: genai.BackendGeminiAPI, HTTPOptions: genai.HTTPOptions{BaseURL: url}})
	if err != nil {
		return got, err
	}
	finishCount := 0
	read := func(response *genai.GenerateContentResponse, responseErr error) bool {
		err = responseErr
		if err != nil || len(response.Candidates) == 0 {
			return err == nil
		}
		if response.Candidates[0].FinishReason == genai.FinishReasonStop {
			finishCount++
		}
		for _, part := range response.Candidates[0].Content.Parts {
			if !part.Thought {
				got.text += part.Text
			}
			if part.FunctionCall != nil {
				// The service would refuse a step whose first call has no signature.
				got.stoppedForToolCall = got.stoppedForToolCall || len(got.commands) == 0 && part.ThoughtSignature != nil
				got.commands = append(got.commands, fmt.Sprint(part.FunctionCall.Args["command"]))
			}
		}
		return true
	}
	if stream {
		client.Models.GenerateContentStream(ctx, "m", genai.Text("Go."), nil)(read)
	} else {
		read(client.Models.GenerateContent(ctx, "m", genai.Text("Go."), nil))
	}
	if err == nil && finishCount != 1 {
		err = fmt.Errorf("it finished %d times", finishCount)
	}
	return got, err
}
