package action

import "context"

type (
	kitKey    struct{}
	callerKey struct{}
)

// KitFrom returns the kit that is running the current action, or nil outside one.
func KitFrom(ctx context.Context) *Kit {
	kit, _ := ctx.Value(kitKey{}).(*Kit)
	return kit
}

// WithCaller names who is calling, so that what is stored for one caller is kept from another.
func WithCaller(ctx context.Context, identity string) context.Context {
	return context.WithValue(ctx, callerKey{}, identity)
}

// Caller returns the identity given to [WithCaller], or "" for the process's own user.
func Caller(ctx context.Context) string {
	identity, _ := ctx.Value(callerKey{}).(string)
	return identity
}
