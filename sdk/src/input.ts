import { ChaintoolError } from './error.ts';

/** One argument of a contract function. Tuples are arrays or objects; bytes are hex or a `Uint8Array`. */
export type Arg = string | bigint | number | boolean | Uint8Array | readonly Arg[] | { readonly [name: string]: Arg };

type NumericField =
  'chain' | 'value' | 'block' | 'tokenId' | 'toolIndex' | 'assets' | 'shares' | `amount${string}` | `${string}Block`;

type Field<Name, Advertised> = Name extends 'args' | 'toolArgs'
  ? readonly Arg[] | { readonly [name: string]: Arg }
  : Name extends 'typedData' | 'overrides'
    ? string | object
    : Name extends NumericField
      ? Advertised | bigint | number
      : Native<Advertised>;

/** An input as JavaScript would write it. The schemas advertise strings, but the server takes native values too. */
export type Native<Advertised> = Advertised extends readonly (infer Item)[]
  ? readonly Native<Item>[]
  : Advertised extends object
    ? { [Name in keyof Advertised]: Field<Name, Advertised[Name]> }
    : Advertised;

/** Writes an input as JSON: a `bigint` as a decimal string, bytes as hex. */
export function encodeInput(input: unknown): string {
  return JSON.stringify(input, function (this: Record<string, unknown>, field: string, value: unknown): unknown {
    const original = this[field]; // value has been through toJSON, which mangles a Buffer
    if (typeof original === 'bigint') return original.toString();
    if (original instanceof Uint8Array) {
      return `0x${Array.from(original, (byte) => byte.toString(16).padStart(2, '0')).join('')}`;
    }
    // JSON would turn these into null, which the server reads as "left out".
    if (typeof original === 'number' && !Number.isFinite(original)) {
      throw new ChaintoolError({
        code: 'INVALID_INPUT',
        message: `the value at ${JSON.stringify(field)} is ${original}`,
        next: 'Pass a bigint, or a decimal string.',
      });
    }
    return value;
  });
}
