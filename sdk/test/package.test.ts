import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readdirSync, symlinkSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import { alice, deployDemo, root, serve, startAnvil, stopAll, tempFolder } from './harness.ts';

after(stopAll);
const sdk = join(root, 'sdk');
const run = async (cwd: string, command: string, ...args: string[]): Promise<string> =>
  (await promisify(execFile)(command, args, { cwd }).catch((error) => assert.fail(`${error.message}${error.stdout}`)))
    .stdout;

test('the tarball works in an empty project', async () => {
  const anvil = await startAnvil();
  const [{ token }, url] = await Promise.all([deployDemo(anvil), serve(anvil)]);
  const project = tempFolder();
  // Nothing may come from a registry, or from what this machine has cached of one.
  const alone = ['--offline', '--cache', tempFolder(), '--no-update-notifier', '--no-audit', '--no-fund'];
  const tarball = (await run(sdk, 'npm', 'pack', ...alone, '--silent', '--pack-destination', project)).trim();
  writeFileSync(join(project, 'package.json'), '{"type":"module"}');
  await run(project, 'npm', 'install', ...alone, `./${tarball}`);
  assert.deepEqual(readdirSync(join(project, 'node_modules')).sort(), ['.package-lock.json', '@chaintool']);

  writeFileSync(
    join(project, 'main.ts'),
    `import { createClient } from '@chaintool/sdk';
    const chaintool = createClient({ url: '${url}' });
    const { values } = await chaintool.readContract({ chain: 31337n, address: '${token}', fn: 'balanceOf', args: ['${alice}'] });
    console.log(values[0].value);
    // @ts-expect-error: the field is misspelt
    () => chaintool.resolveAbi({ adress: '' });
    // @ts-expect-error: no such output
    async () => (await chaintool.call('encode_call', { address: '', fn: '' })).data;`,
  );
  const tsc = join(sdk, 'node_modules/typescript/bin/tsc');
  await run(
    project,
    process.execPath,
    tsc,
    '--strict',
    '--skipDefaultLibCheck',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    'main.ts',
  );
  assert.equal(await run(project, process.execPath, 'main.js'), '1000000000000\n');

  for (const peer of ['@langchain', 'ai', 'zod'])
    symlinkSync(join(sdk, 'node_modules', peer), join(project, 'node_modules', peer));
  const adapters = `for (const name of ['langchain', 'ai', 'agentkit']) console.log(...Object.keys(await import('@chaintool/sdk/' + name)))`;
  assert.equal(
    await run(project, process.execPath, '--input-type=module', '--eval', adapters),
    'getLangChainTools\ngetVercelAITools\nchaintoolActionProvider\n',
  );

  // An AgentKit project has zod 3, unless it asks for 4 itself.
  const agentkit = `import { createClient } from '@chaintool/sdk';
    import { chaintoolActionProvider } from '@chaintool/sdk/agentkit';
    const provider = await chaintoolActionProvider(createClient({ url: '${url}' }), { actions: ['read_contract'] });
    const [{ schema, invoke }] = provider.getActions({ getAddress: () => '${alice}', getNetwork: () => ({ chainId: '31337' }) });
    const { values } = JSON.parse(await invoke(schema.parse({ address: '${token}', fn: 'totalSupply' })));
    console.log(schema._def.typeName, values[0].value);`;
  for (const zod of ['zod3', 'zod']) {
    unlinkSync(join(project, 'node_modules/zod'));
    symlinkSync(join(sdk, 'node_modules', zod), join(project, 'node_modules/zod'));
    assert.equal(
      await run(project, process.execPath, '--input-type=module', '--eval', agentkit),
      'ZodObject 1000000000000\n',
    );
  }
});
