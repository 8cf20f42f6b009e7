package action

import (
	"slices"
	"sync"

	"github.com/chaintool-go/chaintool/fault"
)

// MaxLoaded is how many actions one session may load at run time.
const MaxLoaded = 256

// overlay holds the actions that one session has loaded.
type overlay struct {
	mu       sync.Mutex
	actions  []*Action
	watchers []func()
}

// Session returns a kit with the same providers and its own, empty set of loaded actions.
func (k *Kit) Session() *Kit {
	session := *k
	session.overlay = &overlay{}
	return &session
}

// Stateless returns a kit with the same providers that refuses [Kit.Load], for callers that
// share it and have no session.
func (k *Kit) Stateless() *Kit {
	shared := *k
	shared.overlay = nil
	return &shared
}

// Load adds actions to this session, all or none. One replaces a loaded action of the same name,
// but never a provider's.
func (k *Kit) Load(actions ...*Action) error {
	if k.overlay == nil {
		return fault.New(fault.Unsupported, "Connect over MCP, or call the tool without loading it.",
			"tools cannot be loaded here, because requests share no session")
	}
	for _, a := range actions {
		if err := k.checkName(a.Name); err != nil {
			return err
		}
	}
	return k.overlay.change(func(loaded []*Action) []*Action {
		for _, a := range actions {
			loaded = append(slices.DeleteFunc(loaded, func(old *Action) bool { return old.Name == a.Name }), a)
		}
		return loaded
	})
}

// Unload removes loaded actions by name.
func (k *Kit) Unload(names ...string) {
	if k.overlay != nil {
		// Only growth can be refused.
		_ = k.overlay.change(func(loaded []*Action) []*Action {
			return slices.DeleteFunc(loaded, func(a *Action) bool { return slices.Contains(names, a.Name) })
		})
	}
}

// Loaded returns the actions that this session has loaded.
func (k *Kit) Loaded() []*Action {
	if k.overlay == nil {
		return nil
	}
	k.overlay.mu.Lock()
	defer k.overlay.mu.Unlock()
	return slices.Clone(k.overlay.actions)
}

// OnChange has notify called after each change to this session's loaded actions.
func (k *Kit) OnChange(notify func()) {
	if k.overlay == nil {
		return
	}
	k.overlay.mu.Lock()
	defer k.overlay.mu.Unlock()
	k.overlay.watchers = append(k.overlay.watchers, notify)
}

func (o *overlay) change(edit func([]*Action) []*Action) error {
	o.mu.Lock()
	edited := edit(slices.Clone(o.actions))
	if len(edited) > MaxLoaded {
		o.mu.Unlock()
		return fault.New(fault.LimitExceeded, "Start a new session, or call the tool without loading it.",
			"a session can load at most %d tools", MaxLoaded)
	}
	o.actions = edited
	watchers := o.watchers
	o.mu.Unlock()
	for _, notify := range watchers {
		notify()
	}
	return nil
}
