// Writes ../ensip15/tables.json from the data in ENSIP-15's reference library.
import { readFileSync, writeFileSync } from 'node:fs';

// The library does not export its tables, so a copy is loaded with one more export.
const source = readFileSync(new URL('node_modules/@adraffy/ens-normalize/dist/index.mjs', import.meta.url), 'utf8');
const opened = `${source}
init(); nfd([0xc0]);
export const data = { MAPPED, IGNORED, VALID, CM, NSM, FENCED, GROUPS, WHOLE_MAP, EMOJI_LIST, SHIFTED_RANK, DECOMP, EXCLUSIONS };`;
const { data } = await import(`data:text/javascript;base64,${Buffer.from(opened).toString('base64')}`);

function ranges(codePoints) {
  const out = [];
  for (const cp of [...new Set(codePoints)].sort((a, b) => a - b)) {
    if (out.at(-1)?.[1] === cp - 1) out.at(-1)[1] = cp;
    else out.push([cp, cp]);
  }
  return out;
}
const table = (entries, convert) => Object.fromEntries([...entries].map(([cp, value]) => [cp, convert(value, cp)]));

const tables = {
  version: 1,
  valid: ranges(data.VALID),
  ignored: ranges(data.IGNORED),
  combining: ranges(data.CM),
  nonSpacing: ranges(data.NSM),
  fenced: ranges(data.FENCED.keys()),
  mapped: table(data.MAPPED, (cps) => cps),
  emoji: data.EMOJI_LIST,
  groups: data.GROUPS.map((group) => ({
    name: group.N,
    members: ranges([...group.P, ...group.Q]),
    limitsMarks: group.M,
  })),
  confusable: table(
    [...data.WHOLE_MAP].filter(([, whole]) => whole.M),
    (whole, cp) => [...whole.M.get(cp)].map((group) => data.GROUPS.indexOf(group)),
  ),
  rank: table(data.SHIFTED_RANK, (shifted) => shifted >> 24),
  decomposition: table(data.DECOMP, (reversed) => reversed.toReversed()),
  excluded: ranges(data.EXCLUSIONS),
};
const lines = Object.entries(tables).map(([key, value]) => `"${key}":${JSON.stringify(value)}`);
writeFileSync(new URL('../ensip15/tables.json', import.meta.url), `{${lines.join(',\n')}}\n`);
