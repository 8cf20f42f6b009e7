import type { Output } from '@chaintool/sdk';
import type { VNode } from 'preact';
import { api } from '../api.ts';
import { links } from '../links.ts';
import { Effects, Operations, Remarks } from '../report/effects.tsx';
import { AssetFlow } from '../report/flow.tsx';
import { CallTree, Events, StateDiff } from '../report/trace.tsx';
import { Address } from '../ui/address.tsx';
import { Badge, Card, Facts, Notice, type Tone } from '../ui/blocks.tsx';
import { Prose } from '../ui/prose.tsx';
import { Loaded } from '../ui/states.tsx';
import { useQuery } from '../ui/use-request.ts';

const STATUSES: Record<string, [Tone, string]> = {
  success: ['success', 'Succeeded'],
  failed: ['danger', 'Failed'],
  pending: ['warning', 'Pending'],
};

export function TransactionPage({ chain, hash }: { chain: string; hash: string }): VNode {
  const query = useQuery((signal) => api.decodeTx({ chain, hash, detail: 'full' }, { signal }), []);
  const status = query.value && STATUSES[query.value.status];
  return (
    <>
      <div class="heading">
        <div class="row">
          <h1>Transaction</h1>
          {status && <Badge tone={status[0]}>{status[1]}</Badge>}
        </div>
        {query.value && <Address value={query.value.hash} />}
      </div>
      <Loaded query={query} waiting="Replaying the transaction…">
        {(tx) => <Transaction chain={chain} tx={tx} />}
      </Loaded>
    </>
  );
}

function Transaction({ chain, tx }: { chain: string; tx: Output<'decode_tx'> }): VNode {
  const contract = (address?: string): VNode | undefined =>
    address ? (
      <Address value={address} label={tx.labels?.[address]} href={links.contract(chain, address)} />
    ) : undefined;
  const time =
    tx.time && new Date(tx.time * 1000).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'long' });
  return (
    <>
      {tx.status === 'pending' && (
        <Notice tone="warning" title="Not mined yet">
          <p>What follows is a simulation on the latest block.</p>
        </Notice>
      )}
      <div class="columns even">
        <Card title="Summary" aside={tx.explorer && <a href={tx.explorer}>Open in the explorer</a>}>
          <p class="summary">
            <Prose text={tx.humanSummary} />
          </p>
          <Facts
            rows={[
              ['From', <Address value={tx.from} />],
              ['To', contract(tx.to)],
              ['Created', contract(tx.created)],
              ['Block', tx.status !== 'pending' && `${tx.block.toLocaleString('en')} on ${chain}`],
              ['Time', time],
              ['Fee', tx.fee && `${tx.fee.formatted} for ${tx.gasUsed.toLocaleString('en')} gas`],
            ]}
          />
          <Remarks lines={[...tx.unknown, ...(tx.omitted ?? [])]} />
        </Card>
        <Card title="What changed for the sender">
          {tx.revert && (
            <Notice tone="danger" title="It reverted">
              <p>
                Reason: <code>{tx.revert.reason}</code>
              </p>
              {contract(tx.revert.contract)}
            </Notice>
          )}
          <Effects changes={tx} sender={tx.from} />
        </Card>
      </div>
      {tx.operations?.length ? (
        <Card title="Operations">
          <Operations operations={tx.operations} />
        </Card>
      ) : null}
      <Card title="Asset flow">
        <AssetFlow report={tx} sender={tx.from} />
      </Card>
      <Card title="Calls">
        <CallTree report={tx} />
      </Card>
      <Card title="State changes">
        <StateDiff report={tx} />
      </Card>
      <Card title="Events">
        <Events report={tx} />
      </Card>
    </>
  );
}
