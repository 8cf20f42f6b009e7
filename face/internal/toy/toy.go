// Package toy is a kit for the faces' tests: one small action for each thing that a face must carry.
package toy

import (
	"context"
	"testing"
	"time"

	"github.com/chaintool-go/chaintool/action"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/progress"
)

// Echo is the input of every action here, and the output of most.
type Echo struct {
	Text    string   `json:"text,omitempty" jsonschema:"any <text>"`
	Args    []string `json:"args,omitempty"`
	Seconds int      `json:"seconds,omitempty"`
	Handoff string   `json:"handoff,omitempty"`
}

// CacheFor makes the output last as long as the input asked.
func (e Echo) CacheFor() time.Duration { return time.Duration(e.Seconds) * time.Second }

// Tree is an output that holds itself.
type Tree struct {
	Name     string  `json:"name"`
	Branches []*Tree `json:"branches"`
}

// Kit is the actions, with the means to watch and free those that block.
type Kit struct {
	*action.Kit
	// Started and Cancelled each get a value when a call of block or heavy does that.
	Started, Cancelled chan struct{}
	// Release ends one blocked call for each value sent, or all once closed.
	Release chan struct{}
}

// New returns the kit.
func New(t testing.TB) *Kit {
	const manyCalls = 4096
	k := &Kit{Started: make(chan struct{}, manyCalls), Cancelled: make(chan struct{}, manyCalls), Release: make(chan struct{})}
	var err error
	k.Kit, err = action.NewKit(action.Options{},
		action.Provider{Name: "toy", Description: "Toys.", Actions: []*action.Action{
			action.New(action.Spec{Name: "echo", Title: "Echo", Description: "Returns <its> input.", Example: `{"text":"a&b","args":["1","2"]}`}, echo),
			action.New(action.Spec{Name: "tree"}, func(context.Context, Echo) (*Tree, error) { return &Tree{Branches: []*Tree{}}, nil }),
			action.New(action.Spec{Name: "fail"}, fail),
			action.New(action.Spec{Name: "whoami"}, func(ctx context.Context, _ Echo) (Echo, error) { return Echo{Text: action.Caller(ctx)}, nil }),
			action.New(action.Spec{Name: "steps"}, steps),
			action.New(action.Spec{Name: "block"}, k.block),
			action.New(action.Spec{Name: "heavy", Heavy: true}, k.block),
			action.New(action.Spec{Name: "nested", Heavy: true}, nested),
			action.New(action.Spec{Name: "load", Effect: action.Stores}, load),
			action.New(action.Spec{Name: "pay", Effect: action.Signs}, echo),
		}},
		action.Provider{Name: "page", OptIn: true, Actions: []*action.Action{
			action.New(action.Spec{Name: "review_handoff", Effect: action.Prepares}, echo),
			action.New(action.Spec{Name: "report_handoff", Effect: action.Stores}, echo),
			action.New(action.Spec{Name: "pay_more", Effect: action.Signs}, echo),
		}})
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func echo(_ context.Context, in Echo) (Echo, error) { return in, nil }

// fail fails with the code in Text, and panics without one.
func fail(_ context.Context, in Echo) (Echo, error) {
	if in.Text == "" {
		panic("no code")
	}
	return in, fault.New(fault.Code(in.Text), "Do <this>.", "it failed")
}

// steps reports two stages of work, each of which counts from the start.
func steps(ctx context.Context, in Echo) (Echo, error) {
	for _, done := range []int{1, 2, 1, 2} {
		progress.Report(ctx, done, 2, "working")
	}
	return in, nil
}

// nested calls itself Seconds deep.
func nested(ctx context.Context, in Echo) (Echo, error) {
	if in.Seconds == 0 {
		return in, nil
	}
	in.Seconds--
	return action.KitFrom(ctx).Run[Echo](ctx, "nested", in)
}

// load adds an echo that is named by Text.
func load(ctx context.Context, in Echo) (Echo, error) {
	return in, action.KitFrom(ctx).Load(action.New(action.Spec{Name: in.Text}, echo))
}

func (k *Kit) block(ctx context.Context, in Echo) (Echo, error) {
	k.Started <- struct{}{}
	select {
	case <-k.Release:
		return in, nil
	case <-ctx.Done():
		k.Cancelled <- struct{}{}
		return in, ctx.Err()
	}
}

// Await returns the next value of a channel, and fails the test if there is none in good time.
func Await[T any](t testing.TB, values <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-values:
	case <-time.After(time.Minute):
		t.Fatal("nothing came within a minute")
	}
	return value
}
