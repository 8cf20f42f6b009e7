// Reads {env, args, url, calls} and makes the calls with the official TypeScript client: over HTTP
// if there is a url, and else over stdio. Prints the instructions, the tools and the results.
import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

const { env, args, url, calls } = JSON.parse(readFileSync(0, 'utf8'));
const client = new Client({ name: 'test', version: '1' });
await client.connect(
  url
    ? new StreamableHTTPClientTransport(new URL(url))
    : new StdioClientTransport({ command: 'chaintool', args, env: Object.fromEntries(env.map((e) => e.split('='))) }),
);
const { tools } = await client.listTools();
const results = [];
for (const { name, input } of calls ?? []) {
  const { content, structuredContent, isError } = await client.callTool({ name, arguments: input });
  results.push({ text: content[0].text, structured: structuredContent, failed: isError === true });
}
console.log(JSON.stringify({ instructions: client.getInstructions(), tools, results }));
await client.close();
