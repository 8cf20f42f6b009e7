// Times viem, whatsabi and evmole inside one warmed-up process, and prints each job's median in ms.
import { readFileSync } from 'node:fs';
import { whatsabi } from '@shazow/whatsabi';
import { contractInfo } from 'evmole';
import { createPublicClient, encodeFunctionData, erc20Abi, http, parseAbi } from 'viem';
import { mainnet } from 'viem/chains';

const { url, jobs } = JSON.parse(readFileSync(0, 'utf8'));
const client = createPublicClient({ transport: http(url) });
const batching = createPublicClient({ transport: http(url, { batch: true }) });
const abiOf = (signature) => parseAbi([`function ${signature}`]);

const peers = {
  whatsabi: (address) =>
    whatsabi.autoload(address, { provider: client, abiLoader: false, signatureLookup: false, followProxies: true }),
  evmole: (code) => contractInfo(code, { selectors: true, arguments: true, stateMutability: true }),
  read: (address, signature, ...args) =>
    client.readContract({ address, abi: abiOf(signature), functionName: signature.split('(')[0], args }),
  readMany: (calls) =>
    Promise.all(
      calls.map(({ address, fn, args }) => batching.readContract({ address, abi: erc20Abi, functionName: fn, args })),
    ),
  encode: (signature, ...args) => encodeFunctionData({ abi: abiOf(signature), args }),
  events: (address, block) =>
    client.getContractEvents({ address, abi: erc20Abi, fromBlock: BigInt(block), toBlock: BigInt(block) }),
  ens: (node, universalResolverAddress, name) =>
    createPublicClient({ chain: mainnet, transport: http(node) }).getEnsAddress({ name, universalResolverAddress }),
};

async function median(run) {
  const times = [];
  for (const until = performance.now() + 200; times.length < 3 || performance.now() < until;) {
    const began = performance.now();
    await run();
    times.push(performance.now() - began);
  }
  return times.sort((a, b) => a - b)[times.length >> 1];
}

const results = [];
for (const job of jobs) {
  if (!job) {
    results.push(null);
    continue;
  }
  const [name, ...args] = job;
  await median(() => peers[name](...args)); // lets the compiler warm up
  const peer = name === 'whatsabi' || name === 'evmole' ? name : 'viem';
  results.push({ peer, milliseconds: await median(() => peers[name](...args)) });
}
console.log(JSON.stringify(results));
