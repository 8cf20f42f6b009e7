import { type Actions, actionNames } from './api.gen.ts';
import type { Native } from './input.ts';
import { type ActionInfo, describeActions } from './openapi.ts';
import { type CallOptions, type ClientOptions, createTransport } from './transport.ts';

/** The name of an action, as on every other face. */
export type ActionName = keyof Actions;
/** What an action takes. */
export type Input<Name extends ActionName> = Native<Actions[Name]['input']>;
/** What an action returns. Integers that can pass 2^53 are decimal strings. */
export type Output<Name extends ActionName> = Actions[Name]['output'];

type CamelCase<Name extends string> = Name extends `${infer Head}_${infer Tail}`
  ? `${Head}${Capitalize<CamelCase<Tail>>}`
  : Name;

type Method<Name extends ActionName> =
  Record<string, never> extends Input<Name>
    ? (input?: Input<Name>, options?: CallOptions) => Promise<Output<Name>>
    : (input: Input<Name>, options?: CallOptions) => Promise<Output<Name>>;

type Methods = { readonly [Name in keyof Actions as CamelCase<Name>]: Method<Name> };

/** A method for each action (`resolve_abi` is `resolveAbi`), and calls by name. */
export interface Client extends Methods {
  /** Runs an action by name. One that this SDK does not know, from a server's own provider, is untyped. */
  call<Name extends string>(
    action: Name,
    input: Name extends ActionName ? Input<Name> : object,
    options?: CallOptions,
  ): Promise<Name extends ActionName ? Output<Name> : unknown>;
  /** Lists the actions that the server has now, with their input schemas. */
  actions(options?: CallOptions): Promise<ActionInfo[]>;
}

/**
 * Returns a client of a chaintool server. It makes no request until a method is called.
 *
 * @example
 * const chaintool = createClient({ url: 'http://127.0.0.1:8747' });
 * const { values } = await chaintool.readContract({ chain: 'base', address: 'USDC', fn: 'totalSupply' });
 */
export function createClient(options: ClientOptions = {}): Client {
  const transport = createTransport(options);
  const call = (action: string, input: object = {}, options?: CallOptions): Promise<unknown> =>
    transport(`v1/${encodeURIComponent(action)}`, input, options);
  const methods = actionNames.map((action) => [
    action.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()),
    (input?: object, options?: CallOptions) => call(action, input, options),
  ]);
  return {
    ...Object.fromEntries(methods),
    call,
    actions: async (options?: CallOptions) => describeActions(await transport('openapi.json', undefined, options)),
  };
}
