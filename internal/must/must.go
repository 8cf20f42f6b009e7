// Package must lets tests use a result in place. The product never imports it.
package must

// Get returns value, and panics if there is an error.
func Get[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
