// Prints 100,000 seeded names, each with its normal form in the reference library or null.
import { readFileSync } from 'node:fs';
import { ens_normalize, nfd } from '@adraffy/ens-normalize';

// The tables only steer the choice of characters, so that every rule is reached.
const tables = JSON.parse(readFileSync(0, 'utf8'));

let state = 15;
function below(n) {
  state = (state * 48271) % 2147483647;
  return state % n;
}
const pick = (items) => items[below(items.length)];
const times = (n, make) => Array.from({ length: n }, make).flat();
const keys = (table) => Object.keys(table).map(Number);
function from(ranges) {
  const [low, high] = pick(ranges);
  return low + below(high - low + 1);
}

const [mapped, confusable, composed, ranked] = [
  tables.mapped,
  tables.confusable,
  tables.decomposition,
  tables.rank,
].map(keys);
const has = (group, cp) => group.members.some(([low, high]) => low <= cp && cp <= high);
const twinsOf = new Map(tables.groups.map((group) => [group, confusable.filter((cp) => has(group, cp))]));
const ascii = () => pick([..."abcxyzABZ0189--__$'#*. "]).codePointAt(0);
const emoji = () => pick(tables.emoji).filter((cp) => cp !== 0xfe0f || below(2));
const oddities = [
  ascii,
  emoji,
  () => pick(mapped),
  () => pick(confusable),
  () => nfd([pick(composed)]),
  () => pick(ranked),
  () => from(tables.ignored),
  () => from(tables.fenced),
  () => from(tables.nonSpacing),
  () => from(tables.valid),
  () => pick([0xfe0f, 0x200d, 0x20e3, 0x1f3fb]),
  () => below(0xd800),
  () => 0xe000 + below(0x20000),
  () => emoji().slice(0, -1),
];

function label() {
  const group = tables.groups[below(2) ? below(20) : below(tables.groups.length)];
  const letter = () => from(group.members);
  const marks = group.members.filter(([low]) => tables.rank[low]);
  const parts = Array.from(
    { length: 1 + below(6) },
    pick([
      letter,
      letter,
      ascii,
      emoji,
      () => nfd([letter()]),
      () => pick(twinsOf.get(group)) ?? letter(),
      () => [letter(), ...times(marks.length ? below(6) : 0, () => from(marks))],
      () => pick([0x1100 + below(19), 0x1161 + below(21), 0x11a7 + below(28), 0xac00 + below(11172)]),
    ]),
  );
  for (let n = pick([0, 0, 1, 1, 2]); n > 0; n--) parts.splice(below(parts.length + 1), 0, pick(oddities)());
  return String.fromCodePoint(...parts.flat());
}

const names = [
  ...tables.emoji.map((cps) => String.fromCodePoint(...cps)),
  ...mapped.map((cp) => String.fromCodePoint(cp)),
];
while (names.length < 100_000) names.push(label() + pick(['', '.eth', '.ETH']));

Error.stackTraceLimit = 0;
function normal(name) {
  try {
    return ens_normalize(name);
  } catch {
    return null;
  }
}
console.log(JSON.stringify(names.map((name) => [name, normal(name)])));
