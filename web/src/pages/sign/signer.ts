import { ChaintoolError } from '@chaintool/sdk';
import { api, type Review, type TxStatus } from '../../api.ts';
import { describe, type Problem } from '../../wallet/problem.ts';
import { Code, hasCode, type Provider, Stop } from '../../wallet/provider.ts';
import { canBatch, sendBatch, sendTransaction, switchChain, verify, waitForBatch } from '../../wallet/requests.ts';
import { callsOf, covers } from './compare.ts';

const WAIT_SECONDS = 15;
const RETRY_MS = 1000;

const OUTAGE: Problem = {
  tone: 'warning',
  title: 'The status is not available just now',
  advice: 'It was sent, so do not sign it again. This page keeps asking; your wallet also shows its status.',
};

const UNSEEN: Problem = {
  tone: 'info',
  title: 'The network has not seen it yet',
  advice:
    'Your wallet may send privately, or wait for other signers as a Safe does. Check there, and do not sign again.',
};

export interface SignerState {
  /** The review on the screen. Nothing but its calls is ever sent. */
  review: Review;
  /** What is being waited for. */
  busy?: string;
  /** Why the last attempt stopped. */
  problem?: Problem;
  hashes: string[];
  /** How many of the calls are mined. */
  mined: number;
  /** Set once the wallet has declined a batch. */
  oneByOne?: boolean;
  /** Set while something may be on its way, and at the end: the button must not come back. */
  committed?: boolean;
  outcome?: TxStatus;
  /** A link that takes back approvals which were mined in vain. */
  revokeUrl?: string;
}

/** Takes one link's calls to a wallet, and follows them until they are mined. */
export class Signer {
  private readonly lifetime = new AbortController();
  private readonly handoff: string;
  private readonly onChange: (state: SignerState) => void;
  private state: SignerState;

  constructor(handoff: string, state: SignerState, onChange: (state: SignerState) => void) {
    this.handoff = handoff;
    this.state = state;
    this.onChange = onChange;
  }

  /** Stops at the next step; the user has left this link. */
  close(): void {
    this.lifetime.abort();
  }

  /** Sends the calls that are not yet mined. */
  async sign(provider: Provider): Promise<void> {
    if (this.state.busy || this.state.committed) return;
    const { chain, from } = this.state.review;
    this.update({ busy: 'Checking your wallet…', problem: undefined, revokeUrl: undefined });
    try {
      await switchChain(provider, chain);
      const batch =
        this.state.review.before.length > 0 &&
        this.state.mined === 0 &&
        !this.state.oneByOne &&
        (await canBatch(provider, chain, from));
      // Once a call is mined, simulating the sequence would count it twice.
      if (this.state.mined === 0) await this.reviewAgain();
      if (!(batch && (await this.sendTogether(provider)))) await this.sendInTurn(provider);
    } catch (error) {
      this.update({ problem: describe(error) });
    }
    await this.offerRevocation();
    this.update({ busy: undefined });
  }

  private update(change: Partial<SignerState>): void {
    this.state = { ...this.state, ...change };
    this.onChange(this.state);
  }

  private async reviewAgain(): Promise<void> {
    this.update({ busy: 'Simulating once more…' });
    const shown = this.state.review;
    const review = await api.reviewHandoff({ handoff: this.handoff }, this.lifetime);
    this.update({ review });
    if (!review.ok || !covers(shown, review)) {
      throw new Stop(
        'The outcome has changed',
        'Nothing was sent. The page now shows the new simulation: read it again.',
      );
    }
  }

  /** The last thing before each request to sign. */
  private async lastCheck(provider: Provider): Promise<void> {
    const { chain, from, expires } = this.state.review;
    if (Date.now() >= Date.parse(expires)) throw new Stop('This link has expired', 'Ask for a new one.');
    await verify(provider, chain, from);
    this.lifetime.signal.throwIfAborted();
  }

  /** Returns false if the wallet turns out not to have the method. */
  private async sendTogether(provider: Provider): Promise<boolean> {
    const { review } = this.state;
    await this.lastCheck(provider);
    this.update({ busy: 'Confirm the batch in your wallet…' });
    let id: string;
    try {
      id = await sendBatch(provider, review.chain, review.from, callsOf(review));
    } catch (error) {
      if (hasCode(error, Code.unsupported, Code.noSuchMethod)) return false;
      if (!hasCode(error, Code.unsupportedChain, Code.batchTooLarge, Code.upgradeRefused, Code.notAtomic)) throw error;
      this.update({ oneByOne: true });
      throw new Stop('Your wallet did not take the batch', 'Nothing was sent. You can sign the calls one by one.');
    }
    this.update({ busy: 'Sent. Waiting for it to be mined…', committed: true });
    const { succeeded, hashes } = await waitForBatch(provider, id, this.lifetime.signal);
    let outcome: TxStatus | undefined;
    for (const hash of hashes) outcome = await this.follow(hash);
    if (!outcome) throw new Error('it named no transaction for the batch');
    // A smart account's transaction can be mined although the calls in it failed.
    this.update({
      outcome: succeeded ? outcome : { ...outcome, status: 'failed' },
      mined: succeeded ? callsOf(review).length : 0,
    });
    return true;
  }

  private async sendInTurn(provider: Provider): Promise<void> {
    const calls = callsOf(this.state.review);
    for (const tx of calls.slice(this.state.mined)) {
      const step = this.state.mined + 1;
      const which = calls.length > 1 ? `call ${step} of ${calls.length}` : 'the transaction';
      await this.lastCheck(provider);
      this.update({ busy: `Confirm ${which} in your wallet…` });
      const hash = await sendTransaction(provider, tx);
      this.update({ busy: `Waiting for ${which} to be mined…`, committed: true });
      const outcome = await this.follow(hash);
      const asPrepared = outcome.status === 'mined' && outcome.matchesPrepared !== false;
      if (asPrepared) this.update({ mined: step });
      if (!asPrepared || step === calls.length) return this.update({ outcome });
      this.update({ committed: false });
    }
  }

  /** Reports a hash and waits for its end. The transaction is out, so an outage is waited out too. */
  private async follow(hash: string): Promise<TxStatus> {
    const { handoff, lifetime } = this;
    this.update({ hashes: [...this.state.hashes, hash] });
    let reported = false;
    for (;;) {
      try {
        // The status is worth having even when the report is refused.
        if (!reported) reported = await api.reportHandoff({ handoff, hash }, lifetime).then(Boolean, () => false);
        const status = await api.txStatus({ handoff, hash, wait: WAIT_SECONDS }, lifetime);
        this.update({ problem: status.status === 'unknown' ? UNSEEN : undefined });
        if (status.replacedBy) {
          // A wallet speeds a transaction up by sending the same call again.
          const replacement = await api.txStatus({ handoff, hash: status.replacedBy }, lifetime);
          if (replacement.matchesPrepared) return this.follow(status.replacedBy);
        }
        if (status.status !== 'pending' && status.status !== 'unknown') return status;
      } catch (error) {
        if (!(error instanceof ChaintoolError)) throw error;
        this.update({ problem: OUTAGE });
      }
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  private async offerRevocation(): Promise<void> {
    const { mined, review, outcome } = this.state;
    if (mined === 0 || mined === callsOf(review).length) return;
    const status = outcome?.revoke
      ? outcome
      : await api.txStatus({ handoff: this.handoff }, this.lifetime).catch(() => undefined);
    this.update({ revokeUrl: status?.revoke?.url });
  }
}
