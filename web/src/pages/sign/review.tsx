import type { VNode } from 'preact';
import type { Review, UnsignedTx } from '../../api.ts';
import { Confidence } from '../../report/confidence.tsx';
import { Alarms, asides, Effects, Remarks } from '../../report/effects.tsx';
import { CallTree, Events, StateDiff } from '../../report/trace.tsx';
import { Values } from '../../report/values.tsx';
import { Address } from '../../ui/address.tsx';
import { Badge, Card, Facts, Fold, Notice } from '../../ui/blocks.tsx';
import { Prose, sentence } from '../../ui/prose.tsx';
import { callsOf } from './compare.ts';

const REFUSALS: Record<string, string> = {
  WOULD_FAIL: 'This transaction would fail',
  BREAKS_EXPECT: 'This transaction no longer does what was intended',
  EXPIRED: 'This link has expired',
};

/** All that the user must see before the button. */
export function ReviewDetails({ review }: { review: Review }): VNode {
  const { simulation, chain, refusal, from } = review;
  const calls = callsOf(review);
  return (
    <>
      {refusal && (
        <Notice tone="danger" title={REFUSALS[refusal.code] ?? 'This transaction cannot be signed'}>
          <p>
            <Prose text={refusal.reason} />
          </p>
        </Notice>
      )}
      {review.used && (
        <Notice tone="warning" title="This link was already used">
          <p>Signing again makes a second transaction. Already sent:</p>
          {review.sent.map((hash) => (
            <Address key={hash} value={hash} />
          ))}
        </Notice>
      )}
      <Alarms risks={review.risks} />
      <Card
        title="Summary"
        aside={
          <span class="row">
            {review.ok && <Badge tone="success">Simulated at block {simulation.block.toLocaleString('en')}</Badge>}
            {chain.testnet && <Badge>Test network</Badge>}
          </span>
        }
      >
        <p class="summary">
          <Prose text={review.humanSummary} />
        </p>
        <Facts
          rows={[
            ['Network', `${chain.title} (chain ${chain.id})`],
            ['Your account', <Address value={from} />],
            ['Estimated fee', review.ok && simulation.fee?.formatted],
            ['Limits checked', review.expect && limits(review.expect)],
          ]}
        />
        <Remarks lines={asides(review.risks)} />
      </Card>
      {simulation.success && (
        <Card title="What changes for you">
          <Effects changes={simulation} sender={from} />
          <Remarks lines={simulation.unknown} />
        </Card>
      )}
      <Card title={calls.length > 1 ? `${calls.length} calls, in this order` : 'The call'}>
        <div class="list">
          {calls.map((tx, i) => (
            <CallStep key={i} tx={tx} index={i} review={review} />
          ))}
          <Fold title="Call tree, events and storage">
            <h3>Calls</h3>
            <CallTree report={simulation} />
            <h3>Events</h3>
            <Events report={simulation} />
            <h3>Storage</h3>
            <StateDiff report={simulation} />
            <Remarks lines={simulation.omitted} />
          </Fold>
        </div>
      </Card>
    </>
  );
}

function limits({ spendAtMost = [], receiveAtLeast = [] }: NonNullable<Review['expect']>): string {
  const bounds = [
    ...spendAtMost.map(({ amount }) => `spend at most ${amount}`),
    ...receiveAtLeast.map(({ amount }) => `receive at least ${amount}`),
  ];
  return sentence([...bounds, bounds.length ? 'no other loss or approval' : 'no loss or approval'].join('; '));
}

function nameOf({ to, data }: UnsignedTx, decoded?: string): string {
  if (!to) return 'New contract';
  return data === '0x' ? 'Plain transfer' : (decoded ?? data.slice(0, 10));
}

function CallStep({ tx, index, review: { simulation } }: { tx: UnsignedTx; index: number; review: Review }): VNode {
  const decoded = simulation.calls[index];
  return (
    <Fold
      title={
        <span class="step">
          <span class="row">
            <code class="name">{nameOf(tx, decoded?.function)}</code>
            {decoded?.confidence && <Confidence level={decoded.confidence} />}
          </span>
          {tx.to && (
            <small>
              to <bdi>{simulation.labels?.[tx.to]}</bdi> <code>{tx.to}</code>
            </small>
          )}
        </span>
      }
    >
      <Values values={decoded?.args ?? []} />
      <h3>As your wallet gets it</h3>
      <pre>{JSON.stringify(tx, null, 2)}</pre>
    </Fold>
  );
}
