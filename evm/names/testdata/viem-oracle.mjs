// Resolves names and addresses with viem, and prints each answer, or "" for none.
import { readFileSync } from 'node:fs';
import { createPublicClient, http } from 'viem';
import { mainnet } from 'viem/chains';
import { normalize } from 'viem/ens';

const { node, gateway, plainGateway, questions } = JSON.parse(readFileSync(0, 'utf8'));

// Node does not trust the test gateway's certificate, so viem is sent to its twin without TLS.
const realFetch = globalThis.fetch;
globalThis.fetch = (url, options) => realFetch(String(url).replace(gateway, plainGateway), options);

const client = createPublicClient({ chain: mainnet, transport: http(node, { timeout: 60_000 }) });
const answers = [];
for (const { query, chain } of questions) {
  const coinType = chain === 1 ? undefined : 0x80000000n | BigInt(chain);
  const answer = query.includes('.')
    ? await client.getEnsAddress({ name: normalize(query), coinType })
    : await client.getEnsName({ address: query, coinType });
  answers.push(answer ?? '');
}
console.log(JSON.stringify(answers));
