package action

import "slices"

// Anonymous is the [Caller] of requests that a public server takes without a key. Nothing may be
// kept for it, since all such callers share it.
const Anonymous = "anonymous"

// With returns a kit whose calls also pass through wrap, outermost. It shares k's loaded actions.
func (k *Kit) With(wrap Middleware) *Kit {
	wrapped := *k
	wrapped.handle = wrap(k.handle)
	return &wrapped
}

// Only returns a kit of the actions that keep accepts, with a session of its own.
func (k *Kit) Only(keep func(*Action) bool) *Kit {
	part := k.Session()
	part.providers, part.byName = nil, map[string]*Action{}
	for _, p := range k.providers {
		p.Actions = slices.DeleteFunc(slices.Clone(p.Actions), func(a *Action) bool { return !keep(a) })
		for _, a := range p.Actions {
			part.byName[a.Name] = a
		}
		if len(p.Actions) > 0 {
			part.providers = append(part.providers, p)
		}
	}
	return part
}
