import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Address, erc20Abi, parseEther } from 'viem';
import {
  type Anvil,
  type Artifact,
  type Demo,
  deployDemo,
  requireTool,
  root,
  startAnvil,
} from '../../sdk/test/harness.ts';
import { TestWallet } from './wallet.ts';

type Fixtures = Record<'MarkupToken' | 'Shop' | 'Executor', Artifact>;

/** Compiles Fixtures.sol, once for each version of it: solc takes seconds to load. */
export function fixtures(): Fixtures {
  const content = readFileSync(new URL('Fixtures.sol', import.meta.url), 'utf8');
  const folder = join(root, 'web/node_modules/.cache');
  const cached = join(folder, `fixtures-${createHash('sha256').update(content).digest('hex')}.json`);
  if (!existsSync(cached)) {
    const settings = { evmVersion: 'cancun', outputSelection: { '*': { '*': ['abi', 'evm.bytecode.object'] } } };
    mkdirSync(folder, { recursive: true });
    const partial = `${cached}.${process.pid}`;
    writeFileSync(
      partial,
      requireTool('solc').compile(JSON.stringify({ language: 'Solidity', sources: { main: { content } }, settings })),
    );
    renameSync(partial, cached);
  }
  const { contracts, errors } = JSON.parse(readFileSync(cached, 'utf8'));
  if (!contracts) throw new Error(JSON.stringify(errors));
  const artifact = (name: string): Artifact => ({
    abi: contracts.main[name].abi,
    bytecode: `0x${contracts.main[name].evm.bytecode.object}`,
  });
  return { MarkupToken: artifact('MarkupToken'), Shop: artifact('Shop'), Executor: artifact('Executor') };
}

export interface World extends Demo {
  anvil: Anvil;
  /** Makes a wallet that holds 10 ETH and 1,000 DUSD, so that no test depends on another. */
  newWallet(): Promise<TestWallet>;
  balanceOf(holder: Address): Promise<bigint>;
}

export async function startWorld(): Promise<World> {
  const anvil = await startAnvil();
  const demo = await deployDemo(anvil);
  return {
    ...demo,
    anvil,
    async newWallet() {
      const wallet = new TestWallet(anvil);
      await anvil.client.setBalance({ address: wallet.address, value: parseEther('10') });
      await anvil.send(demo.token, erc20Abi, 'transfer', [wallet.address, 1000_000_000n]);
      return wallet;
    },
    balanceOf: (holder) =>
      anvil.client.readContract({ address: demo.token, abi: erc20Abi, functionName: 'balanceOf', args: [holder] }),
  };
}
