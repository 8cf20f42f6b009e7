import type { Schemas } from './api.gen.ts';
import { ChaintoolError } from './error.ts';

export type Hex = `0x${string}`;

/** A transaction that viem's and ethers' `sendTransaction` both take as it is. */
export interface Transaction {
  chainId: number;
  from: Hex;
  /** Absent when a contract is created. */
  to?: Hex;
  data: Hex;
  value: bigint;
  /** viem's name for the gas limit. */
  gas?: bigint;
  /** ethers' name for it. */
  gasLimit?: bigint;
}

/** The part of `prepare_tx`'s output that says what to send. */
export type Prepared = Pick<Schemas['PrepareTxOutput'], 'ok' | 'refusal' | 'before' | 'unsignedTx'>;

/**
 * Returns what was prepared as transactions to send in order, each once the last is mined.
 * It throws `REVERTED` for calls that would fail, and `POLICY_DENIED` for any other refusal.
 *
 * @example
 * for (const tx of toTransactions(await chaintool.prepareTx(request))) await (await signer.sendTransaction(tx)).wait();
 */
export function toTransactions({ ok, refusal, before, unsignedTx }: Prepared): Transaction[] {
  if (!ok) {
    throw new ChaintoolError({
      code: refusal?.code === 'WOULD_FAIL' ? 'REVERTED' : 'POLICY_DENIED',
      message: refusal?.reason ?? 'the transaction was refused',
      next: 'Check `ok` before sending. `humanSummary` has the reason, and `fix` may have a remedy.',
      details: refusal,
    });
  }
  return [...before, unsignedTx].map(({ chainId, from, to, data, value, gas }) => ({
    chainId: Number(chainId),
    from: from as Hex,
    ...(to && { to: to as Hex }),
    data: data as Hex,
    value: BigInt(value),
    ...(gas && { gas: BigInt(gas), gasLimit: BigInt(gas) }),
  }));
}

/** A parameter in a JSON ABI. */
export interface AbiParameter {
  name?: string;
  type: string;
  internalType?: string;
  indexed?: boolean;
  components?: readonly AbiParameter[];
}

type Parameters = readonly AbiParameter[];
type Payability = 'nonpayable' | 'payable';

/** A standard JSON ABI, as viem and ethers take it. */
export type Abi = readonly (
  | {
      type: 'function';
      name: string;
      inputs: Parameters;
      outputs: Parameters;
      stateMutability: Payability | 'pure' | 'view';
    }
  | { type: 'event'; name: string; inputs: Parameters; anonymous?: boolean }
  | { type: 'error'; name: string; inputs: Parameters }
  | { type: 'constructor'; inputs: Parameters; stateMutability: Payability }
  | { type: 'fallback'; stateMutability: Payability }
  | { type: 'receive'; stateMutability: 'payable' }
)[];

/**
 * Returns the ABI of a contract resolved with `detail: 'full'`. The server leaves out entries
 * without a name, since those libraries derive selectors from names; call them through chaintool, by selector.
 */
export function toAbi({ abi }: Pick<Schemas['ResolveAbiOutput'], 'abi'>): Abi {
  if (!abi) {
    throw new ChaintoolError({
      code: 'INVALID_INPUT',
      message: 'this reply holds no JSON ABI',
      next: "Call resolveAbi with detail: 'full'.",
    });
  }
  return abi as Abi;
}
