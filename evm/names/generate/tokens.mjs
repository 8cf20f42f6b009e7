// Writes ../tokens.tsv from permissively licensed token lists.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import * as sushi from 'sushi/evm';
import { getAddress } from 'viem';
import * as viem from 'viem/tokens';

const require = createRequire(import.meta.url);
const json = (path) => JSON.parse(readFileSync(new URL(`node_modules/${path}`, import.meta.url), 'utf8'));

const chains = new Set([
  1, 10, 56, 100, 130, 137, 143, 146, 324, 480, 999, 2741, 5000, 8453, 9745, 42161, 42220, 43114, 57073, 59144, 80094,
  81457, 534352, 7777777, 84532, 421614, 11155111, 11155420,
]);
// Lists give the chain's own coin a made-up address.
const placeholder = /^0x(e{40}|0{36}[0-9a-f]{4}|deaddeaddeaddeaddeaddeaddeaddeaddead0000)$/i;
// Every pool of these exchanges has the same symbol, so it names no token.
const poolSymbols = new Set(['UNI-V2', 'BPT', 'G-UNI']);

const optimism = require('@eth-optimism/tokenlist');

// Best first: the first list that has an address gives its symbol and name.
const lists = [
  Object.values(viem)
    .filter((token) => token.addresses)
    .flatMap((token) =>
      Object.entries(token.addresses).map(([id, address]) => ({ ...token, chainId: Number(id), address })),
    ),
  json('@yodlpay/tokenlists/dist/tokenlist-featured.json').tokens,
  Object.values(optimism).find((value) => value.tokens).tokens,
  json('@bgd-labs/aave-address-book/tokenlist.json').tokens,
  json('@yodlpay/tokenlists/dist/tokenlist-generated.json').tokens,
];
// These are older or less exact, so they only add symbols that a chain still lacks.
const fillers = [
  ...[sushi.WNATIVE, sushi.USDC, sushi.USDT, sushi.DAI, sushi.WBTC, sushi.WETH9].map(Object.values),
  Object.entries(json('@metamask/contract-metadata/contract-map.json'))
    .filter(([, token]) => token.erc20)
    .map(([address, token]) => ({ ...token, chainId: 1, address })),
];

const symbolKey = (chainId, symbol) => `${chainId} ${symbol.trim().toUpperCase()}`;
const tokens = new Map();
const symbols = new Set();
for (const list of [...lists, ...fillers]) {
  const taken = fillers.includes(list) ? new Set(symbols) : undefined;
  for (const { chainId, address, symbol, name, decimals } of list) {
    if (!chains.has(chainId) || placeholder.test(address) || !Number.isInteger(decimals)) continue;
    if (!symbol || poolSymbols.has(symbol) || /\p{Default_Ignorable_Code_Point}/u.test(symbol)) continue;
    const key = `${chainId} ${address.toLowerCase()}`;
    if (!tokens.has(key)) {
      if (taken?.has(symbolKey(chainId, symbol))) continue;
      const checksummed = getAddress(address.toLowerCase());
      tokens.set(key, { chainId, address: checksummed, symbol: symbol.trim(), name, decimals: new Set(), aliases: [] });
      symbols.add(symbolKey(chainId, symbol));
    }
    tokens.get(key).decimals.add(decimals);
    if (!taken) tokens.get(key).aliases.push(symbol.trim());
  }
}

const rows = [];
for (const { chainId, address, decimals, symbol, name, aliases } of tokens.values()) {
  if (decimals.size > 1) {
    console.error(`left out, as the lists disagree on its decimals: ${chainId} ${symbol} ${address}`);
    continue;
  }
  // Another list's symbol for the same address is an alias, unless it is some token's own symbol.
  const free = new Set(aliases.filter((alias) => !symbols.has(symbolKey(chainId, alias))));
  rows.push([chainId, address, ...decimals, symbol, name.trim().replace(/\s+/g, ' '), ...free]);
}
rows.sort((a, b) => a[0] - b[0] || (a[1].toLowerCase() < b[1].toLowerCase() ? -1 : 1));

const header = '# version 1; written by generate/tokens.mjs: chain, address, decimals, symbol, name, other symbols';
writeFileSync(
  new URL('../tokens.tsv', import.meta.url),
  `${[header, ...rows.map((row) => row.join('\t'))].join('\n')}\n`,
);
console.log(`${rows.length} tokens on ${new Set(rows.map((row) => row[0])).size} chains`);
