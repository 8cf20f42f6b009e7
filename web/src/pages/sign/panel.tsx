import type { VNode } from 'preact';
import type { Review, TxStatus } from '../../api.ts';
import { links } from '../../links.ts';
import { Address } from '../../ui/address.tsx';
import { Busy, Card, Facts, Focused, Notice, type Tone } from '../../ui/blocks.tsx';
import { Prose } from '../../ui/prose.tsx';
import { ProblemNotice } from '../../wallet/picker.tsx';
import { callsOf } from './compare.ts';
import { Expiry, useMinutesLeft } from './expiry.tsx';
import { Gate } from './gate.tsx';
import type { Signing } from './use-signing.ts';

/** The end of the page: wallet, consents, the button, progress and outcome. */
export function SignPanel({ signing }: { signing: Signing }): VNode {
  const { review, outcome, problem, hashes, revokeUrl, busy, committed } = signing;
  const minutes = useMinutesLeft(review.expires);
  const open = review.ok && minutes > 0 && !committed;
  return (
    <Card title={outcome ? 'Outcome' : 'Sign'} aside={open && <Expiry minutes={minutes} />}>
      {(outcome || problem) && (
        <Focused>
          {outcome && <Outcome outcome={outcome} />}
          {problem && <ProblemNotice problem={problem} />}
        </Focused>
      )}
      {hashes.length > 0 && (
        <Facts
          rows={hashes.map((hash) => ['Transaction', <Address value={hash} href={explorerUrl(review, hash)} />])}
        />
      )}
      <Gate
        open={open}
        from={review.from}
        chain={review.chain}
        risks={review.risks}
        caution={
          review.used ? `I want to send this again, on top of the ${review.sent.length} already sent.` : undefined
        }
        label={buttonLabel(signing)}
        busy={Boolean(busy)}
        problem={problem}
        onSign={signing.sign}
      />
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

function buttonLabel({ review, mined, oneByOne }: Signing): string {
  const count = callsOf(review).length;
  if (mined > 0) return `Continue with call ${mined + 1} of ${count}`;
  if (oneByOne) return 'Sign one by one';
  return count === 1 ? 'Sign and send' : `Sign and send ${count} calls`;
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
