//go:build unix

package acceptance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/chaintool-go/chaintool/internal/testchain"
)

// userFile is a kind of file that users write, and a command that shows how it was read.
type userFile struct {
	name, content string
	// args names the file as FILE.
	args, shows string
	edits       []edit
}

// edit is a way of typing the file, and what the command then says: the result, or the cause.
type edit struct{ from, to, says string }

func userFiles(t *testing.T) []userFile {
	node := testchain.Anvil(t)
	// Its one function has the selector of add(int256,int256), and returns a word.
	const code = "0x5f3560e01c63a5f3c23b146011575f5ffd5b60205ff3"
	const entries = `[
 {"type": "function", "name": "add", "inputs": [{"name": "first", "type": "int256"}, {"name": "second", "type": "int256"}]}
]`
	address, online := Install(t, node, code).Hex(), "--rpc "+node.URL
	artifact := fmt.Sprintf("{\n\"deployedBytecode\": %q,\n\"abi\": %s}\n", code, entries)
	return []userFile{
		{"config.toml", "default_chain = \"mine\"\n[[chain]]\nid = 777\nname = \"mine\"\n", "--config FILE run list_chains {}", `"id":777,"name":"mine"`, []edit{
			{"id = ", "id =\u00a0", "line 3, column 5: unexpected U+00A0"},
			{`name = "mine"`, "name = “mine”", "line 4, column 8: unexpected U+201C"},
			{"777", `"777"`, "Write numbers, true and false without quotes"},
			{"[[chain]]", `token_lists = ["C:\Users\me\tokens.json"]`, "Windows path in single quotes"},
		}},
		{
			"policy.toml", "[[limit]]\nchain = 31337\nasset = \"native\"\nper_day = \"1500 ETH\"\n",
			online + " --wallet key --policy FILE run wallet_get_wallet_details {}", `"perDay":"1500 ETH"`,
			[]edit{{"1500", "1,500", "thousands separators"}, {"31337", `"31337"`, `"perDay":"1500 ETH"`}},
		},
		{
			"tokens.json", "{\"tokens\": [\n{\"chainId\": 8453, \"address\": \"" + address + "\", \"symbol\": \"MINE\",\n\"decimals\": 6}\n]}\n",
			"--token-list FILE token base MINE", `"decimals":6`,
			[]edit{
				{": 6}", `: "6"}`, `"decimals":6`},
				{": 6}", ": 6.0}", `"decimals":6`},
				{"8453", `"8453"`, `"decimals":6`},
				{": 6}", ": 6.5}", `token 1 (\"MINE\") lacks decimals`},
				{": 6}", ": 256}", "lacks decimals"},
				{": 6}", ": null}", "lacks decimals"},
				{": 6}", ": 6},", "line 4: a comma stands before ']'"},
				{": 6}", ": 6} // mine", "line 3: JSON has no comments"},
				{`"MINE"`, "5", "line 2: tokens.0.symbol cannot be a JSON number"},
			},
		},
		{"abi.json", entries, online + " --abi " + address + "=FILE abi " + address, "add(int256 first, int256 second)", []edit{
			{`"add"`, "“add”", "line 2: unexpected U+201C"},
			{`"add",`, `"add", "stateMutability": "View ",`, "int256 second) view"},
		}},
		{"abi.txt", "// Adder\nfunction add(int256 first, int256 second)\n", online + " --abi " + address + "=FILE abi " + address, "add(int256 first, int256 second)", []edit{
			{"\n", "\r", "add(int256 first, int256 second)"},
		}},
		{"Adder.json", artifact, online + " --abi FILE abi " + address, "add(int256 first, int256 second)", []edit{
			{"\n]}", "\n],}", "line 5: a comma stands before '}'"},
		}},
		{"Code.json", artifact, "analyze FILE", "0xa5f3c23b", []edit{{"\n]}", "\n],}", "line 5: a comma stands before '}'"}}},
		{"code.txt", code[:20] + "\n" + code[20:] + "\n", "analyze FILE", "0xa5f3c23b", nil},
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	for _, file := range userFiles(t) {
		check := func(how, content, want string) {
			home := t.TempDir()
			path := filepath.Join(home, "my "+file.name)
			must(t, os.WriteFile(path, []byte(content), 0o600))
			args := strings.Fields("--offline --json " + file.args)
			for i := range args {
				args[i] = strings.Replace(args[i], "FILE", path, 1)
			}
			command := exec.CommandContext(t.Context(), binary, args...)
			command.Env = []string{"CHAINTOOL_HOME=" + home, "PRIVATE_KEY=" + testchain.Keys[0]}
			if output, _ := command.CombinedOutput(); !strings.Contains(string(output), want) {
				t.Errorf("%s, %s: want %s in %.500s", file.name, how, want, output)
			}
		}
		windows := strings.ReplaceAll(file.content, "\n", "\r\n")
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		must(t, err)
		check("with a BOM and CRLF", "\ufeff"+windows, file.shows)
		check("in UTF-16", wide, file.shows)
		for _, e := range file.edits {
			check("with "+e.to, strings.Replace(file.content, e.from, e.to, 1), e.says)
		}
	}
}
