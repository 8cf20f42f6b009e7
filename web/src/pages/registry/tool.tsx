import type { Output } from '@chaintool/sdk';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { api } from '../../api.ts';
import { AccountField, useAccount } from '../../forms/account.tsx';
import { CallForm, type Operation } from '../../forms/call-form.tsx';
import { type Chains, findChain } from '../../forms/chain-select.tsx';
import { required } from '../../forms/operations.ts';
import { unitsOf } from '../../forms/param-input.tsx';
import { links } from '../../links.ts';
import { Remarks } from '../../report/effects.tsx';
import { LookAlike } from '../../report/look-alike.tsx';
import { Address } from '../../ui/address.tsx';
import { Badge, Card, Facts, Fold, type Tone } from '../../ui/blocks.tsx';
import { sentence } from '../../ui/prose.tsx';
import { Loaded } from '../../ui/states.tsx';
import { useQuery } from '../../ui/use-request.ts';

type Tool = Output<'get_chaintool_by_index'>['tool'];

/** What the server found when it compared a claimed function with the target's code. */
const CHECKS: Record<string, [Tone, string]> = {
  ok: ['success', 'In the code'],
  missing: ['danger', 'Not in the code'],
  writes: ['danger', 'Claims to read, but writes'],
  differs: ['warning', 'Differs from the code'],
  unconfirmed: ['warning', 'Unconfirmed'],
  unparsed: ['danger', 'Not a signature'],
};

export function ToolView({ chain, chains, index }: { chain: string; chains: Chains; index: string }): VNode {
  // The server reads the index, and words the refusal if it is no number.
  const query = useQuery(async (signal) => {
    const { tool } = await api.getChaintoolByIndex({ chain, toolIndex: index as never }, { signal });
    // A target that cannot be resolved shows in the checks.
    const target = await api.resolveAbi({ chain, address: tool.target }, { signal }).catch(() => undefined);
    return { tool, token: target?.token };
  }, []);
  useEffect(() => {
    if (query.value) document.title = `Tool ${query.value.tool.idx}: ${query.value.tool.name}`;
  }, [query.value]);
  const [account, setAccount] = useAccount();
  const coin = findChain(chains, chain)?.coin.symbol ?? 'ether';
  return (
    <Loaded query={query} waiting="Checking the tool against its contract…">
      {({ tool, token }) => (
        <>
          <div class="heading">
            <div class="row">
              <h1>
                <bdi>{tool.name || 'Unnamed'}</bdi>
              </h1>
              <Badge>#{tool.idx}</Badge>
              {tool.retired && <Badge tone="danger">Retired</Badge>}
            </div>
          </div>
          <LookAlike chain={chain} token={token} />
          <Card title="As its registrant describes it">
            <p class="summary">
              <bdi>{tool.desc}</bdi>
            </p>
            <Facts
              rows={[
                ['Contract', <Address value={tool.target} href={links.contract(chain, tool.target)} />],
                [
                  'Registered by',
                  tool.registrant ? <Address value={tool.registrant} /> : 'This registry does not record it.',
                ],
                ['Claimed owner', <Address value={tool.owner} />],
                ['Categories', tool.categories.join(', ')],
                ['Hash', <code>{tool.hash}</code>],
              ]}
            />
            <Remarks lines={tool.problems} />
          </Card>
          <Card title="Functions">
            <AccountField account={account} onChange={setAccount} />
            <div class="list">
              {tool.functions.map((fn, i) => (
                <ToolFunction
                  key={i}
                  fn={fn}
                  tool={tool}
                  chain={chain}
                  coin={coin}
                  units={unitsOf(token, coin)}
                  account={account}
                />
              ))}
            </div>
          </Card>
        </>
      )}
    </Loaded>
  );
}

interface FunctionProps {
  fn: Tool['functions'][number];
  tool: Tool;
  chain: string;
  coin: string;
  units: string[];
  account: string;
}

function ToolFunction({ fn, tool, chain, coin, units, account }: FunctionProps): VNode {
  const [tone, verdict] = CHECKS[fn.check] ?? ['warning', fn.check];
  const signature = fn.signature ?? fn.abitype;
  const use: Operation = {
    label: 'Read',
    async run({ args }, signal) {
      const call = { chain, toolIndex: tool.idx, target: tool.target, abitype: fn.abitype, toolArgs: args };
      const { values = [], notes } = await api.useChaintool({ ...call, from: account || undefined }, { signal });
      return { values, notes };
    },
  };
  // Given the signature, the summary would take the registrant's names for ones that the user supplied.
  const simulate: Operation = {
    label: 'Simulate',
    async run({ args, value }, signal, before) {
      const [contract, from] = [{ chain, address: tool.target }, required(account)];
      const { calldata, conversions = [] } = await api.encodeCall({ ...contract, fn: signature, args }, { signal });
      const prepared = await api.prepareTx(
        { ...contract, calldata, value: value || undefined, before, from },
        { signal },
      );
      return { prepared: { ...prepared, conversions: [...conversions, ...(prepared.conversions ?? [])] } };
    },
  };
  const usable = !tool.retired && fn.check !== 'unparsed' && fn.check !== 'missing';
  return (
    <Fold
      title={
        <span class="function">
          <code>{signature.replace(/^function /, '')}</code>
          <Badge tone={tone}>{verdict}</Badge>
        </span>
      }
    >
      {fn.note && <p class="muted">{sentence(fn.note)}</p>}
      {usable && (
        <CallForm
          inputs={fn.inputs}
          coin={fn.payable ? coin : undefined}
          units={units}
          operations={[fn.readOnly ? use : simulate]}
          account={account}
        />
      )}
    </Fold>
  );
}
