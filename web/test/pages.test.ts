import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { after, test } from 'node:test';
import type { Locator, Page } from 'playwright-core';
import { erc20Abi, stringToHex } from 'viem';
import { alice, artifact, bob, eventually, PATIENCE_MS, serve, stopAll, tempFolder } from '../../sdk/test/harness.ts';
import { assertFits, button, card, launch, PHONE, see, visit } from './browser.ts';
import { fixtures, startWorld } from './world.ts';

const [browser, world] = await Promise.all([launch(), startWorld()]);
after(() => Promise.all([browser.close(), stopAll()]));
const { anvil, token, bank, adder } = world;
const { MarkupToken, Shop } = fixtures();
const shop = await anvil.deploy(Shop);
const shopAbi = join(tempFolder(), 'Shop.json');
writeFileSync(shopAbi, JSON.stringify(Shop.abi));

const Registry = artifact('AgentToolRegistry');
const registry = await anvil.deploy(Registry);
const register = (name: string, desc: string, abitypes: string[], category: string, target: string): Promise<unknown> =>
  anvil.send(registry, Registry.abi, 'register', [
    name,
    desc,
    abitypes,
    [stringToHex(category, { size: 32 })],
    target,
    alice,
  ]);
await register('Add', 'Sums two integers.', ['function add(int256 a, int256 b) pure returns (int256)'], 'math', adder);
await register(
  '<img src=x onerror=alert(1)>',
  'A dollar <script>alert(2)</script>',
  [
    'function transfer(address to, uint256 amount)',
    'function approve(address, uint256) view',
    'function transferFrom(address to, address from, uint256 amount)',
    'function notThere()',
    'fiddlesticks',
  ],
  'defi',
  token,
);

const url = await serve(anvil, ['--abi', `${shop}=${shopAbi}`, '--registry', registry]);

/** Unfolds a function's form. */
async function unfold(page: Page, name: string): Promise<Locator> {
  const form = page.locator('details', { has: page.locator('summary', { hasText: new RegExp(`^${name}\\(`) }) });
  await form.locator('summary').click();
  return form;
}

const box = (scope: Page | Locator, name: string): Locator => scope.getByRole('textbox', { name });

async function reviewAndSign(page: Page): Promise<void> {
  await page.getByRole('link', { name: 'Review and sign' }).click();
  await button(page, /^Connect/).click();
  await see(page, 'Connected to');
  for (const consent of await page.getByRole('checkbox').all()) await consent.check();
  await button(page, /^Sign/).click();
  await see(page, 'Mined, as reviewed');
}

test('home leads to a contract, with its proxy path, provenance and reads', () =>
  visit(browser, url, PHONE, async (page) => {
    await box(page, 'Contract or transaction').fill(` ${token.toLowerCase()} `);
    await assertFits(page);
    await page.keyboard.press('Enter');
    await see(page.getByRole('heading', { level: 1 }), 'Demo Dollar');
    await see(card(page, 'Proxy path'), 'eip1967');
    await see(card(page, 'Provenance'), /recovered from bytecode/i);
    await see(await unfold(page, 'totalSupply'), '1000000000000');

    await page.getByRole('searchbox').fill('BALANCE');
    await see(card(page, 'Write'), 'No function matches');
    const form = await unfold(page, 'balanceOf');
    await form.getByRole('textbox').fill('0x1234');
    await button(form, 'Read').click();
    await form.getByRole('alert').waitFor();
    await form.getByRole('textbox').fill(adder);
    await button(form, 'Read').click();
    await see(form.locator('.values'), /^0$/);
    await assertFits(page);
  }));

test('forms take arrays of tuples and units, and their link opens the same call', () =>
  visit(browser, `${url}/contract/local/${shop}`, {}, async (page) => {
    const form = await unfold(page, 'total');
    for (const name of ['orders', 'orders']) await button(form, `Add to ${name}`).click();
    await button(form, 'Remove orders[0]').click();
    await box(form, 'buyer').fill(bob);
    for (const name of ['amounts', 'amounts']) await button(form, `Add to ${name}`).click();
    await box(form, 'amounts[0]').fill('1.5');
    await form.getByLabel('Unit of amounts[0]').selectOption('ETH');
    await box(form, 'amounts[1]').fill('7');
    await form.getByLabel('urgent').selectOption('true');
    await box(form, 'note').fill('[1] & "007" #');
    await button(form, 'Read').click();
    const answered = async (): Promise<void> => {
      await see(page.locator('.values'), '3000000000000000014');
      await see(page.locator('.values'), '"[1] & "007" #"');
    };
    await answered();
    await Promise.all([page.waitForURL(/fn=total/), form.getByRole('link', { name: 'Link to this call' }).click()]);
    await answered();

    await page.goto(`${url}/contract/31337/${shop}?fn=total&args=[[["${bob}",[9007199254740993],false]],""]`);
    await see(page.locator('.values'), '9007199254740993');
    await page.goto(`${url}/contract/local/${shop}?fn=total&args=[1`);
    await see(page, 'The link does not fit this contract');
  }));

test('a write is simulated, fixed with its approval, and signed; an edit withdraws the link', async () => {
  const wallet = await world.newWallet();
  await visit(
    browser,
    `${url}/contract/local/${bank}?fn=deposit&args=["7000000"]`,
    { wallets: [wallet] },
    async (page) => {
      await button(page, 'Simulate').click();
      await see(page, 'Enter your account');
      await button(page, 'Use Test Wallet').click();
      await page.waitForFunction(() => localStorage.getItem('chaintool.account'));
      const prepare = async (): Promise<void> => {
        await button(page, 'Simulate').click();
        await button(page, 'Add the approval').click();
        await see(page, 'The simulation succeeds');
      };
      await prepare();
      await card(page, 'Write').getByRole('textbox').fill('8000000');
      await page.getByRole('link', { name: 'Review and sign' }).waitFor({ state: 'detached' });
      await prepare();
      await reviewAndSign(page);
    },
  );
  assert.equal(await world.balanceOf(wallet.address), 992_000_000n);
});

test('a transaction shows its summary, asset flow, call tree and state diff', async () => {
  await anvil.send(token, erc20Abi, 'approve', [bank, 12_500_000n]);
  const hash = await anvil.send(bank, artifact('PiggyBank').abi, 'deposit', [12_500_000n]);
  await visit(browser, url, PHONE, async (page) => {
    await box(page, 'Contract or transaction').fill(hash);
    await button(page, 'Look up').click();
    await see(card(page, 'Summary'), /12\.5 DUSD/);
    await see(card(page, 'Asset flow').locator('text'), '12.5 DUSD');
    await see(card(page, 'State changes'), /balanceOf/);
    await see(card(page, 'Events'), /Transfer/);
    const calls = card(page, 'Calls');
    const frames = async (action: string, count: number): Promise<void> => {
      await button(calls, action).click();
      await page.waitForFunction((n) => document.querySelectorAll('.frame').length === n, count);
    };
    await frames('Unfold all', 3);
    await button(calls, /transferFrom/)
      .first()
      .click();
    await see(calls, '12500000');
    await assertFits(page);
    await frames('Fold all', 1);
  });
});

test('markup from a contract stays text on every page, and in link previews', async () => {
  const markup = await anvil.deploy(MarkupToken);
  await anvil.send(markup, MarkupToken.abi, 'mint', [alice, 5n]);
  const moved = await anvil.send(markup, MarkupToken.abi, 'transfer', [bob, 5n]);
  const failed = await anvil.client.writeContract({
    address: markup,
    abi: erc20Abi,
    functionName: 'transfer',
    args: [bob, 5n],
    gas: 100_000n,
  });
  await anvil.mined(failed);
  await visit(browser, url, {}, async (page) => {
    for (const [path, text] of [
      [`contract/local/${markup}`, /<script>alert/],
      [`tx/local/${moved}`, /<img src=x/],
      [`tx/local/${failed}`, /<img src=y/],
    ] as const) {
      await page.goto(`${url}/${path}`);
      await see(page, text);
      assert.equal(await page.locator('body :is(img, script, meta)').count(), 0);
    }
  });
  // A server that is slow to resolve a contract gives the generic title.
  const preview = (address: string): Promise<string> =>
    eventually('a preview', async () => {
      const html = await (await fetch(`${url}/contract/local/${address}`)).text();
      return html.includes('<title>Contract</title>') ? undefined : html;
    });
  assert.match(await preview(token), /og:title" content="[^"]*DUSD/);
  assert.match(await preview(markup), /og:title" content="[^"]*&lt;img/);
});

test('pages say when they are loading, what went wrong, and recover', () =>
  visit(browser, `${url}/contract/local/${bob}`, {}, async (page) => {
    await see(page.getByRole('alert'), /no (code|contract)/i);
    await page.goto(`${url}/tx/local/0x${'1'.repeat(64)}`);
    await page.getByRole('alert').waitFor();
    await page.goto(`${url}/nowhere/%ff`);
    await see(page, 'Page not found');

    await page.route('**/resolve_abi', async (route) => {
      await see(page, "Finding the contract's interface");
      await route.abort();
    });
    await page.goto(`${url}/contract/local/${token}`);
    await see(page, 'server is still running');
    await page.unroute('**/resolve_abi');
    await button(page, 'Try again').click();
    await see(page, 'Demo Dollar');
  }));

test('a keyed server asks for its key', async () => {
  const key = 'a-key-that-is-long-enough-for-a-test';
  const keyed = await serve(anvil, [], { CHAINTOOL_API_KEYS: key });
  await visit(browser, `${keyed}/contract/local/${token}`, {}, async (page) => {
    await page.getByLabel('API key').fill(key);
    await button(page, 'Use key').click();
    await see(page, 'Demo Dollar');
  });
});

test('another site cannot frame the app', async (t) => {
  const site = createServer((_, response) =>
    response.setHeader('content-type', 'text/html').end(`<iframe src="${url}/sign"></iframe>`),
  );
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const page = await browser.newPage();
  t.after(() => page.close().then(() => site.close()));
  page.setDefaultTimeout(PATIENCE_MS);
  const refusal = page.waitForEvent('console', (message) => message.text().includes('frame-ancestors'));
  await page.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}`);
  await refusal;
  assert.equal(await page.frameLocator('iframe').getByText('Review and sign').count(), 0);
});

test('the viewer filters, searches, shows checks, and tries functions', async () => {
  const wallet = await world.newWallet();
  await visit(browser, `${url}/registry`, { ...PHONE, wallets: [wallet] }, async (page) => {
    const listed = (...names: string[]): Promise<unknown> =>
      page.waitForFunction(
        (want) => String([...document.querySelectorAll('.tool h2')].map((h) => h.textContent)) === want,
        String(names),
      );
    await listed('Add', '<img src=x onerror=alert(1)>');
    await assertFits(page);
    const network = page.getByLabel('Network');
    await network.focus();
    await network.selectOption('base');
    await see(page, 'No tool registry is known');
    await page.locator('select:focus').selectOption('local');
    await button(page, /^math/).click();
    await listed('Add');
    await page.getByRole('searchbox').fill('dollar');
    await see(page, 'No tool matches');
    await button(page, 'All').click();
    await page.getByRole('link', { name: /<img/ }).click();
    for (const check of [
      'In the code',
      'Claims to read, but writes',
      'Differs from the code',
      'Not in the code',
      'Not a signature',
    ])
      await see(page, new RegExp(`^${check}$`));
    assert.equal(await page.locator('body :is(img, script)').count(), 0);
    await assertFits(page);

    await box(page, 'Your account').fill(wallet.address);
    const transfer = await unfold(page, 'transfer');
    await box(transfer, 'to').fill(bob);
    await box(transfer, 'amount').fill('2');
    await transfer.getByLabel('Unit of amount').selectOption('DUSD');
    await button(transfer, 'Simulate').click();
    await see(transfer, '2000000');
    assert.doesNotMatch(await transfer.innerText(), /supplied/, "the registrant's names are not the user's");
    await reviewAndSign(page);
    assert.equal(await world.balanceOf(wallet.address), 998_000_000n);

    await page.goto(`${url}/registry?tool=0`);
    const add = await unfold(page, 'add');
    await box(add, 'a int').fill('-2');
    await box(add, 'b int').fill('44');
    await button(add, 'Read').click();
    await see(add, /^42$/);
  });
});

test('a look-alike token is flagged on its own page and on its tool', async () => {
  const list = join(tempFolder(), 'tokens.json');
  const listed = { chainId: 31337, address: bank, symbol: 'DUSD', name: 'Dollar', decimals: 6 };
  writeFileSync(list, JSON.stringify({ tokens: [listed] }));
  const wary = await serve(anvil, ['--token-list', list, '--registry', registry]);
  await visit(browser, wary, {}, async (page) => {
    for (const path of [`contract/local/${token}`, 'registry?tool=1']) {
      await page.goto(`${wary}/${path}`);
      await see(page, 'This token imitates another');
      await see(page, new RegExp(bank, 'i'));
    }
  });
});

test('the viewer drafts a tool and registers it with the wallet', async () => {
  const wallet = await world.newWallet();
  await visit(browser, `${url}/registry`, { wallets: [wallet] }, async (page) => {
    await page.getByRole('link', { name: 'Register a tool' }).click();
    await box(page, 'Contract').fill(bank);
    await button(page, 'Draft an entry').click();
    assert.match(await box(page, 'Functions').inputValue(), /function deposit\(/);
    await box(page, 'Name').fill('Piggy bank');
    await box(page, 'Description').fill('Keeps DUSD.');
    await box(page, 'Categories').fill('savings, defi');
    await box(page, 'Your account').fill(wallet.address);
    await box(page, 'Functions').fill('function deposit(uint256 amount)\nfunction depost(uint256 amount)');
    await button(page, 'Simulate').click();
    await see(page.getByRole('alert'), 'depost as missing');
    await reviewAndSign(page);

    await page.goto(`${url}/registry?tool=2`);
    await see(page, 'Keeps DUSD.');
    await see(page, 'savings, defi');
    await see(page, wallet.address);
  });
});
