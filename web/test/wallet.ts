import type { Page } from 'playwright-core';
import { type Address, createWalletClient, type Hex, keccak256, parseAbi, toHex } from 'viem';
import { privateKeyToAccount } from 'viem/accounts';
import { foundry } from 'viem/chains';
import { type Anvil, transport } from '../../sdk/test/harness.ts';

interface Call {
  to: Address;
  data: Hex;
  value: Hex;
  gas: Hex;
}

/** Answers a request in the wallet's place; `proceed` gives the wallet's own answer. */
type Override = (params: unknown[], proceed: () => Promise<unknown>) => unknown;

export const walletError = (code: number, message = 'wallet error'): Error =>
  Object.assign(new Error(message), { code });

const ICON = `data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><rect width="8" height="8" fill="teal"/></svg>`;

let made = 0;

/** A wallet with a key of its own, which really signs for anvil. */
export class TestWallet {
  readonly account = privateKeyToAccount(keccak256(toHex(`test wallet ${made++}`)));
  readonly address = this.account.address;
  name = 'Test Wallet';
  accounts: string[] = [this.address];
  chainId: number = foundry.id;
  /** Off, it is an old wallet that only sets `window.ethereum`. */
  announces = true;
  /** The contract that the account delegates to (EIP-7702) to run a batch. Without one it knows no EIP-5792. */
  executor?: Address;
  overrides: Record<string, Override> = {};
  readonly requests: { method: string; params: unknown[] }[] = [];
  readonly signer;
  private readonly anvil: Anvil;

  constructor(anvil: Anvil) {
    this.anvil = anvil;
    this.signer = createWalletClient({ account: this.account, chain: foundry, transport: transport(anvil.url) });
  }

  /** The first parameter of each request for a method. */
  asked(method: string): unknown[] {
    return this.requests.filter((request) => request.method === method).map(({ params }) => params[0]);
  }

  async request(method: string, params: unknown[] = []): Promise<unknown> {
    this.requests.push({ method, params });
    const proceed = (): Promise<unknown> => this.answer(method, params);
    return (this.overrides[method] ?? proceed)(params, proceed);
  }

  private async answer(method: string, [param, second]: unknown[]): Promise<unknown> {
    switch (method) {
      case 'eth_accounts':
      case 'eth_requestAccounts':
        return this.accounts;
      case 'eth_chainId':
        return toHex(this.chainId);
      case 'wallet_switchEthereumChain':
        this.chainId = Number((param as { chainId: Hex }).chainId);
        return null;
      case 'personal_sign':
        return this.account.signMessage({ message: { raw: param as Hex } });
      case 'eth_signTypedData_v4':
        return this.account.signTypedData(JSON.parse(second as string));
      case 'eth_sendTransaction': {
        const { to, data, value, gas } = param as Call;
        return this.signer.sendTransaction({ to, data, value: BigInt(value), gas: BigInt(gas) });
      }
    }
    return this.executor ? this.answerBatch(this.executor, method, param) : Promise.reject(walletError(4200));
  }

  private async answerBatch(executor: Address, method: string, param: unknown): Promise<unknown> {
    switch (method) {
      case 'wallet_getCapabilities':
        return { [toHex(foundry.id)]: { atomic: { status: 'ready' } } };
      case 'wallet_sendCalls': {
        const hash = await this.signer.writeContract({
          address: this.address,
          abi: parseAbi(['function execute((address to, uint256 value, bytes data)[] calls)']),
          args: [(param as { calls: Call[] }).calls.map(({ to, value, data }) => ({ to, value: BigInt(value), data }))],
          functionName: 'execute',
          authorizationList: [await this.signer.signAuthorization({ contractAddress: executor, executor: 'self' })],
        });
        return { id: `batch:${hash}` };
      }
      case 'wallet_getCallsStatus': {
        const hash = String(param).replace('batch:', '') as Hex;
        const { status } = await this.anvil.mined(hash);
        return { status: status === 'success' ? 200 : 500, atomic: true, receipts: [{ transactionHash: hash }] };
      }
      default:
        throw walletError(4200);
    }
  }

  /** Puts the wallet in a page, as an extension would. */
  async inject(page: Page): Promise<void> {
    const bridge = `wallet${this.address}`;
    await page.exposeFunction(bridge, (method: string, params?: unknown[]) =>
      this.request(method, params).then(
        (result) => ({ result }),
        ({ code, message, data }) => ({ error: { code, message, data } }),
      ),
    );
    await page.addInitScript(`{
      const provider = { request: async ({ method, params }) => {
        const { result, error } = await window.${bridge}(method, params);
        if (error) throw error;
        return result;
      } };
      const info = ${JSON.stringify({ uuid: this.address, name: this.name, icon: ICON, rdns: 'test.wallet' })};
      const announce = () => dispatchEvent(new CustomEvent('eip6963:announceProvider', { detail: { info, provider } }));
      if (${this.announces}) addEventListener('eip6963:requestProvider', announce);
      else window.ethereum = provider;
    }`);
  }
}
