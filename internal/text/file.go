package text

import (
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/chaintool-go/chaintool/fault"
)

// Reader yields r as UTF-8, following a byte order mark if there is one.
func Reader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Read returns the text in r, refusing more than maxBytes. name says what r is in an error.
func Read(r io.Reader, name string, maxBytes int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(Reader(r), maxBytes+1))
	if err != nil {
		return nil, fault.Wrap(err, fault.InvalidInput, "Give the path of a readable text file.", "cannot read %s: %v", name, err)
	}
	if int64(len(data)) > maxBytes {
		return nil, fault.New(fault.LimitExceeded, "Check that it is the right file.", "%s is larger than %d bytes", name, maxBytes)
	}
	return data, nil
}

// ReadFile is [Read] on the file at path.
func ReadFile(path string, maxBytes int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fault.Wrap(err, fault.InvalidInput, "Check the path and its permissions.", "%v", err)
	}
	defer f.Close()
	return Read(f, path, maxBytes)
}
