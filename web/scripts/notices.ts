import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PERMISSIVE = /^\(?((MIT|ISC|0BSD|Apache-2\.0|BSD-[23]-Clause)( AND | OR )?)+\)?$/;

/** Returns the licence notices of the packages that the bundled files come from. It refuses a licence that is not permissive. */
export function notices(root: string, bundledFiles: string[]): string {
  const folders = new Set(bundledFiles.flatMap((path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const packagesByText = new Map<string, Set<string>>();
  for (const folder of [...folders].sort()) {
    const read = (file: string): string => readFileSync(join(root, folder, file), 'utf8');
    const { name, version, license } = JSON.parse(read('package.json')) as Record<string, string>;
    if (!PERMISSIVE.test(license ?? '')) throw new Error(`${name} ${version} has the licence "${license}"`);
    const files = readdirSync(join(root, folder)).filter((file) => /^(licen[cs]e|notice|copyrightnotice)/i.test(file));
    const text =
      files.sort().map(read).join('\n').replaceAll('\r\n', '\n').trim() || 'The package has no licence file.';
    packagesByText.set(text, (packagesByText.get(text) ?? new Set<string>()).add(`${name} ${version} (${license})`));
  }
  const sections = [...packagesByText].map(([text, packages]) => `${[...packages].join('\n')}\n\n${text}\n`);
  return ['Software that the chaintool web app includes\n', ...sections].join(`\n${'-'.repeat(80)}\n`);
}
