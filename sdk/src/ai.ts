import { dynamicTool, jsonSchema, type ToolSet } from 'ai';
import type { Client } from './client.ts';
import { listTools, type ToolOptions } from './tools.ts';

/**
 * Returns a server's actions as tools for the Vercel AI SDK.
 *
 * @example
 * await generateText({ model, prompt, tools: await getVercelAITools(createClient()), stopWhen: isStepCount(8) });
 */
export async function getVercelAITools(client: Client, options?: ToolOptions): Promise<ToolSet> {
  const tools = await listTools(client, options);
  return Object.fromEntries(
    tools.map(({ name, description, inputSchema, run }) => [
      name,
      dynamicTool({
        description,
        inputSchema: jsonSchema(inputSchema),
        execute: (input, { abortSignal }) => run(input as object, { signal: abortSignal }),
      }),
    ]),
  );
}
