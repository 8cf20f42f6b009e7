import type { RunnableConfig } from '@langchain/core/runnables';
import { DynamicStructuredTool } from '@langchain/core/tools';
import type { Client } from './client.ts';
import type { Schema } from './openapi.ts';
import { listTools, type ToolOptions } from './tools.ts';

/**
 * Returns a server's actions as LangChain.js tools. Each answers with JSON text.
 *
 * @example
 * const agent = createAgent({ model, tools: await getLangChainTools(createClient()) });
 */
export async function getLangChainTools(client: Client, options?: ToolOptions): Promise<DynamicStructuredTool[]> {
  const tools = await listTools(client, options);
  return tools.map(
    ({ name, description, inputSchema, run }) =>
      new LenientTool({
        name,
        description,
        schema: inputSchema,
        verboseParsingErrors: true,
        func: async (input, _run, config) => JSON.stringify(await run(input as object, { signal: config?.signal })),
      }),
  );
}

/** LangChain validates before the server can normalise, and would refuse a chain id given as a number. */
class LenientTool extends DynamicStructuredTool {
  override call(input: unknown, config?: RunnableConfig, tags?: string[]): ReturnType<DynamicStructuredTool['call']> {
    return super.call(asAdvertised(this.schema as Schema, input), config, tags);
  }
}

function asAdvertised(schema: Schema | undefined, value: unknown): unknown {
  if (schema?.type === 'string' && typeof value !== 'string' && isExact(value)) return JSON.stringify(value);
  if (Array.isArray(value)) return value.map((item) => asAdvertised(schema?.items, item));
  if (typeof value !== 'object' || value === null) return value;
  const given = Object.entries(value).filter(([, field]) => field !== null && field !== undefined);
  return Object.fromEntries(given.map(([name, field]) => [name, asAdvertised(schema?.properties?.[name], field)]));
}

/** A number past 2^53 has been rounded already, and must not pass as text. */
function isExact(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) <= Number.MAX_SAFE_INTEGER;
  return typeof value !== 'object' || (value !== null && Object.values(value).every(isExact));
}
