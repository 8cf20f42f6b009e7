// Photographs every page, light and dark, wide and on a phone, into the folder given, for review by eye.
// With no folder it only renews docs/signing.png.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Page } from 'playwright-core';
import { type Address, erc20Abi, maxUint256, parseEther, stringToHex } from 'viem';
import { createClient } from '../../sdk/src/index.ts';
import { alice, artifact, bob, root, serve, startAnvil, stopAll, tempFolder } from '../../sdk/test/harness.ts';
import { button, launch, PHONE, see, type VisitOptions, visit } from '../test/browser.ts';
import { TestWallet } from '../test/wallet.ts';

type Addresses = Record<'USD6' | 'WETH' | 'v2Router', Address>;

const folder = process.argv[2];
const anvil = await startAnvil();
const { stdout: manifest } = await promisify(execFile)(process.execPath, [
  join(root, 'tools/defi-chain.mjs'),
  anvil.url,
]);
const { addresses, transactions } = JSON.parse(manifest) as {
  addresses: Addresses;
  transactions: Record<string, string>[];
};
const { USD6, WETH, v2Router } = addresses;
const txPath = (name: string): string => `tx/local/${transactions.find((tx) => tx.name === name)?.hash}`;

const Registry = artifact('AgentToolRegistry');
const registry = await anvil.deploy(Registry);
const tokenFunctions = [
  'function balanceOf(address who) view returns (uint256)',
  'function transfer(address to, uint256 amount)',
  'function rebase()',
];
for (const [name, desc, category, target] of [
  ['Test dollar', 'A dollar token with six decimals. Read balances and make transfers.', 'erc20', USD6],
  ['Wrapped ether', 'Ether as an ERC-20 token.', 'erc20', WETH],
  ['Swap router', 'Swaps tokens along a path of constant-product pools.', 'defi', v2Router],
] as const) {
  await anvil.send(registry, Registry.abi, 'register', [
    name,
    desc,
    tokenFunctions,
    [stringToHex(category, { size: 32 })],
    target,
    alice,
  ]);
}

const wallet = new TestWallet(anvil);
await anvil.client.setBalance({ address: wallet.address, value: parseEther('2') });
await anvil.send(USD6, erc20Abi, 'transfer', [wallet.address, 1000_000_000n]);
const tokenList = join(tempFolder(), 'tokens.json');
const tokens = [
  { chainId: 31337, address: USD6, symbol: 'USD6', name: 'Test USD6', decimals: 6 },
  { chainId: 31337, address: WETH, symbol: 'WETH', name: 'Wrapped Ether', decimals: 18 },
];
writeFileSync(tokenList, JSON.stringify({ name: 'Test tokens', tokens }));
const url = await serve(anvil, ['--registry', registry, '--token-list', tokenList]);
const chaintool = createClient({ url });
const swap = await chaintool.prepareTx({
  from: wallet.address,
  before: [{ to: USD6, fn: 'approve', args: [v2Router, '250 USD6'] }],
  address: v2Router,
  fn: 'swapExactTokensForTokens',
  args: [250_000_000n, parseEther('0.05'), [USD6, WETH], wallet.address, 2n ** 40n],
  expect: {
    spendAtMost: [{ asset: USD6, amount: '250 USD6' }],
    receiveAtLeast: [{ asset: WETH, amount: '0.05 WETH' }],
  },
});
const risky = await chaintool.prepareTx({
  from: wallet.address,
  address: USD6,
  fn: 'approve',
  args: [bob, maxUint256],
});

const browser = await launch();
const settled = (page: Page): Promise<unknown> =>
  page.waitForFunction(() => document.querySelector('h1') && !document.querySelector('.busy'));
const connect = async (page: Page): Promise<void> => {
  await button(page, /^Connect/).click();
  await see(page, 'Connected to');
};
const shoot = (
  path: string,
  target: string,
  options: VisitOptions,
  act?: (page: Page) => Promise<unknown>,
): Promise<void> =>
  visit(browser, new URL(target, url).href, { ...options, wallets: [wallet] }, async (page) => {
    await settled(page);
    await act?.(page);
    await page.mouse.move(0, 0);
    await page.screenshot({ path, fullPage: true });
  });

const pages: Record<string, [target: string | undefined, act?: (page: Page) => Promise<unknown>]> = {
  home: ['/'],
  sign: [swap.handoff?.url, connect],
  risky: [risky.handoff?.url, connect],
  outcome: [
    undefined,
    async (page) => {
      const payment = await chaintool.prepareTx({
        from: wallet.address,
        address: USD6,
        fn: 'transfer',
        args: [bob, '25 USD6'],
      });
      await page.goto(payment.handoff?.url ?? '');
      await connect(page);
      await button(page, /^Sign/).click();
      await see(page, 'Mined, as reviewed');
    },
  ],
  broken: ['/sign#v1.broken'],
  contract: [`/contract/local/${USD6}?fn=balanceOf&args=["${bob}"]`, (page) => page.getByRole('searchbox').clear()],
  write: [
    `/contract/local/${v2Router}?fn=swapExactTokensForTokens&args=[5000000,0,["${USD6}","${WETH}"],"${wallet.address}",9999999999]`,
    async (page) => {
      await page.getByLabel('Your account').fill(wallet.address);
      await button(page, 'Simulate').click();
      await button(page, 'Add the approval').waitFor();
    },
  ],
  transaction: [txPath('v2-swap')],
  reverted: [txPath('reverted')],
  registry: ['/registry'],
  tool: ['/registry?tool=0', (page) => page.locator('summary').first().click()],
  register: [
    '/registry?view=register',
    async (page) => {
      await page.getByRole('textbox').fill(WETH);
      await page.keyboard.press('Enter');
      await see(page, 'Edit the entry');
    },
  ],
};

try {
  if (!folder) {
    const options = { viewport: { width: 820, height: 600 }, deviceScaleFactor: 1.5 };
    await shoot(join(root, 'docs/signing.png'), swap.handoff?.url ?? '', options, connect);
  }
  for (const [name, [target = '', act]] of folder ? Object.entries(pages) : []) {
    await shoot(join(folder ?? '', `${name}-wide.png`), target, { viewport: { width: 1200, height: 700 } }, act);
    await shoot(join(folder ?? '', `${name}-phone.png`), target, { ...PHONE, colorScheme: 'dark' }, act);
  }
} finally {
  await Promise.all([browser.close(), stopAll()]);
}
