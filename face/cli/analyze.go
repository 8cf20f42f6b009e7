package cli

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/chaintool-go/chaintool/evm/bytecode"
	"github.com/chaintool-go/chaintool/fault"
	"github.com/chaintool-go/chaintool/internal/text"
	recovery "github.com/chaintool-go/chaintool/provider/bytecode"
)

// maxArtifactBytes bounds a file or a line. An artifact with its syntax tree has several megabytes.
const maxArtifactBytes = 32 << 20

// memoryFor is the runtime's memory limit for inputs up to a size. With the pages of the program, it
// keeps the process within the promised peak. Only an artifact, which is larger than any code, gets more.
func memoryFor(inputBytes int) int64 {
	return 21<<20 + 16*int64(max(0, inputBytes-3*bytecode.MaxSize))
}

func analyzeCommand(env *environment) *cobra.Command {
	var in recovery.Input
	var lines bool
	cmd := &cobra.Command{
		Use:   "analyze [HEX | FILE | -]",
		Short: "Recover the functions, events and errors of bytecode",
		Long: "Recover the interface of runtime or creation code, given as hex, in a file or artifact, or on standard input.\n" +
			"It needs no node. For a deployed contract, use: chaintool abi\n\n" +
			`With --jsonl, each line of input is {"id", "code"}, and gets one line of output.`,
		GroupID: groupActions,
		Example: `  chaintool analyze out/Token.sol/Token.json
  cast code 0xC02aaA39b223FE8D0A0e5C4F27eAD9083C756Cc2 | chaintool analyze
  chaintool analyze --jsonl --no-names < contracts.jsonl > results.jsonl`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			source, name, err := env.codeSource(args, lines)
			if err != nil {
				return err
			}
			defer source.Close()
			defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
			if lines {
				return env.analyzeLines(cmd.Context(), source, !in.NoNames)
			}
			code, err := text.Read(source, name, maxArtifactBytes)
			if err != nil {
				return err
			}
			debug.SetMemoryLimit(memoryFor(len(code)))
			in.Code = string(code)
			out, err := recovery.Analyze(in)
			if err != nil {
				return fault.Within(name, err)
			}
			if env.json {
				return env.show(out)
			}
			env.printRecovered(out)
			return nil
		},
	}
	cmd.Flags().BoolVar(&lines, "jsonl", false, "read and write one JSON object a line")
	cmd.Flags().BoolVar(&in.NoNames, "no-names", false, "give only what the code shows, with no table of known signatures")
	cmd.Flags().StringVar(&in.Detail, "detail", "", "`full` lifts the limit on lists, and with --json adds the JSON ABI")
	return cmd
}

// codeSource opens what the argument stands for: standard input, a file, or else itself.
func (env *environment) codeSource(args []string, lines bool) (_ io.ReadCloser, name string, _ error) {
	if len(args) == 0 && isTerminal(env.stdin) {
		return nil, "", fault.New(fault.InvalidInput, "See: chaintool analyze --help", "give hex or a file, or pipe the code in")
	}
	if len(args) == 0 || args[0] == "-" {
		return io.NopCloser(env.stdin), "standard input", nil
	}
	arg := args[0]
	file, err := os.Open(strings.TrimPrefix(arg, "@"))
	if err == nil {
		return file, arg, nil
	}
	digits := strings.TrimSpace(strings.ToLower(arg))
	switch isHex := strings.Trim(digits, "0123456789abcdef") == "" || strings.HasPrefix(digits, "0x") && !strings.ContainsAny(digits, "./"); {
	case lines || !isHex && !strings.HasPrefix(digits, "{"):
		return nil, "", fault.Wrap(err, fault.InvalidInput, "Give hex, or the path of a readable file.", "%v", err)
	case len(digits) == 42 && strings.HasPrefix(digits, "0x"):
		return nil, "", fault.New(fault.InvalidInput, "For a deployed contract, run: chaintool abi CHAIN "+arg, "this is an address, not code")
	}
	return io.NopCloser(strings.NewReader(arg)), "the argument", nil
}

func (env *environment) printRecovered(out *recovery.Output) {
	w, s := env.stdout, styleOf(env.stdout)
	if out.Compiler != "" {
		fmt.Fprintln(w, s.paint(dim, "compiled by "+out.Compiler))
	}
	for _, f := range out.Functions {
		fmt.Fprintf(w, "%s %s\n", s.paint(dim, f.Selector), f.Signature)
		if len(f.Behaviour) > 0 {
			fmt.Fprintf(w, "%*s %s\n", len(f.Selector)+2, "", s.paint(dim, strings.Join(f.Behaviour, "; ")))
		}
	}
	for _, e := range out.Events {
		fmt.Fprintf(w, "%s %s\n", s.paint(dim, e.Topic[:len("0x12345678")]), e.Signature)
	}
	for _, e := range out.Errors {
		fmt.Fprintf(w, "%s %s\n", s.paint(dim, e.Selector), e.Signature)
	}
	if out.Fallback {
		fmt.Fprintln(w, "fallback()")
	}
	if out.Receive {
		fmt.Fprintln(w, "receive()")
	}
	for _, note := range out.Notes {
		fmt.Fprintln(env.stderr, styleOf(env.stderr).paint(yellow, note))
	}
}
