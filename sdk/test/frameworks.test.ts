import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import type { ActionProvider } from '@coinbase/agentkit';
import { ToolMessage } from '@langchain/core/messages';
import { convertToOpenAITool } from '@langchain/core/utils/function_calling';
import { toJsonSchema } from '@langchain/core/utils/json_schema';
import { generateText, isStepCount } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { chaintoolActionProvider } from '../src/agentkit.ts';
import { getVercelAITools } from '../src/ai.ts';
import { createClient, listTools, type Schema } from '../src/index.ts';
import { getLangChainTools } from '../src/langchain.ts';
import { alice, bob, deployDemo, serve, startAnvil, stopAll } from './harness.ts';

after(stopAll);
const anvil = await startAnvil();
const { token } = await deployDemo(anvil);
const chaintool = createClient({ url: await serve(anvil) });
const offered = await listTools(chaintool);

// As models really write it: the chain id is a number where the schema says string.
const readBalance = { chain: 31337, address: token, fn: 'balanceOf', args: [alice] };
const SUPPLY = '1000000000000';

function named<T extends { name: string }>(tools: T[], name: string): T {
  return tools.find((tool) => tool.name === name) ?? assert.fail(`no tool ${name}`);
}

test('the default tools are those that the server offers; others can be named', async () => {
  const names = offered.map(({ name }) => name);
  assert.ok(names.includes('prepare_tx') && !names.includes('review_handoff'), names.join());
  assert.ok(!JSON.stringify(offered).includes('$ref'));
  assert.deepEqual(
    (await listTools(chaintool, { actions: ['list_chains'] })).map(({ name }) => name),
    ['list_chains'],
  );
  await assert.rejects(listTools(chaintool, { actions: ['prepare'] }), { code: 'UNKNOWN_ACTION' });
});

test("LangChain shows the model the server's schemas, and answers its tool calls", async () => {
  const tools = await getLangChainTools(chaintool);
  assert.deepEqual(
    tools.map((tool) => convertToOpenAITool(tool).function),
    offered.map(({ name, description, inputSchema }) => ({ name, description, parameters: inputSchema })),
  );
  const read = named(tools, 'read_contract');
  const message = await read.invoke({ type: 'tool_call', id: 'call-1', name: read.name, args: readBalance });
  assert.ok(ToolMessage.isInstance(message));
  assert.equal(JSON.parse(message.text).values[0].value, SUPPLY);

  const { error } = JSON.parse(await read.invoke({ ...readBalance, fn: 'balanceof_' }));
  assert.equal(error.code, 'UNKNOWN_FUNCTION');
  assert.match(error.next, /balanceOf/);
  await assert.rejects(read.invoke({ ...readBalance, args: [[2 ** 53 + 2]] }), /did not match expected schema/);
  await assert.rejects(read.invoke(readBalance, { signal: AbortSignal.abort() }), { name: 'AbortError' });
});

test('a Vercel AI SDK agent recovers from a failure and gets its answer', async () => {
  const inputs = [{ ...readBalance, address: bob }, readBalance];
  const tokens = { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0, text: 1, reasoning: 0 };
  const model = new MockLanguageModelV4({
    doGenerate: async () => {
      const input = JSON.stringify(inputs.shift());
      return {
        content: [
          input
            ? { type: 'tool-call', toolCallId: `call-${inputs.length}`, toolName: 'read_contract', input }
            : { type: 'text', text: 'done' },
        ],
        finishReason: { unified: input ? 'tool-calls' : 'stop', raw: undefined },
        usage: { inputTokens: tokens, outputTokens: tokens },
        warnings: [],
      };
    },
  });
  const { text } = await generateText({
    model,
    prompt: 'Balance?',
    tools: await getVercelAITools(chaintool),
    stopWhen: isStepCount(4),
  });
  assert.equal(text, 'done');
  const [first, second, third] = model.doGenerateCalls;
  assert.deepEqual(
    first?.tools?.map((tool) => 'inputSchema' in tool && tool.inputSchema),
    offered.map((tool) => tool.inputSchema),
  );
  assert.match(JSON.stringify(second?.prompt.at(-1)), /NO_CONTRACT/);
  assert.match(JSON.stringify(third?.prompt.at(-1)), new RegExp(SUPPLY));
});

test("the AgentKit provider has AgentKit's type, and works for its wallet's account and chain", async () => {
  // AgentKit is only ever a type here: tsc checks this line against its declarations.
  const provider = (await chaintoolActionProvider(chaintool)) satisfies ActionProvider;
  assert.ok(
    provider.supportsNetwork({ protocolFamily: 'evm' }) && !provider.supportsNetwork({ protocolFamily: 'svm' }),
  );

  const network = { protocolFamily: 'evm', chainId: '31337' };
  const actions = provider.getActions({ getAddress: () => alice, getNetwork: () => network });
  const { schema, invoke } = named(actions, 'chaintool_prepare_tx');
  const request = { address: token, fn: 'transfer', args: [bob, '1.5 DUSD'] };
  const { ok, unsignedTx } = JSON.parse(await invoke(schema.parse(request)));
  assert.deepEqual([ok, unsignedTx.from, unsignedTx.chainId], [true, alice, '0x7a69']);
  assert.throws(() => schema.parse({ ...request, expects: {} }), /Unrecognized key/);

  const shape = ({ type, properties = {}, items }: Schema): unknown => ({
    type,
    items: items && shape(items),
    properties: Object.entries(properties).map(([name, field]) => [name, shape(field)]),
  });
  assert.deepEqual(
    actions.map((action) => shape(toJsonSchema(action.schema) as Schema)),
    offered.map((tool) => shape(tool.inputSchema)),
  );
});
