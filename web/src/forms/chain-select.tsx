import type { Output } from '@chaintool/sdk';
import type { VNode } from 'preact';
import { Field } from '../ui/blocks.tsx';

export type Chains = Output<'list_chains'>;

/** Finds a chain by the name or id that a URL holds. */
export const findChain = (chains: Chains | undefined, ref: string): Chains['chains'][number] | undefined =>
  chains?.chains.find(({ id, name }) => name === ref.toLowerCase() || String(id) === ref);

export function ChainSelect({
  chains,
  value,
  onChange,
}: {
  chains: Chains;
  value: string;
  onChange(name: string): void;
}): VNode {
  const selected = findChain(chains, value);
  return (
    <Field label="Network">
      <select value={selected?.name ?? value} onChange={(event) => onChange(event.currentTarget.value)}>
        {!selected && <option value={value}>{value}</option>}
        {[false, true].map((testnet) => (
          <optgroup key={testnet} label={testnet ? 'Test networks' : 'Networks'}>
            {chains.chains
              .filter((chain) => Boolean(chain.testnet) === testnet)
              .map(({ name, title }) => (
                <option key={name} value={name}>
                  {title}
                </option>
              ))}
          </optgroup>
        ))}
      </select>
    </Field>
  );
}
