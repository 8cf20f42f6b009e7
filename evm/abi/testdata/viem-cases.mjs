// Prints seeded random calls, as viem parses, encodes and decodes them.
import { decodeFunctionData, encodeFunctionData, parseAbiItem } from 'viem';

let state = 1;
function below(n) {
  state = (state * 48271) % 2147483647;
  return state % n;
}
const pick = (items) => items[below(items.length)];
const times = (n, make) => Array.from({ length: n }, (_, i) => make(i));
const hex = (bytes) => `0x${times(bytes, () => below(256).toString(16).padStart(2, '0')).join('')}`;

function type(depth) {
  const kind = below(depth > 3 ? 7 : 11);
  if (kind > 8) return `(${list(1 + below(3), depth + 1)})`;
  if (kind > 6) return `${type(depth + 1)}[${pick(['', '', 1, 2, 3])}]`;
  const bits = 8 * (1 + below(32));
  return [`uint${bits}`, `int${bits}`, `bytes${bits / 8}`, 'address', 'string', 'bytes', pick(['bool', 'uint'])][kind];
}

function list(count, depth) {
  const named = below(2) === 0;
  return times(count, (i) => type(depth) + (named ? ` p${depth}_${i}` : '')).join(', ');
}

function value({ type, components }) {
  const [, element, length] = /^(.*)\[(\d*)\]$/.exec(type) ?? [];
  if (element) return times(length ? Number(length) : below(4), () => value({ type: element, components }));
  if (type === 'tuple') {
    if (!components[0].name || below(2)) return components.map(value);
    return Object.fromEntries(components.map((c) => [c.name, value(c)]).reverse());
  }
  if (type === 'address') return hex(20);
  if (type === 'bool') return below(2) === 0;
  if (type === 'string') return times(below(40), () => pick([...'ab "\\,[]{}:é漢😀'])).join('');
  if (type.startsWith('bytes')) return hex(Number(type.slice(5)) || below(70));
  const bits = Number(type.replace(/\D/g, ''));
  const half = 1n << BigInt(bits - 1);
  const raw = pick([0n, 1n, -1n, half, half - 1n, BigInt(hex(32)), BigInt(hex(32))]);
  return type.startsWith('u') ? BigInt.asUintN(bits, raw) : BigInt.asIntN(bits, raw);
}

// Half of the integers are written as bare JSON numbers, however large.
function argument(v) {
  if (typeof v !== 'object') return String(v);
  const marked = JSON.stringify(v, (_, x) => (typeof x === 'bigint' ? pick([`${x}`, `#${x}`]) : x));
  return marked.replace(/"#(-?\d+)"/g, '$1');
}

const cases = times(2000, (i) => {
  const signature = `function f${i}(${list(below(5), 0)})${pick(['', ' external', ' public payable', ' view returns (uint n)'])}`;
  const entry = parseAbiItem(signature);
  const values = entry.inputs.map(value);
  const calldata = encodeFunctionData({ abi: [entry], args: values });
  const decoded = decodeFunctionData({ abi: [entry], data: calldata }).args;
  return { signature, entry, args: values.map(argument), calldata, decoded };
});
console.log(JSON.stringify(cases, (_, x) => (typeof x === 'bigint' || typeof x === 'number' ? `${x}` : x)));
