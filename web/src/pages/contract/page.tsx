import type { Output } from '@chaintool/sdk';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { api } from '../../api.ts';
import { findChain } from '../../forms/chain-select.tsx';
import { links } from '../../links.ts';
import { Confidence, meaningOf } from '../../report/confidence.tsx';
import { Remarks } from '../../report/effects.tsx';
import { LookAlike } from '../../report/look-alike.tsx';
import { Address } from '../../ui/address.tsx';
import { Badge, Card, Facts, Notice } from '../../ui/blocks.tsx';
import { Loaded } from '../../ui/states.tsx';
import { useQuery } from '../../ui/use-request.ts';
import { Functions } from './functions.tsx';

export type Contract = Output<'resolve_abi'>;

const nameOf = (contract?: Contract): string =>
  contract?.token?.name || contract?.token?.symbol || contract?.name || 'Contract';

export function ContractPage({ chain, address }: { chain: string; address: string }): VNode {
  const query = useQuery(async (signal) => {
    const [contract, chains] = await Promise.all([
      api.resolveAbi({ chain, address, detail: 'full' }, { signal }),
      api.listChains({}, { signal }),
    ]);
    return { contract, network: findChain(chains, String(contract.chainId)) };
  }, []);
  const { contract, network } = query.value ?? {};
  useEffect(() => {
    document.title = `${nameOf(contract)} on ${network?.title ?? chain}`;
  }, [contract]);
  return (
    <>
      <div class="heading">
        <div class="row">
          <h1>
            <bdi>{nameOf(contract)}</bdi>
          </h1>
          {contract && <Badge>{network?.title ?? contract.chain}</Badge>}
          {contract && <Confidence level={contract.provenance.confidence} />}
        </div>
        {contract && <Address value={contract.address} />}
      </div>
      <Loaded query={query} waiting="Finding the contract's interface…">
        {({ contract }) => (
          <>
            <LookAlike chain={chain} token={contract.token} />
            <div class={contract.proxy.length > 0 ? 'columns even' : undefined}>
              <Provenance contract={contract} />
              {contract.proxy.length > 0 && <ProxyPath contract={contract} />}
            </div>
            <Functions contract={contract} coin={network?.coin.symbol ?? 'ether'} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Provenance({ contract }: { contract: Contract }): VNode {
  const { provenance, token, owner } = contract;
  const tokenFacts = token && [
    token.symbol,
    token.decimals !== undefined && `${token.decimals} decimals`,
    token.listed ? 'on a token list' : 'not on a token list',
  ];
  return (
    <Card title="Provenance">
      <p>{meaningOf(provenance.confidence)}</p>
      {provenance.unavailable?.length ? (
        <Notice tone="warning" title="Some sources could not be asked">
          <p>{provenance.unavailable.join(', ')} may know more. Reload to ask again.</p>
        </Notice>
      ) : null}
      <Facts
        rows={[
          ['ABI source', provenance.source],
          ['Contract name', contract.name],
          ['Compiler', contract.compiler],
          ['Token', tokenFacts?.filter(Boolean).join(', ')],
          ['Owner', owner && <Address value={owner} />],
          ["Author's note", contract.doc],
        ]}
      />
      <Remarks lines={contract.notes} />
    </Card>
  );
}

function ProxyPath({ contract }: { contract: Contract }): VNode {
  const link = (address: string): VNode => <Address value={address} href={links.contract(contract.chain, address)} />;
  return (
    <Card title="Proxy path">
      <ol class="hops">
        <li>
          <small>Calls go to</small>
          <Address value={contract.address} />
        </li>
        {contract.proxy.map(({ kind, target, beacon, admin, adminOwner, fixed }, i) => (
          <li key={i}>
            <div class="row">
              <small>and run the code of</small>
              <Badge>{kind}</Badge>
              <Badge tone={fixed ? 'success' : 'warning'}>{fixed ? 'Fixed' : 'May be changed'}</Badge>
            </div>
            {link(target)}
            <Facts
              rows={[
                ['Beacon', beacon && link(beacon)],
                ['Admin', admin && <Address value={admin} />],
                ["Admin's owner", adminOwner && <Address value={adminOwner} />],
              ]}
            />
          </li>
        ))}
      </ol>
    </Card>
  );
}
