import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { api } from '../api.ts';
import { ChainSelect, type Chains } from '../forms/chain-select.tsx';
import { links } from '../links.ts';
import { Card, Field, Form, TextInput } from '../ui/blocks.tsx';
import { Loaded } from '../ui/states.tsx';
import { useQuery } from '../ui/use-request.ts';

export function HomePage(): VNode {
  const chains = useQuery((signal) => api.listChains({}, { signal }), []);
  return (
    <>
      <div class="hero">
        <h1>Any contract, on any EVM chain</h1>
        <p>Read it, simulate a call, and sign in your own wallet, whether its source is verified or not.</p>
      </div>
      <Loaded query={chains} waiting="Loading the networks…">
        {(loaded) => <Search chains={loaded} />}
      </Loaded>
      <div class="tiles">
        <Card title="See before you sign">
          <p class="muted">
            Every write is simulated first. You see what leaves, what arrives and what is approved, and only your wallet
            can sign.
          </p>
        </Card>
        <Card title="Tools from a registry">
          <p class="muted">
            Agents find tools in a registry on chain. <a href={links.registry()}>Browse them</a>, see how each checks
            out, or add your own.
          </p>
        </Card>
        <Card title="For agents and programs">
          <p class="muted">
            All of this is also a <a href={links.docs}>REST API</a>, and an MCP server at <code>{links.mcp}</code>
          </p>
        </Card>
      </div>
    </>
  );
}

function Search({ chains }: { chains: Chains }): VNode {
  const [chain, setChain] = useState(chains.default ?? chains.chains[0]?.name ?? '');
  const [text, setText] = useState('');
  const open = (): void => {
    const subject = text.trim();
    if (/#[vm]\d+\./.test(subject)) location.assign(links.sign(subject));
    else if (/^0x[0-9a-f]{64}$/i.test(subject)) location.assign(links.tx(chain, subject));
    else if (subject) location.assign(links.contract(chain, subject));
  };
  return (
    <div class="card">
      <Form row onSubmit={open}>
        <ChainSelect chains={chains} value={chain} onChange={setChain} />
        <Field label="Contract or transaction">
          <TextInput value={text} onChange={setText} placeholder="Address, name, token symbol or hash" required />
        </Field>
        <button type="submit" class="button primary">
          Look up
        </button>
      </Form>
    </div>
  );
}
