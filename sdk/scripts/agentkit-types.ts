// Unpacks AgentKit's type declarations, and nothing else of it. Installing the package would bring
// some thirty SDKs with it, and running it posts analytics.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { extract } from 'tar';

const PACKAGE = '@coinbase/agentkit@0.10.4';
const INTEGRITY = 'sha512-1ZnjY6ohuBXqseZDUhrkFnlU+UjNBr9TeZjpa4wjR8pGQq2RhhVKXQSe5UOFpitgtK3z8ytsQXTHwKRohkExKw==';

const cwd = join(import.meta.dirname, '../node_modules/.cache/agentkit');
if (!existsSync(join(cwd, 'package/dist/index.d.ts'))) {
  mkdirSync(cwd, { recursive: true });
  const packed = execFileSync('npm', ['pack', PACKAGE, '--json', '--prefer-offline'], { cwd, encoding: 'utf8' });
  const [{ filename, integrity }] = JSON.parse(packed) as [{ filename: string; integrity: string }];
  if (integrity !== INTEGRITY) throw new Error(`${PACKAGE} has integrity ${integrity}, not the pinned one`);
  await extract({ cwd, file: join(cwd, filename), filter: (path) => /(\.d\.ts|\/package\.json)$/.test(path) });
  rmSync(join(cwd, filename));
}
