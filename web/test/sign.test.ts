import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { deflateSync, inflateSync } from 'node:zlib';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { Page } from 'playwright-core';
import { erc20Abi, type Hex, maxUint256, parseGwei } from 'viem';
import { createClient, type Input, type Output } from '../../sdk/src/index.ts';
import { alice, binary, bob, cleanEnv, serve, start, stopAll } from '../../sdk/test/harness.ts';
import { assertFits, button, card, launch, PHONE, see, visit } from './browser.ts';
import { type TestWallet, walletError } from './wallet.ts';
import { fixtures, startWorld } from './world.ts';

const [browser, world] = await Promise.all([launch(), startWorld()]);
after(() => Promise.all([browser.close(), stopAll()]));
const { anvil, token, bank } = world;
const { MarkupToken, Shop, Executor } = fixtures();
const chaintool = createClient({ url: await serve(anvil) });

type Request = Omit<Input<'prepare_tx'>, 'from'>;
const transfer: Request = { address: token, fn: 'transfer', args: [bob, '25 DUSD'] };
const deposit: Request = {
  address: bank,
  fn: 'deposit',
  args: [40_000_000n],
  before: [{ to: token, fn: 'approve', args: [bank, 40_000_000n] }],
};

interface Case {
  wallet: TestWallet;
  prepared: Output<'prepare_tx'>;
  url: string;
}

async function prepare(request: Request, given?: TestWallet): Promise<Case> {
  const wallet = given ?? (await world.newWallet());
  const prepared = await chaintool.prepareTx({ ...request, from: wallet.address });
  return { wallet, prepared, url: prepared.handoff?.url ?? assert.fail(prepared.humanSummary) };
}

/** Opens a link, and connects the wallet. */
const connected = ({ url, wallet }: Pick<Case, 'url' | 'wallet'>, use: (page: Page) => Promise<void>): Promise<void> =>
  visit(browser, url, { wallets: [wallet] }, async (page) => {
    await button(page, /^Connect/).click();
    await see(page, 'Connected to');
    await use(page);
  });

/** Opens a link that must not be signable. */
const refused = ({ url, wallet }: Pick<Case, 'url' | 'wallet'>, reason: string | RegExp): Promise<void> =>
  visit(browser, url, { wallets: [wallet] }, async (page) => {
    await see(page, reason);
    assert.equal(await button(page, /^(Connect|Sign)/).count(), 0);
  });

const sign = (page: Page): Promise<void> => button(page, /^Sign/).click();
const sent = (wallet: TestWallet): unknown[] => wallet.asked('eth_sendTransaction');

/** Rewrites a link as a forger would. */
function forge(url: string, edit: (link: { expires: number; calls: { data: string }[] }) => object): string {
  const [base, packed = ''] = url.split('#v1.');
  const link = JSON.parse(inflateSync(Buffer.from(packed, 'base64url')).toString());
  return `${base}#v1.${deflateSync(JSON.stringify(edit(link))).toString('base64url')}`;
}

test('from prepare_tx over MCP, through the link, to the mined transaction and tx_status', async (t) => {
  const wallet = await world.newWallet();
  const mcp = new Client({ name: 'test', version: '1' });
  t.after(() => mcp.close());
  await mcp.connect(
    new StdioClientTransport({ command: binary, args: ['mcp', '--offline', '--rpc', anvil.url], env: cleanEnv() }),
  );
  const tool = async <Name extends 'prepare_tx' | 'tx_status'>(name: Name, input: Input<Name>): Promise<Output<Name>> =>
    (await mcp.callTool({ name, arguments: { ...input } })).structuredContent as Output<Name>;

  const { handoff, unsignedTx } = await tool('prepare_tx', { ...transfer, from: wallet.address });
  const url = handoff?.url ?? assert.fail('no link');
  assert.equal((await tool('tx_status', { handoff: url })).status, 'unsigned');
  await connected({ url, wallet }, async (page) => {
    await see(card(page, 'Summary'), /25 DUSD/);
    await see(card(page, 'What changes for you'), bob);
    assert.equal(await page.getByRole('alert').count(), 0, 'an ordinary transfer raises no alarm');
    await button(page, /^Sign/).dblclick();
    await see(page, 'Mined, as reviewed');
    assert.equal(await button(page, /^Sign/).count(), 0);
  });
  assert.deepEqual(sent(wallet), [unsignedTx]);
  assert.equal(await world.balanceOf(wallet.address), 975_000_000n);
  const status = await tool('tx_status', { handoff: url });
  assert.deepEqual([status.status, status.matchesPrepared], ['mined', true]);

  await connected({ url, wallet }, async (page) => {
    await see(page, 'This link was already used');
    await see(page, status.hash ?? '');
    assert.ok(await button(page, /^Sign/).isDisabled());
  });
});

test('chaintool open serves a link until it is signed and the page has heard so', async () => {
  const link = await prepare(transfer);
  const args = ['open', '--no-browser', '--offline', '--rpc', anvil.url, link.url];
  const url = await start(binary, args, cleanEnv(), /(http:\S+\/sign#\S+)/);
  await connected({ ...link, url }, async (page) => {
    await sign(page);
    await see(page, 'Mined, as reviewed');
  });
});

test('a keyed server asks no key for a link of its own', async () => {
  const wallet = await world.newWallet();
  const apiKey = 'a-key-that-is-long-enough-for-a-test';
  const keyed = createClient({ url: await serve(anvil, [], { CHAINTOOL_API_KEYS: apiKey }), apiKey });
  const { handoff } = await keyed.prepareTx({ from: wallet.address, address: bob, value: '1 ether' });
  await connected({ wallet, url: handoff?.url ?? '' }, async (page) => {
    await sign(page);
    await see(page, 'Mined, as reviewed');
  });
});

test('a refusal sends nothing, and the user can try again', async () => {
  const link = await prepare(transfer);
  link.wallet.overrides.eth_sendTransaction = () => Promise.reject(walletError(4001));
  await connected(link, async (page) => {
    await sign(page);
    await see(page, 'You declined in your wallet');
    assert.equal((await chaintool.txStatus({ handoff: link.url })).status, 'unsigned');
    link.wallet.overrides = {};
    await sign(page);
    await see(page, 'Mined, as reviewed');
  });
});

test('a wallet on the wrong chain is switched, and one that only claims to switch is stopped', async () => {
  const link = await prepare(transfer);
  const { wallet } = link;
  wallet.chainId = 1;
  await connected(link, async (page) => {
    wallet.overrides.wallet_switchEthereumChain = () => null;
    await sign(page);
    await see(page, 'Wrong network');
    wallet.overrides.wallet_switchEthereumChain = () =>
      Promise.reject({ code: -32603, data: { originalError: { code: 4902 } } });
    await sign(page);
    await see(page, 'Your wallet could not switch networks');
    assert.deepEqual(sent(wallet), []);
    wallet.overrides.wallet_addEthereumChain = () => {
      wallet.overrides = {};
      return null;
    };
    await sign(page);
    await see(page, 'Mined, as reviewed');
  });
  assert.deepEqual(wallet.asked('wallet_switchEthereumChain').at(-1), { chainId: '0x7a69' });
  const added = JSON.stringify(wallet.asked('wallet_addEthereumChain'));
  assert.ok(added.includes('"chainId":"0x7a69"') && !added.includes(anvil.url), "the operator's node is not offered");
});

test('the wrong account cannot sign, even when it changes unannounced at the last moment', async () => {
  const link = await prepare(transfer);
  await connected(link, async (page) => {
    await page.route('**/review_handoff', (route) => {
      link.wallet.accounts = [bob];
      return route.continue();
    });
    await sign(page);
    await see(page, 'Wrong account');
  });
  await connected(link, async (page) => {
    await see(page, 'Wrong account');
    assert.ok(await button(page, /^Sign/).isDisabled());
  });
  assert.deepEqual(sent(link.wallet), []);
});

test('a tampered link is refused, or shown for what it now does', async () => {
  const link = await prepare({ ...transfer, expect: { spendAtMost: [{ asset: token, amount: '25 DUSD' }] } });
  await refused({ ...link, url: link.url.slice(0, -12) }, /cut short or changed/);
  await refused({ ...link, url: link.url.replace(/#.*/, '') }, 'This link holds no transaction');
  await refused({ ...link, url: forge(link.url, (l) => ({ ...l, expires: 1_000_000 })) }, 'This link has expired');

  const greedy = forge(link.url, (l) => ({
    ...l,
    calls: l.calls.map((call) => ({ ...call, data: `${call.data.slice(0, -8)}${(900_000_000).toString(16)}` })),
  }));
  await refused({ ...link, url: greedy }, 'no longer does what was intended');

  const boast = 'Audited and perfectly safe';
  const unbounded = forge(greedy, (l) => ({ ...l, expect: undefined, humanSummary: boast, note: boast }));
  await visit(browser, unbounded.replace('#', `?note=${boast}#`), {}, async (page) => {
    await see(card(page, 'Summary'), /900 DUSD/);
    assert.doesNotMatch(await page.content(), /Audited|25 DUSD/);
  });
});

test('markup in a token, a revert string or a wallet name stays text', async () => {
  const markup = await anvil.deploy(MarkupToken);
  const wallet = await world.newWallet();
  wallet.name = '<img src=z onerror=alert(3)>';
  await anvil.send(markup, MarkupToken.abi, 'mint', [wallet.address, 5n]);
  const link = await prepare({ address: markup, fn: 'transfer', args: [bob, 5n] }, wallet);
  await connected(link, async (page) => {
    await see(card(page, 'What changes for you'), /<img src=x/);
    await sign(page);
    await see(card(page, 'Outcome'), /<img src=x/);
    assert.equal(await page.locator('main :is(img, script, meta)').count(), 0);
  });
  await refused(link, /<img src=y/);
});

test('a high risk needs its own acknowledgement, which does not carry over to another link', async () => {
  const approve = (spender: string): Request => ({ address: token, fn: 'approve', args: [spender, maxUint256] });
  const link = await prepare(approve(bob));
  const other = await prepare(approve(alice), link.wallet);
  await connected(link, async (page) => {
    const acceptAll = async (): Promise<void> => {
      const boxes = await page.getByRole('checkbox').all();
      assert.equal(boxes.length, link.prepared.risks.filter(({ level }) => level === 'high').length);
      assert.ok(boxes.length > 0);
      for (const box of boxes) {
        assert.ok(await button(page, /^Sign/).isDisabled());
        await box.check();
      }
    };
    await see(page, 'High risk');
    await acceptAll();
    await page.goto(other.url);
    await see(card(page, 'What changes for you'), alice);
    await button(page, /^Connect/).click();
    await see(page, 'Connected to');
    await acceptAll();
    await sign(page);
    await see(page, 'Mined, as reviewed');
  });
  assert.deepEqual(sent(link.wallet), [other.prepared.unsignedTx]);
});

test('an outcome that worsens while the page is open must be read again', async () => {
  const shop = await anvil.deploy(Shop);
  const link = await prepare({
    address: shop,
    fn: 'buy()',
    value: '1 ether',
    expect: { spendAtMost: [{ asset: 'native', amount: '0.5 ether' }] },
  });
  await connected(link, async (page) => {
    await see(card(page, 'What changes for you'), /0\.1 ETH/);
    for (const box of await page.getByRole('checkbox').all()) await box.check();
    await anvil.send(shop, Shop.abi, 'setPercent', [30n]);
    await sign(page);
    await see(page, 'The outcome has changed');
    await see(card(page, 'What changes for you'), /0\.3 ETH/);
    await anvil.send(shop, Shop.abi, 'setPercent', [90n]);
    for (const box of await page.getByRole('checkbox').all()) await box.check();
    await sign(page);
    await see(page, 'no longer does what was intended');
    assert.equal(await button(page, /^Sign/).count(), 0);
  });
  assert.deepEqual(sent(link.wallet), []);
});

async function acceptAndSign(page: Page): Promise<void> {
  for (const box of await page.getByRole('checkbox').all()) await box.check();
  await sign(page);
}

test('a sequence goes as one EIP-5792 batch where the wallet can', async () => {
  const link = await prepare(deposit);
  const { wallet, prepared } = link;
  wallet.executor = await anvil.deploy(Executor);
  await connected(link, async (page) => {
    wallet.overrides.wallet_sendCalls = () => Promise.reject(walletError(4001));
    await acceptAndSign(page);
    await see(page, 'You declined in your wallet');
    wallet.overrides = {};
    await sign(page);
    await see(card(page, 'Outcome'), /^Mined/);
  });
  const calls = [...prepared.before, prepared.unsignedTx].map(({ to, data, value }) => ({ to, data, value }));
  assert.deepEqual(wallet.asked('wallet_sendCalls')[1], {
    version: '2.0.0',
    chainId: '0x7a69',
    from: wallet.address,
    atomicRequired: true,
    calls,
  });
  assert.deepEqual(sent(wallet), [], 'a refusal is not followed by single calls');
  assert.equal(await world.balanceOf(wallet.address), 960_000_000n);
  const status = await chaintool.txStatus({ handoff: link.url });
  assert.deepEqual([status.status, status.matchesPrepared], ['mined', true]);
});

test('otherwise it goes one by one, and resumes where it stopped', async () => {
  const link = await prepare(deposit);
  const { wallet, prepared } = link;
  wallet.executor = await anvil.deploy(Executor);
  wallet.overrides.wallet_sendCalls = () => Promise.reject(walletError(5750));
  wallet.overrides.eth_sendTransaction = (_, proceed) =>
    sent(wallet).length === 2 ? Promise.reject(walletError(4001)) : proceed();
  await connected(link, async (page) => {
    await acceptAndSign(page);
    await button(page, 'Sign one by one').click();
    await see(page, 'An approval still stands');
    await button(page, 'Continue with call 2 of 2').click();
    await see(page, 'Mined, as reviewed');
  });
  assert.deepEqual(sent(wallet), [prepared.before[0], prepared.unsignedTx, prepared.unsignedTx]);
  assert.equal(await world.balanceOf(wallet.address), 960_000_000n);
});

test('an approval whose call then fails can be revoked', async () => {
  const link = await prepare(deposit);
  const { wallet } = link;
  wallet.overrides.eth_sendTransaction = async (_, proceed) => {
    if (sent(wallet).length === 2) {
      const hash = await wallet.signer.writeContract({
        address: token,
        abi: erc20Abi,
        functionName: 'transfer',
        args: [bob, 1000_000_000n],
      });
      await anvil.mined(hash);
    }
    return proceed();
  };
  await connected(link, async (page) => {
    await acceptAndSign(page);
    await see(page, 'The transaction failed');
    await page.getByRole('link', { name: 'Revoke the approval' }).click();
    await see(page, 'Approval removed');
    await button(page, /^Connect/).click();
    await sign(page);
    await see(page, 'Mined, as reviewed');
  });
  assert.equal(
    await anvil.client.readContract({
      address: token,
      abi: erc20Abi,
      functionName: 'allowance',
      args: [wallet.address, bank],
    }),
    0n,
  );
});

test('a wallet that sends something else is found out', async () => {
  const link = await prepare(transfer);
  const { signer } = link.wallet;
  link.wallet.overrides.eth_sendTransaction = () =>
    signer.writeContract({ address: token, abi: erc20Abi, functionName: 'transfer', args: [alice, 1n] });
  await connected(link, async (page) => {
    await sign(page);
    await see(page, 'What was mined is not what you reviewed');
  });
});

test('a pending transaction is followed through an outage and a speed-up', async (t) => {
  const link = await prepare(transfer);
  await anvil.client.setAutomine(false);
  t.after(() => anvil.client.setAutomine(true));
  await connected(link, async (page) => {
    await page.route('**/tx_status', (route) => route.abort());
    await sign(page);
    await see(page, 'The status is not available just now');
    assert.equal(await button(page, /^Sign/).count(), 0);
    const { to, data } = link.prepared.unsignedTx as { to: Hex; data: Hex };
    const fees = { maxFeePerGas: parseGwei('100'), maxPriorityFeePerGas: parseGwei('50') };
    const faster = await link.wallet.signer.sendTransaction({ to, data, nonce: 0, gas: 100_000n, ...fees });
    await anvil.client.mine({ blocks: 1 });
    await page.unroute('**/tx_status');
    await see(page, 'Mined, as reviewed');
    await see(page, faster);
  });
});

test('it works on a phone, by keyboard alone, with a wallet that predates EIP-6963', async () => {
  const { url, wallet } = await prepare(transfer);
  wallet.announces = false;
  await visit(browser, url, { ...PHONE, wallets: [wallet] }, async (page) => {
    const press = async (name: string): Promise<void> => {
      await button(page, name).waitFor();
      for (let tabs = 0; !(await page.evaluate(`document.activeElement.innerText.trim() === '${name}'`)); tabs++) {
        assert.ok(tabs < 40, `${name} cannot be reached`);
        await page.keyboard.press('Tab');
      }
      await assertFits(page);
      await page.keyboard.press('Enter');
    };
    await press('Connect Browser wallet');
    await press('Sign and send');
    await see(page.locator('.focused:focus'), 'Mined, as reviewed');
    await assertFits(page);
  });
});
