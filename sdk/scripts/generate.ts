// Writes src/api.gen.ts from the binary's OpenAPI document. With --check it only compares, and fails on drift.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describeActions } from '../src/openapi.ts';

const root = join(import.meta.dirname, '../..');
const binary = join(root, 'bin/chaintool');
const target = join(root, 'sdk/src/api.gen.ts');
// It needs the compiler API of TypeScript 5, so both are in tools/, apart from this package's compiler.
const { default: openapiTS, astToString } = createRequire(join(root, 'tools/package.json'))('openapi-typescript');

const document = JSON.parse(execFileSync(binary, ['openapi'], { encoding: 'utf8', maxBuffer: 1 << 26 }));
const actions = describeActions(document).sort((a, b) => (a.name < b.name ? -1 : 1));
const schemas = { ...document, paths: {}, components: { schemas: document.components.schemas } };
const types = astToString(await openapiTS(schemas, { defaultNonNullable: false }));

const pascal = (name: string): string => name.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
const entries = actions.map(
  ({ name, title }) => `    /** ${title.replaceAll('*/', '* /')} */
    ${name}: { input: Schemas["${pascal(name)}Input"]; output: Schemas["${pascal(name)}Output"] };`,
);
const source = `// Generated from "chaintool openapi" by "npm run generate". Do not edit.

/** The types of inputs and outputs, by their names in the OpenAPI document. */
export type Schemas = components["schemas"];

export type ServerErrorCode = Schemas["Error"]["code"];

export interface Actions {
${entries.join('\n')}
}

export const actionNames: readonly (keyof Actions)[] = ${JSON.stringify(
  actions.map(({ name }) => name),
  null,
  4,
)};

${types}`;

if (!process.argv.includes('--check')) {
  writeFileSync(target, source);
} else if (readFileSync(target, 'utf8') !== source) {
  console.error(
    'sdk/src/api.gen.ts differs from the OpenAPI document. Run "npm run generate" in sdk/ and commit the result.',
  );
  process.exitCode = 1;
}
