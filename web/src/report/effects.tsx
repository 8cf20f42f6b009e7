import type { Schemas } from '@chaintool/sdk';
import type { ComponentChildren, VNode } from 'preact';
import type { Report, Risk } from '../api.ts';
import { Address } from '../ui/address.tsx';
import { Badge, Fold, Notice, type Tone } from '../ui/blocks.tsx';
import { Icon, type IconName } from '../ui/icon.tsx';
import { Prose, sentence } from '../ui/prose.tsx';
import { sameAddress } from '../wallet/provider.ts';

type Labels = Report['labels'];
type AssetChange = Schemas['AssetChange'];

/** What a sequence does to assets and rights. A report has all of it; a proposed fix, a part. */
type Changes = Pick<Report, 'assetChanges' | 'approvals'> & Partial<Report>;

const RISK_LEVELS: [level: string, tone: Tone, title: string][] = [
  ['high', 'danger', 'High risk'],
  ['medium', 'warning', 'Take care'],
];

/** The risks that are alarms, worst first. */
export function Alarms({ risks }: { risks: Risk[] }): VNode {
  return (
    <>
      {RISK_LEVELS.flatMap(([level, tone, title]) =>
        risks
          .filter((risk) => risk.level === level)
          .map((risk) => (
            <Notice key={risk.code + risk.reason} tone={tone} title={title}>
              <p>
                <Prose text={risk.reason} />
              </p>
            </Notice>
          )),
      )}
    </>
  );
}

/** The risks that are merely worth knowing. */
export const asides = (risks: Risk[]): string[] =>
  risks.filter(({ level }) => level === 'info').map(({ reason }) => reason);

/** Quiet notes, such as what a report does not know or left out. */
export function Remarks({ lines }: { lines?: string[] }): VNode | null {
  if (!lines?.length) return null;
  return (
    <ul class="remarks">
      {lines.map((line) => (
        <li key={line}>
          <Icon name="info" />
          <span>
            <Prose text={line} />
          </span>
        </li>
      ))}
    </ul>
  );
}

interface EffectProps {
  tone: Tone | 'plain';
  icon: IconName;
  what: string;
  amount: string;
  flags?: (string | false | undefined)[];
  children?: ComponentChildren;
}

function Effect({ tone, icon, what, amount, flags = [], children }: EffectProps): VNode {
  return (
    <li class={`effect ${tone}`}>
      <span class="disc">
        <Icon name={icon} />
      </span>
      <div>
        <div class="row spread">
          <span>{what}</span>
          <bdi class="quantity">{amount}</bdi>
        </div>
        {children}
        <div class="row">
          {flags.filter(Boolean).map((flag) => (
            <Badge key={flag} tone="warning">
              {flag}
            </Badge>
          ))}
        </div>
      </div>
    </li>
  );
}

function Party({ part, address, labels }: { part: string; address: string; labels?: Labels }): VNode {
  return (
    <p class="party">
      <small>{part}</small> <Address value={address} label={labels?.[address]} />
    </p>
  );
}

function Change({ change, mine, labels }: { change: AssetChange; mine: boolean; labels: Labels }): VNode {
  const loss = change.delta.startsWith('-');
  return (
    <Effect
      tone={mine && !loss ? 'success' : 'plain'}
      icon={loss ? 'out' : 'in'}
      what={mine ? (loss ? 'Leaves' : 'Arrives') : `Another account ${loss ? 'loses' : 'gains'}`}
      amount={change.formatted}
      flags={[
        change.lookAlike && `Imitates the token at ${change.lookAlike}`,
        change.claimed && 'Its events claim another amount',
        change.unconfirmed && 'Only events vouch for this',
      ]}
    >
      {!mine && <Party part="Account" address={change.holder} labels={labels} />}
      {change.asset !== 'native' && <Party part="Token" address={change.asset} />}
    </Effect>
  );
}

/** The sender's asset changes, every approval and change of control, and then other accounts' changes. */
export function Effects({ changes, sender }: { changes: Changes; sender: string }): VNode {
  const { assetChanges, approvals, control = [], labels, effectsUnknown } = changes;
  const mine = assetChanges.filter((change) => sameAddress(change.holder, sender));
  const others = assetChanges.filter((change) => !mine.includes(change));
  const key = (change: AssetChange): string => change.holder + change.asset + change.tokenId;
  return (
    <>
      {effectsUnknown && (
        <Notice tone="warning" title="These effects may be incomplete">
          <p>More may move than is shown here.</p>
        </Notice>
      )}
      {mine.length + approvals.length + control.length === 0 && !effectsUnknown && (
        <p class="muted">Nothing leaves or reaches the sender, apart from the fee.</p>
      )}
      <ul class="list">
        {mine.map((change) => (
          <Change key={key(change)} change={change} labels={labels} mine />
        ))}
        {approvals.map((approval, i) => (
          <Effect
            key={i}
            tone={
              approval.revoked ? 'success' : approval.unlimited || approval.kind === 'operator' ? 'danger' : 'warning'
            }
            icon="key"
            what={approval.revoked ? 'Approval removed' : 'Approval'}
            amount={approval.formatted}
            flags={[
              approval.spenderHasCode === false && !approval.revoked && 'The spender is not a contract',
              approval.lookAlike && `Imitates the token at ${approval.lookAlike}`,
              approval.silent && 'No event announces it',
              approval.unconfirmed && 'Only an event vouches for this',
            ]}
          >
            {!sameAddress(approval.owner, sender) && <Party part="Owner" address={approval.owner} labels={labels} />}
            <Party part="Spender" address={approval.spender} labels={labels} />
            <Party part="Token" address={approval.asset} />
          </Effect>
        ))}
        {control.map((change, i) => (
          <Effect key={i} tone={change.initial ? 'plain' : 'danger'} icon="key" what="Control changes" amount="">
            <p>{sentence(change.formatted)}</p>
            <Party part="Contract" address={change.contract} labels={labels} />
          </Effect>
        ))}
      </ul>
      {others.length > 0 && (
        // When nothing comes back, these are the recipients, whom the signer must see.
        <Fold
          title={`Other accounts (${new Set(others.map((change) => change.holder)).size})`}
          open={mine.every(({ delta }) => delta.startsWith('-'))}
        >
          <ul class="list">
            {others.map((change) => (
              <Change key={key(change)} change={change} labels={labels} mine={false} />
            ))}
          </ul>
        </Fold>
      )}
    </>
  );
}

/** What ran inside the transaction and can fail on its own, such as user operations. */
export function Operations({ operations }: { operations: Schemas['Operation'][] }): VNode {
  return (
    <ul class="list">
      {operations.map((operation, i) => (
        <li key={i}>
          <div class="row spread">
            <Address value={operation.account} />
            <Badge tone={operation.success ? 'success' : 'danger'}>{operation.success ? 'Succeeded' : 'Failed'}</Badge>
          </div>
          {operation.reason && <p class="muted">{operation.reason}</p>}
        </li>
      ))}
    </ul>
  );
}
