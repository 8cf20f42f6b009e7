// Runs the peer named by PEER on the {id, code} lines of standard input. It prints result lines,
// and then one line with the CPU time of the whole process.
import { readFileSync } from 'node:fs';

const peers = {
  async evmole() {
    const { contractInfo } = await import('evmole');
    return (code) => ({
      functions: contractInfo(code, { selectors: true, arguments: true, stateMutability: true }).functions.map((f) => ({
        selector: `0x${f.selector}`,
        inputs: f.arguments,
        stateMutability: f.stateMutability,
      })),
    });
  },
  async whatsabi() {
    const { whatsabi } = await import('@shazow/whatsabi');
    return (code) => {
      const abi = whatsabi.abiFromBytecode(code);
      const ofType = (type) => abi.filter((entry) => entry.type === type);
      return {
        // Its inputs and outputs are placeholders, not recovered types, so they are left out.
        functions: ofType('function').map(({ selector, stateMutability }) => ({ selector, stateMutability })),
        events: ofType('event').map(({ hash }) => ({ topic: hash })),
      };
    };
  },
};

const analyze = await peers[process.env.PEER]();
const results = [];
for (const line of readFileSync(0, 'utf8').split('\n').filter(Boolean)) {
  const { id, code } = JSON.parse(line);
  try {
    results.push(JSON.stringify({ id, ...analyze(code) }));
  } catch (error) {
    results.push(JSON.stringify({ id, failure: String(error) }));
  }
}
const { user, system } = process.cpuUsage();
console.log([...results, (user + system) / 1e6].join('\n'));
