package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/chaintool-go/chaintool/fault"
)

// supplyGetter has one function, totalSupply.
const supplyGetter = "0x5f3560e01c6318160ddd146011575f5ffd5b346021575f5460805260206080f35b5f5ffd"

func runAnalyze(t *testing.T, stdin string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := analyzeCommand(&environment{stdin: strings.NewReader(stdin), stdout: &stdout, stderr: &stderr})
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(append([]string{}, args...))
	err := cmd.ExecuteContext(t.Context())
	return stdout.String(), err
}

func TestAnalyzeTakesHexFilesAndInput(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(supplyGetter + "\r\n")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	sources := []string{supplyGetter, supplyGetter[2:], "-"}
	for name, content := range map[string]string{"code.txt": utf16, "artifact.json": `{"deployedBytecode":"` + supplyGetter + `"}`} {
		sources = append(sources, filepath.Join(dir, name))
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, source := range sources {
		if out, err := runAnalyze(t, supplyGetter, source); err != nil || !strings.Contains(out, "0x18160ddd function totalSupply() view returns (uint256)") {
			t.Errorf("%s: got %q, %v", source, out, err)
		}
	}
	for arg, cause := range map[string]string{
		filepath.Join(dir, "absent.json"): "absent.json",
		"0x" + strings.Repeat("ab", 20):   "an address",
		"0x60zz":                          "not hex",
	} {
		if _, err := runAnalyze(t, "", arg); !fault.Is(err, fault.InvalidInput) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", arg, err)
		}
	}
}

func TestAnalyzeLines(t *testing.T) {
	const function = `"inputs":"","outputs":"uint256","stateMutability":"view"}],"events":[],"errors":[]}` + "\n"
	good := "\ufeff" + `{"id":7,"code":"` + supplyGetter + `"}` + "\r\n\r\n"
	if out, err := runAnalyze(t, good, "--jsonl", "--no-names"); err != nil || out != `{"id":7,"functions":[{"selector":"0x18160ddd",`+function {
		t.Errorf("without names: %s, %v", out, err)
	}
	if out, err := runAnalyze(t, good, "--jsonl"); err != nil || !strings.HasSuffix(out, `"name":"totalSupply",`+function) {
		t.Errorf("with names: %s, %v", out, err)
	}
	if out, err := runAnalyze(t, `{"id":"s","code":"0xeff000"}`, "--jsonl"); err != nil || !strings.HasPrefix(out, `{"id":"s","error":{"code":"UNSUPPORTED"`) {
		t.Errorf("a refusal: %s, %v", out, err)
	}

	out, err := runAnalyze(t, "{broken\n"+`{"id":"a"}`+"\n"+good[len("\ufeff"):], "--jsonl")
	if !fault.Is(err, fault.InvalidInput) || !strings.Contains(err.Error(), "line 1") || strings.Count(out, "\n") != 3 || !strings.HasSuffix(out, function) {
		t.Errorf("bad lines must not stop the rest: %s, %v", out, err)
	}
}
