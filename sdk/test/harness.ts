// A real anvil with the demo contracts, and the real binary in front of it. The web app's tests use it too.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type Abi,
  type Address,
  createTestClient,
  encodeFunctionData,
  getAddress,
  type Hex,
  http,
  publicActions,
  type TransactionReceipt,
  TransactionReceiptNotFoundError,
  walletActions,
} from 'viem';
import { foundry } from 'viem/chains';

export const root = join(import.meta.dirname, '../..');
export const binary = join(root, 'bin/chaintool');
/** Loads a package from tools/. */
export const requireTool = createRequire(join(root, 'tools/package.json'));

/** anvil's first accounts. Alice holds the demo token. */
export const alice: Address = '0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266';
export const bob: Address = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8';
/** Alice's key, which anvil prints for everyone. */
export const aliceKey: Hex = '0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80';

const children: ChildProcess[] = [];
const folders: string[] = [];

/** Stops every program and removes every folder that the harness made. */
export async function stopAll(): Promise<void> {
  const running = children.splice(0).filter((child) => child.exitCode === null && child.signalCode === null);
  await Promise.all(running.map((child) => child.kill('SIGKILL') && once(child, 'exit')));
  for (const folder of folders.splice(0)) rmSync(folder, { recursive: true, force: true });
}
process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
});

export function tempFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'chaintool-'));
  folders.push(folder);
  return folder;
}

/** An environment with a fresh home, and none of the developer's own keys or nodes. */
export const cleanEnv = (): Record<string, string> => ({ PATH: process.env.PATH ?? '', CHAINTOOL_HOME: tempFolder() });

/** Starts a program, and returns what `ready` captures from the first line that it matches. */
export async function start(
  command: string,
  args: string[],
  env: Record<string, string>,
  ready: RegExp,
): Promise<string> {
  const child = spawn(command, args, { env });
  children.push(child);
  let output = '';
  return new Promise((resolve, reject) => {
    const read = (line: string): void => {
      output = `${output}\n${line}`.slice(-2000);
      const found = ready.exec(line)?.[1];
      if (found) resolve(found);
    };
    for (const stream of [child.stdout, child.stderr]) createInterface(stream).on('line', read);
    child.on('error', reject).on('close', () => reject(new Error(`${command} ended:${output}`)));
  });
}

/** Generous, since only a failing test ever waits this long. */
export const PATIENCE_MS = 120_000;

/** Asks until there is an answer. */
export async function eventually<T>(what: string, ask: () => Promise<T | undefined>): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(20)) {
    const answer = await ask();
    if (answer !== undefined) return answer;
  }
  throw new Error(`gave up waiting for ${what}`);
}

/** viem's default would give up on a busy node, and send a transaction again. */
export const transport = (url: string) => http(url, { timeout: PATIENCE_MS, retryCount: 0 });

const connect = (url: string) =>
  createTestClient({ mode: 'anvil', chain: foundry, account: alice, transport: transport(url) })
    .extend(publicActions)
    .extend(walletActions);

export interface Artifact {
  abi: Abi;
  bytecode: Hex;
}

export interface Anvil {
  url: string;
  client: ReturnType<typeof connect>;
  /** Waits for a receipt. viem's own wait looks again only at a new block, and here none may follow. */
  mined(hash: Hex): Promise<TransactionReceipt>;
  deploy(artifact: Artifact, args?: unknown[]): Promise<Address>;
  /** Sends from Alice, and waits. */
  send(to: Address, abi: Abi, functionName: string, args: unknown[]): Promise<Hex>;
}

export async function startAnvil(): Promise<Anvil> {
  // The package's own launcher would leave the node running when it is killed.
  const platform = `${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`;
  const anvil = join(root, 'tools/node_modules/@foundry-rs', `anvil-${platform}`, 'bin/anvil');
  const url = `http://${await start(anvil, ['--port', '0', '--hardfork', 'osaka'], cleanEnv(), /Listening on (\S+)/)}`;
  const client = connect(url);
  const mined = (hash: Hex): Promise<TransactionReceipt> =>
    eventually(hash, () =>
      client.getTransactionReceipt({ hash }).catch((error: unknown) => {
        if (!(error instanceof TransactionReceiptNotFoundError)) throw error;
        return undefined;
      }),
    );
  return {
    url,
    client,
    mined,
    async deploy({ abi, bytecode }, args = []) {
      const hash = await client.deployContract({ abi, bytecode, args });
      return getAddress((await mined(hash)).contractAddress ?? '');
    },
    async send(address, abi, functionName, args) {
      const hash = await client.writeContract({ address, abi, functionName, args });
      await mined(hash);
      return hash;
    },
  };
}

/** Reads a compiled contract from contracts/. */
export const artifact = (name: string): Artifact =>
  JSON.parse(readFileSync(join(root, `contracts/artifacts/${name}.json`), 'utf8'));

export interface Demo {
  /** DUSD, with 6 decimals, behind a proxy. */
  token: Address;
  /** Takes deposits of the token. */
  bank: Address;
  adder: Address;
}

export async function deployDemo(anvil: Anvil): Promise<Demo> {
  const { abi } = artifact('DemoToken');
  const setup = encodeFunctionData({ abi, functionName: 'initialize', args: [alice, 10n ** 12n] });
  const token = await anvil.deploy(artifact('DemoProxy'), [await anvil.deploy(artifact('DemoToken')), setup]);
  return {
    token,
    bank: await anvil.deploy(artifact('PiggyBank'), [token]),
    adder: await anvil.deploy(artifact('Adder')),
  };
}

/** Starts `chaintool serve` on a free port, and returns its URL. */
export function serve(anvil: Anvil, flags: string[] = [], env: Record<string, string> = {}): Promise<string> {
  if (!existsSync(binary)) throw new Error('bin/chaintool is missing: run "make build"');
  const args = ['serve', '--offline', '--rpc', anvil.url, '--listen', '127.0.0.1:0', ...flags];
  return start(binary, args, { ...cleanEnv(), ...env }, /serving at (http\S+)/);
}
