// A LangChain agent with chaintool's tools. It reads its question from standard input.
import { readFileSync } from 'node:fs';
import { MCPAdapter } from '@langchain/mcp-adapters';
import { ChatOpenAI } from '@langchain/openai';
import { createAgent } from 'langchain';

// The adapter gives a server only the variables that it is told to.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => /^(CHAINTOOL|ETH|ETHERSCAN)_/.test(name)),
);
const adapter = new MCPAdapter({ servers: { chaintool: { command: 'chaintool', args: ['mcp'], env } } });
try {
  const agent = createAgent({
    model: new ChatOpenAI({ model: process.env.OPENAI_MODEL }),
    tools: await adapter.listTools(),
  });
  const { messages } = await agent.invoke({ messages: [{ role: 'user', content: readFileSync(0, 'utf8') }] });
  console.log(messages.at(-1).content);
} finally {
  await adapter.close();
}
