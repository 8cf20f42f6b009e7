package testchain

import (
	"encoding/json"

	"github.com/ethereum/go-ethereum/common/hexutil"
)

// Artifact is one compiled contract.
type Artifact struct {
	ABI json.RawMessage
	// Code deploys the contract; Runtime is what it leaves on chain.
	Code, Runtime hexutil.Bytes
	StorageLayout json.RawMessage
}

const compileScript = `
import { readFileSync } from 'node:fs';
import solc from 'solc';
const { source, settings } = JSON.parse(readFileSync(0, 'utf8'));
const outputSelection = { '*': { '*': ['abi', 'evm.bytecode.object', 'evm.deployedBytecode.object', 'storageLayout'] } };
const input = {
  language: 'Solidity',
  sources: { 'Test.sol': { content: source } },
  settings: { evmVersion: 'cancun', optimizer: { enabled: true }, outputSelection, ...settings },
};
const output = JSON.parse(solc.compile(JSON.stringify(input), { import: (path) => ({ contents: readFileSync('node_modules/' + path, 'utf8') }) }));
const errors = (output.errors ?? []).filter((e) => e.severity === 'error');
if (errors.length) throw new Error(errors.map((e) => e.formattedMessage).join('\n'));
const hex = ({ object }) => '0x' + object.replace(/__\$\w{34}\$__/g, '0'.repeat(40));
const artifacts = {};
for (const contracts of [...Object.values(output.contracts), output.contracts['Test.sol']]) {
  for (const [name, { abi, evm, storageLayout }] of Object.entries(contracts ?? {})) {
    artifacts[name] = { abi, code: hex(evm.bytecode), runtime: hex(evm.deployedBytecode), storageLayout };
  }
}
console.log(JSON.stringify(artifacts));
`

// Compile builds Solidity source, which may import the packages in tools/, and returns its
// contracts and the imported ones by name. Library link placeholders become zeros.
func Compile(t TB, source string) map[string]Artifact {
	t.Helper()
	return CompileWith(t, source, nil)
}

// CompileWith is [Compile] with solc settings of the caller's, such as viaIR.
func CompileWith(t TB, source string, settings map[string]any) map[string]Artifact {
	t.Helper()
	input, err := json.Marshal(map[string]any{"source": source, "settings": settings})
	must(t, err)
	output := cached(t, append([]byte(compileScript), input...), func() []byte { return NodeJS(t, compileScript, input) })
	var artifacts map[string]Artifact
	must(t, json.Unmarshal(output, &artifacts))
	return artifacts
}
