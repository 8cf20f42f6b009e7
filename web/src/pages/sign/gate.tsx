import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ChainInfo, Risk } from '../../api.ts';
import { shorten } from '../../ui/address.tsx';
import { Focused, Notice } from '../../ui/blocks.tsx';
import { Prose, sentence } from '../../ui/prose.tsx';
import { WalletPicker } from '../../wallet/picker.tsx';
import type { Problem } from '../../wallet/problem.ts';
import { type Provider, sameAddress, type Wallet } from '../../wallet/provider.ts';
import { inspect } from '../../wallet/requests.ts';

/** WalletConnect needs a chain even for plain text, and every wallet knows this one. */
const ETHEREUM = 1;

interface GateProps {
  /** Off, nothing is drawn, but the wallet and the ticks are kept for the next call of a sequence. */
  open: boolean;
  from: string;
  chain?: ChainInfo;
  /** Each high one needs a tick. */
  risks: Risk[];
  /** One more statement to tick. */
  caution?: string;
  label: string;
  busy: boolean;
  /** What the page already shows as the reason for the last stop. */
  problem?: Problem;
  onSign(provider: Provider): void;
}

/** What stands before a signature: a wallet with the right account, the user's consents, and the button. */
export function Gate(props: GateProps): VNode | null {
  const [wallet, setWallet] = useState<Wallet>();
  useEffect(() => () => wallet?.close?.(), [wallet]);
  if (wallet) return <Consent {...props} wallet={wallet} onLeave={() => setWallet(undefined)} />;
  return props.open ? <WalletPicker chainId={props.chain?.id ?? ETHEREUM} onConnect={setWallet} /> : null;
}

type WalletState = Awaited<ReturnType<typeof inspect>>;

/** Follows the wallet's account and chain, for display. They are read again before each send. */
function useWalletState({ provider }: Wallet, busy: boolean): WalletState | undefined {
  const [state, setState] = useState<WalletState>();
  useEffect(() => {
    const read = (): void => void inspect(provider).then(setState, () => setState(undefined));
    const events = ['accountsChanged', 'chainChanged'];
    read();
    for (const event of events) provider.on?.(event, read);
    // Not every wallet sends the events.
    addEventListener('focus', read);
    return () => {
      for (const event of events) provider.removeListener?.(event, read);
      removeEventListener('focus', read);
    };
  }, [provider, busy]);
  return state;
}

function Consent(props: GateProps & { wallet: Wallet; onLeave(): void }): VNode | null {
  const { open, from, chain, risks, caution, label, busy, problem, onSign, wallet, onLeave } = props;
  const state = useWalletState(wallet, busy);
  const wrongAccount = state && !state.accounts.some((account) => sameAddress(account, from));

  // A consent is keyed by its words, so one whose words change must be given again.
  const [given, setGiven] = useState<string[]>([]);
  const high = risks.filter(({ level }) => level === 'high');
  const needed = [...new Set(high.map(({ reason }) => `I accept this risk: ${sentence(reason)}`))].concat(
    caution ?? [],
  );

  if (!open) return null;
  return (
    <>
      {/* Focus goes here and not to Sign, which a second Enter would press. */}
      <Focused class="row spread">
        <span>
          Connected to <bdi>{wallet.name}</bdi> {state && !wrongAccount && <code>{shorten(from)}</code>}
        </span>
        <button type="button" class="button quiet" disabled={busy} onClick={onLeave}>
          Change wallet
        </button>
      </Focused>
      {wrongAccount && problem?.title !== 'Wrong account' && (
        <Notice tone="warning" title="Wrong account">
          <p>
            This is meant for <code>{from}</code>, but your wallet offers{' '}
            <code>{state.accounts[0] ?? 'no account'}</code>. Select the right account in it.
          </p>
        </Notice>
      )}
      {chain && state && state.chainId !== chain.id && !problem && (
        <p class="muted">Your wallet will first be asked to switch to {chain.title}.</p>
      )}
      {needed.map((words) => (
        <label key={words} class="consent">
          <input
            type="checkbox"
            checked={given.includes(words)}
            disabled={busy}
            onChange={(event) =>
              setGiven(event.currentTarget.checked ? [...given, words] : given.filter((w) => w !== words))
            }
          />
          <span>
            <Prose text={words} />
          </span>
        </label>
      ))}
      <button
        type="button"
        class="button primary large"
        disabled={busy || wrongAccount || !needed.every((words) => given.includes(words))}
        onClick={() => onSign(wallet.provider)}
      >
        {label}
      </button>
    </>
  );
}
