import { api } from '../api.ts';
import type { Operation } from './call-form.tsx';

/** A function of a contract, as the actions name it. */
export interface Target {
  chain: string;
  address: string;
  fn: string;
}

export const read = (target: Target, account: string): Operation => ({
  label: 'Read',
  async run({ args }, signal) {
    const {
      values,
      notes = [],
      omitted = [],
    } = await api.readContract({ ...target, args, from: account || undefined }, { signal });
    return { values, notes: [...notes, ...omitted] };
  },
});

/** Prepares a write for the user's own wallet. No page can reach a wallet that the server holds. */
export const write = (target: Target, account: string): Operation => ({
  label: 'Simulate',
  run: async ({ args, value }, signal, before) => ({
    prepared: await api.prepareTx(
      { ...target, args, value: value || undefined, before, from: required(account) },
      { signal },
    ),
  }),
});

/** Returns the account, without which nothing can be prepared for the user. */
export function required(account: string): string {
  if (!account) throw new Error('Enter your account above, or take it from your wallet.');
  return account;
}
