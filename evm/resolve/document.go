package resolve

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/chaintool-go/chaintool/evm/abi"
	"github.com/chaintool-go/chaintool/internal/text"
)

// document is an ABI as someone published or supplied it. Its text is cleaned.
type document struct {
	Source        string
	ABI           abi.ABI
	Name          string            `json:",omitempty"`
	Doc           string            `json:",omitempty"`
	Compiler      string            `json:",omitempty"`
	Docs          map[string]string `json:",omitempty"` // by canonical signature
	StorageLayout json.RawMessage   `json:",omitempty"`
	// Borrowed is set when the source took it from another address with the same code.
	Borrowed bool `json:",omitempty"`
	// Outdated is set when the source knows that the code has changed since.
	Outdated bool `json:",omitempty"`
}

// rate says what a document is worth for this code: Verified, Matched, or Named if it is for other code.
func (d *document) rate(code *recovery) Confidence {
	switch {
	case d.Outdated || !code.fits(d.ABI):
		return Named
	case d.Borrowed:
		return Matched
	default:
		return Verified
	}
}

func isNull(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }

const (
	maxDoc    = 400
	maxLayout = 1 << 20
)

func newDocument(source string, entries []byte, name, compiler string) (*document, error) {
	parsed, err := abi.Parse(entries)
	return &document{
		Source: source, ABI: parsed,
		Name: text.Clean(name, maxName), Compiler: text.Clean(strings.TrimSpace(compiler), maxName),
	}, err
}

// natSpec is solc's userdoc or devdoc. An error has a list of comments, since it can be declared twice.
type natSpec struct {
	comment
	Title           string
	Methods, Events map[string]comment
	Errors          map[string][]comment
}

type comment struct {
	Notice, Details string
	Params          map[string]string
}

// annotate adds NatSpec and the storage layout. Parts of another shape, as old compilers wrote, are skipped.
func (d *document) annotate(userdoc, devdoc, layout json.RawMessage) {
	var user, dev natSpec
	_ = json.Unmarshal(userdoc, &user)
	_ = json.Unmarshal(devdoc, &dev)
	d.Doc = cleanDoc(cmp.Or(user.Notice, dev.Title, dev.Details))
	d.Docs = map[string]string{}
	for _, e := range d.ABI {
		signature := e.Canonical()
		forUser, forDev := user.on(e.Kind, signature), dev.on(e.Kind, signature)
		words := cmp.Or(forUser.Notice, forDev.Details)
		for _, p := range e.Inputs {
			if about := forDev.Params[p.Name]; about != "" {
				words += " @param " + p.Name + " " + about
			}
		}
		if words != "" {
			d.Docs[signature] = cleanDoc(words)
		}
	}
	if !isNull(layout) && len(layout) <= maxLayout {
		d.StorageLayout = layout
	}
}

func (n natSpec) on(kind abi.Kind, signature string) comment {
	switch {
	case kind == abi.Function:
		return n.Methods[signature]
	case kind == abi.Event:
		return n.Events[signature]
	case kind == abi.Error && len(n.Errors[signature]) > 0:
		return n.Errors[signature][0]
	default:
		return comment{}
	}
}

func cleanDoc(words string) string {
	return text.Clean(strings.Join(strings.Fields(words), " "), maxDoc)
}
