// Package scripted stands in for a model in tests: a loopback server that answers each request
// with the next step of a script, in the format of the API that was called.
package scripted

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
)

// Step is the model's answer: a call of Tool if that is set, and otherwise Text.
type Step struct{ Tool, Arguments, Text string }

// Request is what the model was sent, whatever the API.
type Request struct {
	// Tools holds each offered tool's input schema, by name.
	Tools map[string]string
	// Result is that of the last message, if it answers the last call. Failed is Anthropic's is_error.
	Result string
	Failed bool
	Body   string
}

// Model is the server. Its URL is a base URL for OpenAI's and Anthropic's clients.
type Model struct {
	*httptest.Server
	mu       sync.Mutex
	requests []Request
}

// Play returns a model that gives the steps in order, and then refuses.
func Play(steps ...Step) *Model {
	return Serve(func(n int, _ Request) (Step, bool) {
		if n >= len(steps) {
			return Step{}, false
		}
		return steps[n], true
	})
}

// Serve returns a model that asks next for its answer to request n, counted from 0.
func Serve(next func(n int, r Request) (Step, bool)) *Model {
	m := &Model{}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mu.Lock()
		defer m.mu.Unlock()
		n := len(m.requests)
		request, err := read(r.Body, callID(n-1))
		m.requests = append(m.requests, request)
		step, ok := next(n, request)
		w.Header().Set("Content-Type", "application/json")
		if err != nil || !ok {
			w.WriteHeader(http.StatusBadRequest)
			_ = json.NewEncoder(w).Encode(object{"error": object{"message": fmt.Sprintf("request %d is not in the script (%v)", n, err)}})
			return
		}
		_ = json.NewEncoder(w).Encode(step.answer(r.URL.Path, callID(n)))
	}))
	return m
}

// Requests returns all that the model was sent.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests
}

type object = map[string]any

func callID(n int) string { return fmt.Sprint("call_", n) }

func (s Step) answer(path, id string) object {
	switch {
	case strings.HasSuffix(path, "/messages") && s.Tool != "":
		return object{"role": "assistant", "stop_reason": "tool_use", "content": []object{{"type": "tool_use", "id": id, "name": s.Tool, "input": json.RawMessage(s.Arguments)}}}
	case strings.HasSuffix(path, "/messages"):
		return object{"role": "assistant", "stop_reason": "end_turn", "content": []object{{"type": "text", "text": s.Text}}}
	case strings.HasSuffix(path, "/responses") && s.Tool != "":
		return object{"id": "resp_" + id, "output": []object{{"type": "function_call", "call_id": id, "name": s.Tool, "arguments": s.Arguments}}}
	case strings.HasSuffix(path, "/responses"):
		return object{"id": "resp_" + id, "output": []object{{"type": "message", "content": []object{{"type": "output_text", "text": s.Text}}}}}
	case s.Tool != "":
		call := object{"id": id, "type": "function", "function": object{"name": s.Tool, "arguments": s.Arguments}}
		return object{"choices": []object{{"finish_reason": "tool_calls", "message": object{"role": "assistant", "tool_calls": []object{call}}}}}
	default:
		return object{"choices": []object{{"finish_reason": "stop", "message": object{"role": "assistant", "content": s.Text}}}}
	}
}

type tool struct {
	Name        string
	Parameters  json.RawMessage
	InputSchema json.RawMessage `json:"input_schema"`
	Function    *tool
}

type message struct {
	Content    json.RawMessage
	Output     string
	Text       string
	ToolCallID string `json:"tool_call_id"`
	ToolUseID  string `json:"tool_use_id"`
	CallID     string `json:"call_id"`
	IsError    bool   `json:"is_error"`
}

func read(body io.Reader, lastCall string) (Request, error) {
	data, _ := io.ReadAll(body)
	r := Request{Tools: map[string]string{}, Body: string(data)}
	var wire struct {
		Tools           []tool
		Messages, Input []message
	}
	if err := json.Unmarshal(data, &wire); err != nil {
		return r, err
	}
	for _, t := range wire.Tools {
		if t.Function != nil {
			t = *t.Function
		}
		r.Tools[t.Name] = string(t.Parameters) + string(t.InputSchema)
	}
	messages := append(wire.Messages, wire.Input...)
	last := messages[len(messages)-1]
	var blocks, parts []message
	switch {
	case last.CallID == lastCall:
		r.Result = last.Output
	case last.ToolCallID == lastCall:
		if err := json.Unmarshal(last.Content, &r.Result); err != nil {
			return r, err
		}
	case json.Unmarshal(last.Content, &blocks) == nil && len(blocks) > 0 && blocks[0].ToolUseID == lastCall:
		if err := json.Unmarshal(blocks[0].Content, &parts); err != nil {
			return r, err
		}
		r.Result, r.Failed = parts[0].Text, blocks[0].IsError
	}
	return r, nil
}
