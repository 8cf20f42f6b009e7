// Loaded only when the user picks WalletConnect: its client is many times the size of the app.
import { Core } from '@walletconnect/core';
import { SignClient } from '@walletconnect/sign-client';
import { encode } from 'uqr';
import { Code, hasCode, type Provider, Stop, type Wallet } from './provider.ts';

/** The operator's settings. */
export interface Settings {
  projectId: string;
  relayUrl?: string;
}

/** An offer to connect, for a wallet to scan or open. */
export interface Pairing {
  uri: string;
  /** The QR code: its side, and an SVG path of its dark modules. */
  qr: { size: number; path: string };
  /** Settles when the wallet answers. */
  wallet: Promise<Wallet>;
}

type Client = InstanceType<typeof SignClient>;
type Session = ReturnType<Client['session']['get']>;

const METHODS = [
  'eth_sendTransaction',
  'personal_sign',
  'eth_signTypedData_v4',
  'wallet_getCapabilities',
  'wallet_sendCalls',
  'wallet_getCallsStatus',
];
const USER_REJECTED = 5000;
const USER_DISCONNECTED = 6000;

let client: Promise<Client> | undefined;

/** Proposes a session for one chain. */
export async function pair(settings: Settings, chainId: number): Promise<Pairing> {
  client ??= start(settings);
  const signer = await client;
  const chain = `eip155:${chainId}`;
  const { uri = '', approval } = await signer.connect({
    optionalNamespaces: { eip155: { chains: [chain], methods: METHODS, events: ['accountsChanged', 'chainChanged'] } },
  });
  const wallet = approval().then((session) => toWallet(signer, session, chainId), rethrow);
  return { uri, qr: drawQR(uri), wallet };
}

function start({ projectId, relayUrl }: Settings): Promise<Client> {
  const core = new Core({ projectId, relayUrl, telemetryEnabled: false, logger: 'silent' });
  // The client reports its start even with telemetry off.
  core.eventClient.init = async () => {};
  // Only WalletConnect's relay passes attestations on, and each attempt holds a request back.
  if (relayUrl) core.verify.register = async () => undefined;
  const metadata = { name: 'chaintool', description: 'Review and sign', url: location.origin, icons: [] };
  return SignClient.init({ core, metadata, logger: 'silent' });
}

function toWallet(signer: Client, { topic, peer }: Session, chainId: number): Wallet {
  const chain = `eip155:${chainId}`;
  // Read afresh each time, since the wallet can update or end the session.
  const granted = (): Session['namespaces'][string][] =>
    signer.session.keys.includes(topic) ? Object.values(signer.session.get(topic).namespaces) : [];
  const accounts = (): string[] =>
    granted()
      .flatMap((namespace) => namespace.accounts)
      .filter((account) => account.startsWith(`${chain}:`))
      .map((account) => account.slice(chain.length + 1));
  const close = (): void => {
    signer.disconnect({ topic, reason: { code: USER_DISCONNECTED, message: 'Done' } }).catch(() => {});
  };
  if (accounts().length === 0) {
    close();
    throw new Stop(
      'Wrong network',
      `That wallet shared no account on chain ${chainId}. Add the network to it, then try again.`,
    );
  }
  const provider: Provider = {
    async request({ method, params }) {
      // Each request names its chain, so there is none to switch.
      if (method === 'eth_chainId') return `0x${chainId.toString(16)}`;
      if (method === 'eth_accounts' || method === 'eth_requestAccounts') return accounts();
      if (!granted().some((namespace) => namespace.methods.includes(method))) {
        throw Object.assign(new Error(`it does not offer ${method}`), { code: Code.unsupported });
      }
      return signer.request({ topic, chainId: chain, request: { method, params } }).catch(rethrow);
    },
  };
  return { id: topic, name: peer.metadata.name.slice(0, 40) || 'WalletConnect', provider, close };
}

/** WalletConnect has its own code for a refusal. */
function rethrow(error: unknown): never {
  throw hasCode(error, USER_REJECTED) ? Object.assign(new Error('refused'), { code: Code.refused }) : error;
}

function drawQR(text: string): Pairing['qr'] {
  const { size, data } = encode(text, { border: 4 });
  const modules = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : '')));
  return { size, path: modules.join('') };
}
