import type { Output } from '@chaintool/sdk';
import type { VNode } from 'preact';
import { api } from '../../api.ts';
import { Alarms, asides, Effects, Remarks } from '../../report/effects.tsx';
import { Values } from '../../report/values.tsx';
import { Address, Copy } from '../../ui/address.tsx';
import { Busy, Card, Facts, Focused, Notice } from '../../ui/blocks.tsx';
import { Prose } from '../../ui/prose.tsx';
import { Loaded } from '../../ui/states.tsx';
import { useQuery, useTask } from '../../ui/use-request.ts';
import { ProblemNotice } from '../../wallet/picker.tsx';
import { describe } from '../../wallet/problem.ts';
import { type Provider, Stop } from '../../wallet/provider.ts';
import { signMessage, switchChain, verify } from '../../wallet/requests.ts';
import { Expiry, useMinutesLeft } from './expiry.tsx';
import { Gate } from './gate.tsx';

type SignatureReview = Output<'review_signature'>;

/** A link that asks for the signature of a message or of typed data. */
export function MessageHandoff({ handoff }: { handoff: string }): VNode {
  const query = useQuery((signal) => api.reviewSignature({ handoff }, { signal }), []);
  return (
    <Loaded query={query} waiting="Reading the message…">
      {(review) => (
        <>
          <MessageDetails review={review} />
          <MessagePanel review={review} />
        </>
      )}
    </Loaded>
  );
}

function MessageDetails({ review: { explanation, chain, from, lines } }: { review: SignatureReview }): VNode {
  const { risks, typedData, simulation, approvals = [], unknown, omitted = [] } = explanation;
  // A message is simulated when it is a Safe's transaction, and then it is the Safe that acts.
  const safe = typedData?.domain.find(({ name }) => name === 'verifyingContract')?.value;
  return (
    <>
      <Alarms risks={risks} />
      <Card title="Summary">
        <p class="summary">
          <Prose text={explanation.humanSummary} />
        </p>
        <Facts
          rows={[
            ['Network', chain && `${chain.title} (chain ${chain.id})`],
            ['Your account', <Address value={from} />],
          ]}
        />
        <Remarks lines={[...asides(risks), ...unknown, ...omitted]} />
      </Card>
      {approvals.length > 0 && (
        <Card title="What the signature allows">
          <Effects changes={{ assetChanges: [], approvals }} sender={from} />
        </Card>
      )}
      {simulation?.success && (
        <Card title="What changes once it is used">
          <Effects changes={simulation} sender={String(safe ?? from)} />
        </Card>
      )}
      <Card title="What you sign" aside={<small>Written by whoever asks for it</small>}>
        {lines && <pre class="whole">{lines.join('\n')}</pre>}
        {typedData && (
          <>
            <h3>
              <bdi>{typedData.primaryType}</bdi>
            </h3>
            <Values values={typedData.message} />
            <h3>Domain</h3>
            <Values values={typedData.domain} />
            <Facts
              rows={[
                ['Digest', <code>{typedData.digest}</code>],
                ['Not signed', typedData.unsigned?.join(', ')],
              ]}
            />
          </>
        )}
      </Card>
    </>
  );
}

function MessagePanel({ review: { explanation, chain, from, expires, request } }: { review: SignatureReview }): VNode {
  const minutes = useMinutesLeft(expires);
  const task = useTask<string>();
  const signature = task.value;
  const problem = task.error === undefined ? undefined : describe(task.error);
  const open = request !== undefined && minutes > 0 && !signature;
  const sign = (provider: Provider): void =>
    task.run(async (signal) => {
      if (chain) await switchChain(provider, chain);
      await verify(provider, chain, from);
      if (!request || Date.now() >= Date.parse(expires)) throw new Stop('This link has expired', 'Ask for a new one.');
      signal.throwIfAborted();
      return signMessage(provider, request);
    });
  return (
    <Card title={signature ? 'Outcome' : 'Sign'} aside={open && <Expiry minutes={minutes} />}>
      {problem && (
        <Focused>
          <ProblemNotice problem={problem} />
        </Focused>
      )}
      <Gate
        open={open}
        from={from}
        chain={chain}
        risks={explanation.risks}
        label="Sign the message"
        busy={Boolean(task.loading)}
        problem={problem}
        onSign={sign}
      />
      {task.loading && <Busy>Confirm the message in your wallet…</Busy>}
      {!open && !signature && <p class="muted">This link has expired. Ask for a new link.</p>}
      {signature && (
        <Focused>
          <Notice tone="success" title="Signed">
            <p>
              This page sends the signature nowhere. Anyone who holds it can use it, so give it only to whoever asked.
            </p>
          </Notice>
          <pre>{signature}</pre>
          <Copy text={signature} what="signature" labelled />
        </Focused>
      )}
    </Card>
  );
}
