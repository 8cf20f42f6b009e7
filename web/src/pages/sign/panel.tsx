import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Review, TxStatus } from '../../api.js';
import { links } from '../../links.js';
import { Address, shorten } from '../../ui/address.js';
import { Busy, Card, Facts, Notice, type Tone } from '../../ui/blocks.js';
import { Prose, sentence } from '../../ui/prose.js';
import { ProblemNotice, WalletPicker } from '../../wallet/picker.js';
import { sameAddress, type Wallet } from '../../wallet/provider.js';
import { inspect } from '../../wallet/requests.js';
import { callsOf } from './compare.js';
import type { Signing } from './use-signing.js';

/** The end of the page: wallet, consents, the button, progress and outcome. */
export function SignPanel({ signing }: { signing: Signing }): VNode {
  const { review, outcome, problem, hashes, revokeUrl, busy, committed } = signing;
  const [wallet, setWallet] = useState<Wallet>();
  useEffect(() => () => wallet?.close?.(), [wallet]);
  const minutes = useMinutesLeft(review.expires);
  const open = review.ok && minutes > 0 && !committed;
  return (
    <Card title={outcome ? 'Outcome' : 'Sign'} aside={open && <small>Link expires in {duration(minutes)}</small>}>
      {outcome && <Outcome outcome={outcome} />}
      {problem && <ProblemNotice problem={problem} />}
      {hashes.length > 0 && (
        <Facts
          rows={hashes.map((hash) => ['Transaction', <Address value={hash} href={explorerUrl(review, hash)} />])}
        />
      )}
      {wallet && <Consent open={open} wallet={wallet} signing={signing} onLeave={() => setWallet(undefined)} />}
      {open && !wallet && <WalletPicker chainId={review.chain.id} onConnect={setWallet} />}
      {busy && <Busy>{busy}</Busy>}
      {!open && !committed && (
        <p class="muted">
          {review.ok ? 'This link has expired.' : 'This cannot be signed, for the reason at the top.'} Ask for a new
          link.
        </p>
      )}
      {revokeUrl && (
        <Notice tone="warning" title="An approval still stands">
          <p>It was mined, but the call that needed it was not.</p>
          <a class="button" href={links.sign(revokeUrl)}>
            Revoke the approval
          </a>
        </Notice>
      )}
    </Card>
  );
}

const explorerUrl = ({ chain }: Review, hash: string): string | undefined =>
  chain.explorer && `${chain.explorer.replace(/\/$/, '')}/tx/${hash}`;

const duration = (minutes: number): string => (minutes > 120 ? `${Math.floor(minutes / 60)} hours` : `${minutes} min`);

function useMinutesLeft(expires: string): number {
  const left = (): number => Math.ceil((Date.parse(expires) - Date.now()) / 60_000);
  const [minutes, setMinutes] = useState(left);
  useEffect(() => {
    const timer = setInterval(() => setMinutes(left()), 1000);
    return () => clearInterval(timer);
  }, [expires]);
  return minutes;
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

interface ConsentProps {
  /** Off, nothing is drawn, but the ticks are kept for the next call of a sequence. */
  open: boolean;
  wallet: Wallet;
  signing: Signing;
  onLeave(): void;
}

function Consent({ open, wallet, signing, onLeave }: ConsentProps): VNode | null {
  const { review, mined, oneByOne } = signing;
  const busy = Boolean(signing.busy);
  const state = useWalletState(wallet, busy);
  const wrongAccount = state && !state.accounts.some((account) => sameAddress(account, review.from));
  const wrongChain = state && state.chainId !== review.chain.id;

  // A consent is keyed by its words, so one whose words change must be given again.
  const [given, setGiven] = useState<string[]>([]);
  const needed = [
    ...new Set(
      review.risks
        .filter((risk) => risk.level === 'high')
        .map((risk) => `I accept this risk: ${sentence(risk.reason)}`),
    ),
    ...(review.used ? [`I want to send this again, on top of the ${review.sent.length} already sent.`] : []),
  ];

  // The button that had focus has just gone. Focus goes here and not to Sign, which a second Enter would press.
  const top = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => top.current?.focus(), []);

  if (!open) return null;
  const count = callsOf(review).length;
  let label = count === 1 ? 'Sign and send' : `Sign and send ${count} calls`;
  if (oneByOne) label = 'Sign one by one';
  if (mined > 0) label = `Continue with call ${mined + 1} of ${count}`;
  return (
    <>
      <div class="row spread connected" ref={top} tabIndex={-1}>
        <span>
          Connected to <bdi>{wallet.name}</bdi> {state && !wrongAccount && <code>{shorten(review.from)}</code>}
        </span>
        <button type="button" class="button quiet" disabled={busy} onClick={onLeave}>
          Change wallet
        </button>
      </div>
      {wrongAccount && signing.problem?.title !== 'Wrong account' && (
        <Notice tone="warning" title="Wrong account">
          <p>
            This was simulated for <code>{review.from}</code>, but your wallet offers{' '}
            <code>{state.accounts[0] ?? 'no account'}</code>. Select the right account in it.
          </p>
        </Notice>
      )}
      {wrongChain && !signing.problem && (
        <p class="muted">Your wallet will first be asked to switch to {review.chain.title}.</p>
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
        onClick={() => signing.sign(wallet.provider)}
      >
        {label}
      </button>
    </>
  );
}

function verdict({ status, matchesPrepared, differences }: TxStatus): [Tone, string] {
  if (status === 'failed') return ['danger', 'The transaction failed'];
  if (status !== 'mined') return ['warning', `The transaction was ${status}`];
  if (matchesPrepared === false) return ['danger', 'What was mined is not what you reviewed'];
  if (differences?.length) return ['warning', 'Mined, with a different outcome'];
  return ['success', matchesPrepared ? 'Mined, as reviewed' : 'Mined'];
}

function Outcome({ outcome }: { outcome: TxStatus }): VNode {
  const [tone, title] = verdict(outcome);
  return (
    <Notice tone={tone} title={title}>
      <p>
        <Prose text={outcome.humanSummary} />
      </p>
      {outcome.differences?.map((difference) => (
        <p key={difference}>
          <Prose text={difference} />
        </p>
      ))}
    </Notice>
  );
}
