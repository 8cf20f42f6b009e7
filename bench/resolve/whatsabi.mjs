// Runs whatsabi's autoload on one address, from bytecode alone, and prints its time and selectors.
import { readFileSync } from 'node:fs';
import { whatsabi } from '@shazow/whatsabi';
import { createPublicClient, http } from 'viem';

const { direct, distant, address } = JSON.parse(readFileSync(0, 'utf8'));
const autoload = (url) =>
  whatsabi.autoload(address, {
    provider: createPublicClient({ transport: http(url, { batch: true }) }),
    abiLoader: false,
    signatureLookup: false,
    followProxies: true,
  });

// A first run, straight to the node, keeps Node's start and compilation out of the time.
await autoload(direct);
const began = performance.now();
const { abi } = await autoload(distant);
const milliseconds = performance.now() - began;
const functions = abi.filter((entry) => entry.type === 'function').map(({ selector }) => ({ selector }));
console.log(JSON.stringify({ milliseconds, functions }));
