import type { VNode } from 'preact';
import type { Value } from '../api.ts';
import { Address } from '../ui/address.tsx';

/** Decoded arguments or results, each with its type. */
export function Values({ values }: { values: Value[] }): VNode {
  return (
    <dl class="facts values">
      {values.map(({ name, type, value, formatted }, i) => (
        <div key={i}>
          <dt>
            {name} <small>{type.startsWith('(') ? 'tuple' : type}</small>
          </dt>
          <dd>
            {formatted && <bdi class="quantity">{formatted}</bdi>} <Raw type={type} value={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function Raw({ type, value }: { type: string; value: unknown }): VNode {
  if (type === 'address') return <Address value={String(value)} />;
  if (typeof value === 'object') return <pre>{JSON.stringify(value, null, 2)}</pre>;
  return (
    <code>
      <bdi>{type === 'string' ? `"${value}"` : String(value)}</bdi>
    </code>
  );
}
