import type { ChainInfo, UnsignedTx } from '../api.ts';
import { Code, hasCode, type Provider, Stop, sameAddress } from './provider.ts';

const BATCH_POLL_MS = 1500;
const hexId = (chain: ChainInfo): string => `0x${chain.id.toString(16)}`;

/** Asks the user to connect, and returns the accounts that the wallet shares. */
export async function connect(provider: Provider): Promise<string[]> {
  return (await provider.request({ method: 'eth_requestAccounts' })) as string[];
}

/** Reads what the wallet would sign with now. */
export async function inspect(provider: Provider): Promise<{ accounts: string[]; chainId: number }> {
  const [accounts, chainId] = await Promise.all([
    provider.request({ method: 'eth_accounts' }),
    provider.request({ method: 'eth_chainId' }),
  ]);
  return { accounts: accounts as string[], chainId: Number(chainId) };
}

/** Stops unless the wallet is on the chain and holds the account. A wallet sends to whatever chain it is on. */
export async function verify(provider: Provider, chain: ChainInfo | undefined, from: string): Promise<void> {
  const { accounts, chainId } = await inspect(provider);
  if (chain && chainId !== chain.id) {
    throw new Stop('Wrong network', `Your wallet is on chain ${chainId}. Switch it to ${chain.title}, then try again.`);
  }
  if (!accounts.some((account) => sameAddress(account, from))) {
    throw new Stop('Wrong account', `This is meant for ${from}. Select that account in your wallet, then try again.`);
  }
}

/** Asks the wallet to move to the chain, adding it if need be. It may only claim to: call {@link verify} after. */
export async function switchChain(provider: Provider, chain: ChainInfo): Promise<void> {
  if ((await inspect(provider)).chainId === chain.id) return;
  const ask = (): Promise<unknown> =>
    provider.request({ method: 'wallet_switchEthereumChain', params: [{ chainId: hexId(chain) }] });
  try {
    await ask().catch(async (error: unknown) => {
      if (!hasCode(error, Code.unknownChain) || chain.rpcUrls.length === 0) throw error;
      await addChain(provider, chain);
      await ask(); // adding need not switch
    });
  } catch (error) {
    if (hasCode(error, Code.refused, Code.alreadyAsking)) throw error;
    throw new Stop(
      'Your wallet could not switch networks',
      `Select ${chain.title} (chain ${chain.id}) in it, or add it, then try again.`,
    );
  }
}

function addChain(provider: Provider, chain: ChainInfo): Promise<unknown> {
  const { title: chainName, coin, rpcUrls, explorer } = chain;
  const nativeCurrency = { name: coin.symbol, symbol: coin.symbol, decimals: coin.decimals };
  const params = [
    { chainId: hexId(chain), chainName, nativeCurrency, rpcUrls, ...(explorer && { blockExplorerUrls: [explorer] }) },
  ];
  return provider.request({ method: 'wallet_addEthereumChain', params });
}

/** Sends one transaction exactly as given, and returns its hash. Nonce and fees are the wallet's. */
export async function sendTransaction(provider: Provider, tx: UnsignedTx): Promise<string> {
  const hash = await provider.request({ method: 'eth_sendTransaction', params: [tx] });
  if (typeof hash !== 'string' || !/^0x[0-9a-f]{64}$/i.test(hash)) throw new Error('it returned no transaction hash');
  return hash;
}

/** Asks for the signature of a message or of typed data, exactly as given. */
export async function signMessage(provider: Provider, request: Parameters<Provider['request']>[0]): Promise<string> {
  const signature = await provider.request(request);
  if (typeof signature !== 'string' || !/^0x[0-9a-f]+$/i.test(signature)) throw new Error('it returned no signature');
  return signature;
}

type Capabilities = Record<string, { atomic?: { status?: string } } | undefined>;

/** Reports whether the wallet can send several calls as one all-or-nothing batch (EIP-5792). */
export async function canBatch(provider: Provider, chain: ChainInfo, from: string): Promise<boolean> {
  const params = [from, [hexId(chain)]];
  const all = (await provider
    .request({ method: 'wallet_getCapabilities', params })
    .catch(() => null)) as Capabilities | null;
  const status = (all?.[hexId(chain)]?.atomic ?? all?.['0x0']?.atomic)?.status;
  return status === 'supported' || status === 'ready';
}

/** Sends the calls as one atomic batch. The id that it returns is not a transaction hash. */
export async function sendBatch(
  provider: Provider,
  chain: ChainInfo,
  from: string,
  txs: UnsignedTx[],
): Promise<string> {
  const calls = txs.map(({ to, data, value }) => ({ to, data, value }));
  const params = [{ version: '2.0.0', chainId: hexId(chain), from, atomicRequired: true, calls }];
  return ((await provider.request({ method: 'wallet_sendCalls', params })) as { id: string }).id;
}

/** How a batch ended, by the wallet's word. */
export interface BatchOutcome {
  succeeded: boolean;
  /** Empty when it never reached the chain. */
  hashes: string[];
}

/** Waits until the wallet says that a batch is no longer pending. */
export async function waitForBatch(provider: Provider, id: string, signal: AbortSignal): Promise<BatchOutcome> {
  for (;;) {
    signal.throwIfAborted();
    const reply = await provider.request({ method: 'wallet_getCallsStatus', params: [id] });
    const { status, receipts } = reply as { status: number; receipts?: { transactionHash: string }[] };
    if (status >= 200) {
      return { succeeded: status < 300, hashes: [...new Set(receipts?.map((receipt) => receipt.transactionHash))] };
    }
    await new Promise((resolve) => setTimeout(resolve, BATCH_POLL_MS));
  }
}
