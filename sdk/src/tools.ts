import type { Client } from './client.ts';
import { ChaintoolError } from './error.ts';
import type { ActionInfo } from './openapi.ts';
import type { CallOptions } from './transport.ts';

/** Which actions become tools. */
export interface ToolOptions extends CallOptions {
  /** The actions, by name. Default: those that the server offers to MCP clients. */
  actions?: readonly string[];
}

/** An action in the shape that agent frameworks share. */
export interface Tool extends ActionInfo {
  /** Returns the output, or `{error: {code, message, next}}`, so that the model can act on a failure. */
  run(input: object, options?: CallOptions): Promise<unknown>;
}

// Loading needs a session, and REST has none.
const NEEDS_SESSION = 'load_chaintool';

/** Returns a server's actions as tools. The framework adapters are thin over this. */
export async function listTools(client: Client, { actions: names, signal }: ToolOptions = {}): Promise<Tool[]> {
  const actions = await client.actions({ signal });
  const chosen =
    names?.map((name) => find(actions, name)) ?? actions.filter((a) => a.offered && a.name !== NEEDS_SESSION);
  return chosen.map((action) => ({
    ...action,
    run: (input, options) =>
      client.call(action.name, input, options).catch((error: unknown) => {
        if (error instanceof ChaintoolError) return { error: error.toJSON() };
        throw error;
      }),
  }));
}

function find(actions: ActionInfo[], name: string): ActionInfo {
  const action = actions.find((a) => a.name === name);
  if (action) return action;
  throw new ChaintoolError({
    code: 'UNKNOWN_ACTION',
    message: `the server has no action ${JSON.stringify(name)}`,
    next: `Choose from: ${actions.map((a) => a.name).join(', ')}.`,
  });
}
