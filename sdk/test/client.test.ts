import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { after, test } from 'node:test';
import { Contract, JsonRpcProvider, Wallet } from 'ethers';
import { createWalletClient, erc20Abi } from 'viem';
import { privateKeyToAccount } from 'viem/accounts';
import { foundry } from 'viem/chains';
import { ChaintoolError, createClient, type ErrorCode, toAbi, toTransactions } from '../src/index.ts';
import { alice, aliceKey, bob, deployDemo, serve, startAnvil, stopAll, transport } from './harness.ts';

after(stopAll);
const anvil = await startAnvil();
const { token, bank, adder } = await deployDemo(anvil);
const url = await serve(anvil);
const chaintool = createClient({ url });

const balanceOf = (holder: `0x${string}`): Promise<bigint> =>
  anvil.client.readContract({ address: token, abi: erc20Abi, functionName: 'balanceOf', args: [holder] });

async function failure(call: Promise<unknown>, code: ErrorCode): Promise<ChaintoolError> {
  const error = await call.then(
    () => assert.fail('the call succeeded'),
    (error: unknown) => error,
  );
  assert.ok(error instanceof ChaintoolError, String(error));
  assert.equal(error.code, code, error.message);
  assert.ok(error.next);
  return error;
}

test('integers past 2^53 survive in both directions', async () => {
  const fn = 'add(int256,int256) returns (int256)';
  const { values } = await chaintool.readContract({ chain: 31337, address: adder, fn, args: [2n ** 200n + 1n, -2] });
  assert.equal(values[0]?.value, String(2n ** 200n - 1n));
});

test('a number that may have been rounded is refused, and so is NaN', async () => {
  const call = { from: alice, to: bob, calldata: '0x' };
  await failure(chaintool.simulate({ ...call, value: 2 ** 53 + 2 }), 'INVALID_INPUT');
  await failure(chaintool.simulate({ ...call, value: Number.NaN }), 'INVALID_INPUT');
});

test('native tuples, arrays and bytes encode as they do in ethers', async () => {
  const fn = 'function f((address who, uint256[] amounts, bool on)[] orders, bytes blob)';
  const args = [[{ who: bob, amounts: [1n, 2n ** 255n], on: true }], Buffer.from([0, 255])];
  const { calldata } = await chaintool.encodeCall({ address: adder, fn, args });
  assert.equal(calldata, new Contract(adder, [fn]).interface.encodeFunctionData('f', args));
});

test("a server's failure keeps its code, advice and status", async () => {
  const error = await failure(chaintool.resolveAbi({ address: bob }), 'NO_CONTRACT');
  assert.equal(error.status, 404);
  const direct = await fetch(`${url}/v1/resolve_abi?address=${bob}`);
  assert.deepEqual({ error: error.toJSON() }, await direct.json());
  await failure(chaintool.call('no_such_action', {}), 'UNKNOWN_ACTION');
});

test('an abort signal ends a wait with its own reason', async () => {
  const controller = new AbortController();
  const waiting = chaintool.txStatus({ hash: `0x${'1'.repeat(64)}`, wait: 45 }, controller);
  const reason = new Error('no longer wanted');
  setTimeout(() => controller.abort(reason), 50);
  await assert.rejects(waiting, (error) => error === reason);
});

test('a gateway in the way, no answer and a bad URL each get their own code', async (t) => {
  const paths: (string | undefined)[] = [];
  const gateway = createServer((request, response) => {
    paths.push(request.url);
    if (paths.length > 1) request.socket.destroy();
    else response.writeHead(503, { 'retry-after': '7', connection: 'close' }).end('<h1>Service Unavailable</h1>');
  }).listen(0, '127.0.0.1');
  t.after(() => gateway.close());
  await once(gateway, 'listening');
  const client = createClient({ url: `http://127.0.0.1:${(gateway.address() as AddressInfo).port}/prefix` });
  const error = await failure(client.listChains(), 'BAD_RESPONSE');
  assert.deepEqual([error.status, error.retryAfter, paths], [503, 7, ['/prefix/v1/list_chains']]);
  await failure(client.listChains(), 'UNREACHABLE');
  assert.throws(() => createClient({ url: 'localhost:8080' }), { code: 'INVALID_CONFIG' });
});

test('a keyed server takes the key', async () => {
  const apiKey = 'a-key-that-is-long-enough-for-a-test';
  const keyed = await serve(anvil, [], { CHAINTOOL_API_KEYS: apiKey });
  await failure(createClient({ url: keyed }).listChains(), 'UNAUTHORIZED');
  assert.equal((await createClient({ url: keyed, apiKey }).listChains()).default, 'local');
});

test('viem and ethers take a recovered ABI', async () => {
  const abi = toAbi(await chaintool.resolveAbi({ address: token, detail: 'full' }));
  const expected = await balanceOf(alice);
  assert.equal(
    await anvil.client.readContract({ address: token, abi, functionName: 'balanceOf', args: [alice] }),
    expected,
  );
  const provider = new JsonRpcProvider(anvil.url);
  assert.equal(await new Contract(token, abi, provider).getFunction('balanceOf')(alice), expected);
  provider.destroy();
});

test('an ABI leaves out functions whose names are unknown', async () => {
  const resolved = await chaintool.resolveAbi({ address: bank, detail: 'full' });
  const selectors: string[] = [];
  new Contract(bank, toAbi(resolved)).interface.forEachFunction(({ selector }) => selectors.push(selector));
  const named = resolved.functions.filter(({ confidence }) => confidence !== 'inferred');
  assert.ok(named.length < resolved.functions.length);
  assert.deepEqual(selectors.sort(), named.map(({ selector }) => selector).sort());
  assert.throws(() => toAbi({}), { code: 'INVALID_INPUT' });
});

const viemWallet = (account: Parameters<typeof createWalletClient>[0]['account'] & {}) =>
  createWalletClient({ account, chain: foundry, transport: transport(anvil.url) });
type Send = (tx: ReturnType<typeof toTransactions>[number]) => Promise<string>;
const senders: Record<string, Send> = {
  'viem with a key': (tx) => viemWallet(privateKeyToAccount(aliceKey)).sendTransaction(tx),
  'viem with a wallet': (tx) => viemWallet(alice).sendTransaction(tx),
  ethers: async (tx) => {
    const provider = new JsonRpcProvider(anvil.url);
    const { hash } = await new Wallet(aliceKey, provider).sendTransaction(tx).finally(() => provider.destroy());
    return hash;
  },
};

for (const [name, send] of Object.entries(senders)) {
  test(`${name} sends a prepared sequence as it is`, async () => {
    const request = { from: alice, address: bank, fn: 'deposit', args: [5_000_000n] };
    const refused = await chaintool.prepareTx(request);
    assert.throws(() => toTransactions(refused), { code: 'REVERTED' });

    const prepared = await chaintool.prepareTx({ ...request, before: refused.fix?.before });
    const held = await balanceOf(bank);
    for (const tx of toTransactions(prepared)) {
      const hash = (await send(tx)) as `0x${string}`;
      await anvil.mined(hash);
      const mined = await anvil.client.getTransaction({ hash });
      assert.deepEqual([mined.input, mined.gas], [tx.data, tx.gas]);
    }
    assert.equal(await balanceOf(bank), held + 5_000_000n);
    const status = await chaintool.txStatus({ handoff: prepared.handoff?.url });
    assert.deepEqual([status.status, status.matchesPrepared], ['mined', true]);
  });
}

test('a value and a refusal for broken limits carry over', async () => {
  const payment = { from: alice, address: bob, value: 10n ** 18n + 1n };
  assert.equal(toTransactions(await chaintool.prepareTx(payment))[0]?.value, payment.value);
  const refused = await chaintool.prepareTx({
    ...payment,
    expect: { spendAtMost: [{ asset: 'native', amount: 10n ** 18n }] },
  });
  assert.throws(() => toTransactions(refused), { code: 'POLICY_DENIED' });
});
