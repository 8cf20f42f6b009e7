import { type ZodTypeAny, z } from 'zod/v3';
import type { Client } from './client.ts';
import type { Schema } from './openapi.ts';
import { listTools, type Tool, type ToolOptions } from './tools.ts';

// AgentKit is matched by shape and never imported, since its base classes post analytics.
// It takes zod 3 schemas, which `zod/v3` gives whether zod 3 or 4 is installed.

/** The part of AgentKit's `Network` that is used. */
export interface AgentKitNetwork {
  protocolFamily: string;
  chainId?: string;
}

/** The part of AgentKit's `WalletProvider` that is used. Nothing here can sign. */
export interface AgentKitWallet {
  getAddress(): string;
  getNetwork(): AgentKitNetwork;
}

/** AgentKit's `Action`. */
export interface AgentKitAction {
  name: string;
  description: string;
  schema: ZodTypeAny;
  invoke(input: Record<string, unknown>): Promise<string>;
}

/** AgentKit's `ActionProvider`. */
export interface AgentKitProvider {
  readonly name: string;
  readonly actionProviders: never[];
  supportsNetwork(network: AgentKitNetwork): boolean;
  getActions(wallet: AgentKitWallet): AgentKitAction[];
}

/**
 * Returns a server's actions as a Coinbase AgentKit provider. `chain` and `from` default to those
 * of the agent's wallet, which is never asked to sign.
 *
 * @example
 * const agentkit = await AgentKit.from({ walletProvider, actionProviders: [await chaintoolActionProvider(createClient())] });
 */
export async function chaintoolActionProvider(client: Client, options?: ToolOptions): Promise<AgentKitProvider> {
  const tools = await listTools(client, options);
  return {
    name: 'chaintool',
    actionProviders: [],
    supportsNetwork: (network) => network.protocolFamily === 'evm',
    getActions: (wallet) => tools.map((tool) => toAction(tool, wallet)),
  };
}

function toAction({ name, description, inputSchema, run }: Tool, wallet: AgentKitWallet): AgentKitAction {
  const defaults = (): Record<string, string | undefined> => ({
    chain: wallet.getNetwork().chainId,
    from: wallet.getAddress(),
  });
  const defaulted = Object.keys(defaults()).filter((field) => inputSchema.properties?.[field]);
  const required = inputSchema.required?.filter((field) => !defaulted.includes(field));
  return {
    // AgentKit prefixes each action with its provider, because bare names collide.
    name: `chaintool_${name}`,
    description,
    schema: toZod({ ...inputSchema, required }),
    invoke: async (input) => {
      const filled = defaulted.map((field) => [field, input[field] || defaults()[field]]);
      return JSON.stringify(await run({ ...input, ...Object.fromEntries(filled) }));
    },
  };
}

function toZod(schema: Schema): ZodTypeAny {
  const type = zodType(schema);
  return schema.description ? type.describe(schema.description) : type;
}

function zodType(schema: Schema): ZodTypeAny {
  switch (schema.type) {
    case 'string':
      return schema.enum ? z.enum(schema.enum as [string, ...string[]]) : z.string();
    case 'integer':
      return z.number().int();
    case 'number':
      return z.number();
    case 'boolean':
      return z.boolean();
    case 'array':
      return z.array(toZod(schema.items ?? {}));
    case 'object': {
      if (typeof schema.additionalProperties === 'object')
        return z.record(z.string(), toZod(schema.additionalProperties));
      const fields = Object.entries(schema.properties ?? {}).map(([name, field]) => [
        name,
        schema.required?.includes(name) ? toZod(field) : toZod(field).optional(),
      ]);
      // By default zod drops a field that it does not know, and a misspelt `expect` would vanish.
      return z.object(Object.fromEntries(fields)).strict();
    }
    default:
      return z.unknown();
  }
}
