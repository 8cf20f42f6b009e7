import type { Schemas } from '@chaintool/sdk';
import type { VNode } from 'preact';
import type { Prepared } from '../api.ts';
import { links } from '../links.ts';
import { Facts, Notice } from '../ui/blocks.tsx';
import { Prose } from '../ui/prose.tsx';
import { Alarms, asides, Remarks } from './effects.tsx';

interface PreparedProps {
  prepared: Prepared;
  /** Prepares the call again, after the approvals that the server proposes. */
  onFix?(before: Schemas['Fix']['before']): void;
}

/** A simulated write in brief, with the way to the signing page or the reason why there is none. */
export function PreparedResult({ prepared, onFix }: PreparedProps): VNode {
  const { ok, refusal, humanSummary, risks, conversions = [], handoff, fix } = prepared;
  return (
    <>
      <Notice tone={ok ? 'success' : 'danger'} title={ok ? 'The simulation succeeds' : 'This would not go through'}>
        <p>
          <Prose text={refusal?.reason ?? humanSummary} />
        </p>
      </Notice>
      <Facts rows={conversions.map(({ input, value }) => [input, <code>{value}</code>])} />
      <Alarms risks={risks} />
      <Remarks lines={asides(risks)} />
      {handoff && (
        <a class="button primary large" href={links.sign(handoff.url)}>
          Review and sign
        </a>
      )}
      {fix && onFix && (
        <Notice tone="info" title="It would with an approval first">
          <p>
            <Prose text={fix.humanSummary} />
          </p>
          <button type="button" class="button" onClick={() => onFix(fix.before)}>
            Add the approval
          </button>
        </Notice>
      )}
    </>
  );
}
