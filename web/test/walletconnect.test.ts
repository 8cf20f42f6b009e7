import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Core } from '@walletconnect/core';
import { SignClient } from '@walletconnect/sign-client';
import jsQR from 'jsqr';
import { PNG } from 'pngjs';
import { createClient } from '../../sdk/src/index.ts';
import { bob, serve, stopAll } from '../../sdk/test/harness.ts';
import { button, launch, see, visit } from './browser.ts';
import { startRelay } from './relay.ts';
import { walletError } from './wallet.ts';
import { startWorld } from './world.ts';

// WalletConnect's own switch for tests: with it the client calls neither its analytics nor its verify service.
process.env.IS_VITEST = 'true';

const [browser, world, relay] = await Promise.all([launch(), startWorld(), startRelay()]);
const projectId = '0123456789abcdef0123456789abcdef';
const env = { CHAINTOOL_WALLETCONNECT_PROJECT_ID: projectId, CHAINTOOL_WALLETCONNECT_RELAY_URL: relay.url };
const chaintool = createClient({ url: await serve(world.anvil, [], env) });

const core = new Core({
  projectId,
  relayUrl: relay.url,
  telemetryEnabled: false,
  storageOptions: { database: ':memory:' },
  logger: 'silent',
});
const phone = await SignClient.init({
  core,
  metadata: { name: 'Phone Wallet', description: '', url: 'http://127.0.0.1', icons: [] },
});
after(async () => {
  core.heartbeat.stop();
  await Promise.all([core.relayer.transportClose(), browser.close(), stopAll()]);
  relay.close();
});

test("WalletConnect's own client scans the code, refuses once, and then signs", async () => {
  const wallet = await world.newWallet();
  const { handoff, unsignedTx } = await chaintool.prepareTx({
    from: wallet.address,
    address: world.token,
    fn: 'transfer',
    args: [bob, '3 DUSD'],
  });

  phone.on('session_proposal', async ({ id, params }) => {
    const { chains = [], events } = params.optionalNamespaces.eip155 ?? assert.fail('no EVM namespace');
    const accounts = chains.map((chain) => `${chain}:${wallet.address}`);
    await phone.approve({ id, namespaces: { eip155: { chains, events, accounts, methods: ['eth_sendTransaction'] } } });
  });
  const chainsAsked: string[] = [];
  phone.on('session_request', async ({ id, topic, params: { request, chainId } }) => {
    chainsAsked.push(chainId);
    const answer = await wallet.request(request.method, request.params).then(
      (result) => ({ result }),
      ({ code, message }) => ({ error: { code, message } }),
    );
    await phone.respond({ topic, response: { id, jsonrpc: '2.0', ...answer } });
  });

  await visit(browser, handoff?.url ?? '', { colorScheme: 'dark' }, async (page) => {
    await button(page, 'WalletConnect').waitFor();
    const loaded = await page.evaluate<string[]>("performance.getEntriesByType('resource').map((entry) => entry.name)");
    assert.ok(!loaded.some((name) => name.includes('walletconnect')), 'its client is loaded only when picked');
    await button(page, 'WalletConnect').click();

    const { data, width, height } = PNG.sync.read(await page.getByRole('img', { name: 'QR code' }).screenshot());
    await phone.pair({
      uri: jsQR(new Uint8ClampedArray(data), width, height)?.data ?? assert.fail('the code cannot be read'),
    });
    await see(page, 'Phone Wallet');

    wallet.overrides.eth_sendTransaction = () => Promise.reject(walletError(5000, 'User rejected.'));
    await button(page, /^Sign/).click();
    await see(page, 'You declined in your wallet');
    wallet.overrides = {};
    await button(page, /^Sign/).click();
    await see(page, 'Mined, as reviewed');
  });
  assert.deepEqual(wallet.asked('eth_sendTransaction'), [unsignedTx, unsignedTx]);
  assert.deepEqual(chainsAsked, ['eip155:31337', 'eip155:31337']);
  assert.deepEqual(new Set(relay.projects), new Set([projectId]));
  assert.equal(await world.balanceOf(wallet.address), 997_000_000n);
});
