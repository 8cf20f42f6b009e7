// Compiles the Solidity in this folder into artifacts/, with the solc that tools/ pins.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const here = new URL('./', import.meta.url);
const solc = createRequire(new URL('../tools/', here))('solc');

const files = readdirSync(here)
  .filter((name) => name.endsWith('.sol'))
  .sort();
const sources = Object.fromEntries(files.map((name) => [name, { content: readFileSync(new URL(name, here), 'utf8') }]));
const sourceHash = createHash('sha256')
  .update(files.map((name) => sources[name].content).join(''))
  .digest('hex');

const settings = {
  // Paris has no PUSH0 or MCOPY, so the registry deploys on chains that lag behind Ethereum.
  evmVersion: 'paris',
  viaIR: true,
  optimizer: { enabled: true, runs: 200 },
  outputSelection: { '*': { '*': ['abi', 'evm.bytecode.object'] } },
};
const output = JSON.parse(solc.compile(JSON.stringify({ language: 'Solidity', sources, settings })));
const errors = (output.errors ?? []).filter((problem) => problem.severity === 'error');
if (errors.length > 0) {
  console.error(errors.map((error) => error.formattedMessage).join('\n'));
  process.exit(1);
}

for (const [name, { abi, evm }] of Object.values(output.contracts).flatMap(Object.entries)) {
  if (evm.bytecode.object === '') continue;
  const artifact = { compiler: solc.version(), sourceHash, abi, bytecode: `0x${evm.bytecode.object}` };
  writeFileSync(new URL(`artifacts/${name}.json`, here), `${JSON.stringify(artifact)}\n`);
}
