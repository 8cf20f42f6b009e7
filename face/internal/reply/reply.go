// Package reply writes results and failures as JSON, so that every face sends the same bytes.
package reply

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
)

// MaxBytes is the largest reply. Actions cut their own output far below it and say what they cut.
const MaxBytes = 16 << 20

// Call runs an action and returns its output, also as JSON.
func Call(ctx context.Context, kit *action.Kit, name string, input json.RawMessage) (output any, body []byte, err error) {
	if output, err = kit.Call(ctx, name, input); err != nil {
		return nil, nil, err
	}
	if body, err = Marshal(output); err != nil {
		return nil, nil, fault.From(err)
	}
	if len(body) > MaxBytes {
		return nil, nil, fault.New(fault.LimitExceeded, "Ask for less: leave out detail, or narrow the filter or range.",
			"the reply of %s has %d bytes, and the limit is %d", name, len(body), MaxBytes)
	}
	return output, body, nil
}

// Marshal returns compact JSON in which <, > and & stay readable.
func Marshal(value any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return b.Bytes()[:b.Len()-1], nil
}

// Failure returns err in its envelope.
func Failure(err error) []byte {
	e := fault.From(err)
	body, err := Marshal(fault.Envelope{Error: e})
	if err != nil {
		// Only the attached data can be at fault; three strings always marshal.
		body, _ = Marshal(fault.Envelope{Error: &fault.Error{Code: e.Code, Message: e.Message, Next: e.Next}})
	}
	return body
}
