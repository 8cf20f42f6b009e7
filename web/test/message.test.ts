import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { deflateSync } from 'node:zlib';
import type { Page } from 'playwright-core';
import { type Hex, maxUint256, recoverMessageAddress, recoverTypedDataAddress } from 'viem';
import { bob, serve, stopAll } from '../../sdk/test/harness.ts';
import { assertFits, button, card, launch, PHONE, see, visit } from './browser.ts';
import { TestWallet, walletError } from './wallet.ts';
import { startWorld } from './world.ts';

const [browser, { anvil, token }] = await Promise.all([launch(), startWorld()]);
after(() => Promise.all([browser.close(), stopAll()]));
const url = await serve(anvil);

function link(from: string, request: object): string {
  const json = JSON.stringify({ chainId: 0, from, expires: Math.floor(Date.now() / 1000) + 3600, ...request });
  return `${url}/sign#m1.${deflateSync(json).toString('base64url')}`;
}

async function connectAndAccept(page: Page): Promise<void> {
  await button(page, /^Connect/).click();
  await see(page, 'Connected to');
  for (const box of await page.getByRole('checkbox').all()) {
    assert.ok(await button(page, /^Sign/).isDisabled());
    await box.check();
  }
}

const signatureOn = async (page: Page): Promise<Hex> => (await card(page, 'Outcome').locator('pre').innerText()) as Hex;

test('a plain message is shown as text and signed as it is, on any chain', async () => {
  const wallet = new TestWallet(anvil);
  wallet.chainId = 10;
  const message = 'Hello <img src=x onerror=alert(1)>\nsecond \u202eline';
  await visit(browser, link(wallet.address, { message }), { ...PHONE, wallets: [wallet] }, async (page) => {
    await see(card(page, 'What you sign'), '<img src=x');
    assert.ok(!(await page.content()).includes('\u202e'));
    await connectAndAccept(page);
    wallet.overrides.personal_sign = () => Promise.reject(walletError(4001));
    await button(page, /^Sign/).click();
    await see(page, 'You declined in your wallet');
    wallet.overrides = {};
    await button(page, /^Sign/).click();
    assert.equal(await recoverMessageAddress({ message, signature: await signatureOn(page) }), wallet.address);
    await assertFits(page);

    await page.goto(link(wallet.address, { message, expires: 1_000_000 }));
    await see(page, 'This link has expired');
    assert.equal(await button(page, /^(Connect|Sign)/).count(), 0);
  });
  assert.equal(wallet.chainId, 10);
});

test('an unlimited permit is explained, acknowledged, and signed on its own chain', async () => {
  const wallet = new TestWallet(anvil);
  wallet.chainId = 10;
  const fields = (list: string): object[] =>
    list.split(', ').map((field) => ({ type: field.split(' ')[0], name: field.split(' ')[1] }));
  const typedData = JSON.stringify({
    types: {
      EIP712Domain: fields('string name, uint256 chainId, address verifyingContract'),
      Permit: fields('address owner, address spender, uint256 value, uint256 nonce, uint256 deadline'),
    },
    primaryType: 'Permit',
    domain: { name: 'Demo Dollar', chainId: 31337, verifyingContract: token },
    message: { owner: wallet.address, spender: bob, value: String(maxUint256), nonce: 0, deadline: 2 ** 40 },
  });
  await visit(browser, link(wallet.address, { chainId: 31337, typedData }), { wallets: [wallet] }, async (page) => {
    await see(page, 'High risk');
    await see(card(page, 'What the signature allows'), bob);
    await connectAndAccept(page);
    assert.ok((await page.getByRole('checkbox').count()) > 0);
    await button(page, /^Sign/).click();
    assert.equal(
      await recoverTypedDataAddress({ ...JSON.parse(typedData), signature: await signatureOn(page) }),
      wallet.address,
    );
  });
  assert.equal(wallet.chainId, 31337);
});
