import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { AccountField, useAccount } from '../../forms/account.tsx';
import { CallForm, type Filled, type Operation } from '../../forms/call-form.tsx';
import { parseArgs } from '../../forms/draft.ts';
import { read, write } from '../../forms/operations.ts';
import { unitsOf } from '../../forms/param-input.tsx';
import { links, queryParam } from '../../links.ts';
import { Confidence } from '../../report/confidence.tsx';
import { Remarks } from '../../report/effects.tsx';
import { Badge, Card, Empty, Field, Fold, Notice, TextInput } from '../../ui/blocks.tsx';
import type { Contract } from './page.tsx';

type Fn = Contract['functions'][number];

const isRead = ({ stateMutability }: Fn): boolean => stateMutability === 'view' || stateMutability === 'pure';

/** The function and inputs that the page's URL names, or what is wrong with them. */
function sharedCall(functions: Fn[]): { fn?: Fn; args?: unknown[]; fault?: string } {
  const ref = queryParam('fn');
  if (!ref) return {};
  const [fn, ...overloads] = functions.filter(({ name, selector }) => name === ref || selector === ref.toLowerCase());
  if (!fn) return { fault: 'This contract has no function by the name or selector in the link.' };
  if (overloads.length > 0) return { fault: 'Several functions have the name in the link. Choose one below.' };
  if (!queryParam('args')) return { fn };
  const args = parseArgs(queryParam('args'));
  const count = fn.inputs?.length ?? 0;
  return args?.length === count
    ? { fn, args }
    : { fn, fault: `The arguments in the link are not a JSON array of ${count}.` };
}

/** The searchable forms of a contract. */
export function Functions({ contract, coin }: { contract: Contract; coin: string }): VNode {
  const [shared] = useState(() => sharedCall(contract.functions));
  const [search, setSearch] = useState(shared.fn?.name ?? shared.fn?.selector ?? '');
  const [account, setAccount] = useAccount();
  const words = search.toLowerCase().split(/\s+/);
  const matches = contract.functions.filter((fn) =>
    words.every((word) => `${fn.signature} ${fn.selector}`.toLowerCase().includes(word)),
  );
  const column = (title: string, functions: Fn[]): VNode => (
    <Card title={title} aside={<small>{functions.length}</small>}>
      {functions.length === 0 && <Empty>{search ? 'No function matches.' : 'None was found.'}</Empty>}
      <div class="list">
        {functions.map((fn) => (
          <FunctionForm
            key={fn.selector}
            fn={fn}
            contract={contract}
            coin={coin}
            account={account}
            shared={fn === shared.fn ? shared : undefined}
          />
        ))}
      </div>
    </Card>
  );
  return (
    <>
      {shared.fault && (
        <Notice tone="warning" title="The link does not fit this contract">
          <p>{shared.fault}</p>
        </Notice>
      )}
      <div class="card">
        <div class="columns">
          <Field label="Search functions">
            <TextInput type="search" value={search} onChange={setSearch} placeholder="Name, type or selector" />
          </Field>
          <div class="stack">
            <AccountField account={account} onChange={setAccount} />
          </div>
        </div>
      </div>
      <div class="columns">
        {column('Read', matches.filter(isRead))}
        {column(
          'Write',
          matches.filter((fn) => !isRead(fn)),
        )}
      </div>
    </>
  );
}

interface FunctionProps {
  fn: Fn;
  contract: Contract;
  coin: string;
  account: string;
  /** Set when the page's URL names this function. */
  shared?: { args?: unknown[] };
}

function FunctionForm({ fn, contract, coin, account, shared }: FunctionProps): VNode {
  const { chain, address, token, functions } = contract;
  const { selector = '', inputs = [] } = fn;
  const target = { chain, address, fn: selector };
  const [usual, other] = isRead(fn) ? [read, write] : [write, read];
  const operations: [Operation, ...Operation[]] = [usual(target, account)];
  // Guessed mutability blocks neither way of calling.
  if (fn.guessed) operations.push(other(target, account));
  // A badge that most functions would wear tells nothing.
  const exceptional = functions.filter(({ confidence }) => confidence === fn.confidence).length <= functions.length / 2;
  const value = shared && queryParam('value');

  const share = ({ args, value }: Filled): VNode => {
    const unique = functions.filter(({ name }) => name === fn.name).length === 1;
    const query = {
      fn: (unique && fn.name) || selector,
      args: args.length > 0 ? JSON.stringify(args) : undefined,
      value,
    };
    return (
      <a class="button quiet" href={links.contract(chain, address, query)}>
        Link to this call
      </a>
    );
  };
  const title = (
    <span class="function">
      <code>
        <span class="name">{fn.name ?? selector}</span>
        <span class="muted">({inputs.map(({ name, type }) => name || type).join(', ')})</span>
      </code>
      {fn.stateMutability === 'payable' && <Badge tone="info">Payable</Badge>}
      {exceptional && <Confidence level={fn.confidence} />}
    </span>
  );
  return (
    <Fold title={title} open={Boolean(shared)}>
      <code class="muted">{fn.signature}</code>
      {fn.doc && <p class="muted">Its author says: “{fn.doc}”</p>}
      <Remarks
        lines={[
          ...(fn.inferredBehaviour?.length ? [`From its bytecode: ${fn.inferredBehaviour.join('; ')}`] : []),
          ...(fn.ties?.length ? [`These names fit too: ${fn.ties.join(', ')}`] : []),
        ]}
      />
      <CallForm
        inputs={inputs}
        coin={fn.stateMutability === 'payable' || value ? coin : undefined}
        units={unitsOf(token, coin)}
        operations={operations}
        initial={{ args: shared?.args, value }}
        eager={isRead(fn) && (inputs.length === 0 || Boolean(shared?.args))}
        account={account}
        extra={share}
      />
    </Fold>
  );
}
