import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Copy } from '../ui/address.tsx';
import { Busy, Empty, Notice } from '../ui/blocks.tsx';
import { Icon } from '../ui/icon.tsx';
import { useTask } from '../ui/use-request.ts';
import { useWallets } from './discovery.ts';
import { describe, type Problem } from './problem.ts';
import { Stop, type Wallet } from './provider.ts';
import { connect } from './requests.ts';
import type { Pairing } from './walletconnect.ts';

const RELAY_TIMEOUT_MS = 30_000;
const { walletconnectProject: projectId, walletconnectRelay: relayUrl } = document.body.dataset;

export function ProblemNotice({ problem: { tone, title, advice } }: { problem: Problem }): VNode {
  return (
    <Notice tone={tone} title={title}>
      <p>{advice}</p>
    </Notice>
  );
}

/** Lets the user connect a browser wallet or, if the operator turned it on, one over WalletConnect. */
export function WalletPicker({ chainId, onConnect }: { chainId: number; onConnect(wallet: Wallet): void }): VNode {
  const wallets = useWallets();
  const task = useTask<void>();
  const [pairing, setPairing] = useState<Pairing>();

  const pick = (find: (signal: AbortSignal) => Promise<Wallet>): void => {
    setPairing(undefined);
    task.run(async (signal) => {
      const wallet = await find(signal);
      await connect(wallet.provider);
      if (signal.aborted) wallet.close?.();
      else onConnect(wallet);
    });
  };
  const scan = async (signal: AbortSignal): Promise<Wallet> => {
    const { pair } = await import('./walletconnect.ts');
    const offer = await Promise.race([
      pair({ projectId: projectId ?? '', relayUrl: relayUrl || undefined }, chainId),
      relayTimeout(),
    ]);
    if (!signal.aborted) setPairing(offer);
    return offer.wallet;
  };

  if (task.loading) {
    return (
      <>
        {pairing ? <PairingCode pairing={pairing} /> : <Busy>Connecting…</Busy>}
        <button type="button" class="button" onClick={task.clear}>
          Cancel
        </button>
      </>
    );
  }
  return (
    <>
      {task.error !== undefined && <ProblemNotice problem={describe(task.error)} />}
      {wallets.length === 0 && (
        <Empty>No wallet was found in this browser. Open this link in a browser or wallet app that has one.</Empty>
      )}
      {wallets.map((wallet) => (
        <button key={wallet.id} type="button" class="button large" onClick={() => pick(async () => wallet)}>
          {wallet.icon ? <img src={wallet.icon} alt="" /> : <Icon name="wallet" />}
          Connect {wallet.name}
        </button>
      ))}
      {projectId && (
        <button type="button" class="button large" onClick={() => pick(scan)}>
          <Icon name="scan" />
          WalletConnect
        </button>
      )}
    </>
  );
}

/** WalletConnect's client retries a dead relay for minutes without a word. */
function relayTimeout(): Promise<never> {
  const stop = new Stop(
    'WalletConnect does not answer',
    'Check your connection. If it is fine, the project id may be wrong.',
  );
  return new Promise((_, reject) => setTimeout(reject, RELAY_TIMEOUT_MS, stop));
}

function PairingCode({ pairing: { uri, qr } }: { pairing: Pairing }): VNode {
  return (
    <div class="pairing">
      <svg viewBox={`0 0 ${qr.size} ${qr.size}`} role="img" aria-label="WalletConnect QR code">
        <path d={qr.path} />
      </svg>
      <p>Scan this code with your wallet.</p>
      <div class="row">
        <a class="button quiet" href={uri}>
          Open in a wallet app
        </a>
        <Copy text={uri} what="pairing link" labelled />
      </div>
    </div>
  );
}
