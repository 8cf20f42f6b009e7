import type { Output } from '@chaintool/sdk';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { api } from '../../api.ts';
import { ChainSelect, type Chains } from '../../forms/chain-select.tsx';
import { links, queryParam } from '../../links.ts';
import { Address, shorten } from '../../ui/address.tsx';
import { Badge, Empty, Field, TextInput } from '../../ui/blocks.tsx';
import { Loaded } from '../../ui/states.tsx';
import { useQuery } from '../../ui/use-request.ts';

type Tools = Output<'search_chaintools'>;

const PAGE_SIZE = 24;
const MAX_CHIPS = 30;
const TYPING_MS = 200;

function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(setSettled, TYPING_MS, text);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

/** Search, category filter and the tools that match. */
export function Browse({ chains, first }: { chains: Chains; first: string }): VNode {
  // Choosing a chain loads no page, since the arrow keys choose each one on the way.
  const [chain, setChain] = useState(first);
  const [typed, setTyped] = useState(queryParam('q'));
  const [category, setCategory] = useState(queryParam('category'));
  const words = useSettled(typed).trim();
  const overview = useQuery((signal) => api.getChaintoolCategories({ chain }, { signal }), [chain]);
  const changeChain = (name: string): void => {
    setChain(name);
    setCategory('');
  };
  useEffect(
    () => history.replaceState(null, '', links.registry({ chain, q: words, category })),
    [chain, words, category],
  );
  return (
    <>
      <div class="card">
        <div class="form-row">
          <ChainSelect chains={chains} value={chain} onChange={changeChain} />
          <Field label="Search tools">
            <TextInput type="search" value={typed} onChange={setTyped} placeholder="Name, description or function" />
          </Field>
          {overview.value && (
            <a class="button" href={links.registry({ chain, view: 'register' })}>
              Register a tool
            </a>
          )}
        </div>
        {overview.value && <Categories overview={overview.value} chosen={category} onChange={setCategory} />}
      </div>
      <Loaded query={overview} waiting="Reading the registry…">
        {({ registry }) => (
          <>
            <Matches key={`${words}\n${category}`} chain={chain} words={words} category={category} />
            <p class="party">
              <small>Registry</small>{' '}
              <Address value={registry.address} href={links.contract(chain, registry.address)} />
            </p>
          </>
        )}
      </Loaded>
    </>
  );
}

interface CategoriesProps {
  overview: Output<'get_chaintool_categories'>;
  chosen: string;
  onChange(category: string): void;
}

function Categories({ overview: { categories, counts }, chosen, onChange }: CategoriesProps): VNode {
  const largest = categories.toSorted((a, b) => (counts[b] ?? 0) - (counts[a] ?? 0)).slice(0, MAX_CHIPS);
  return (
    <div class="row">
      {[...new Set(['', ...largest, chosen])].map((category) => (
        <button
          key={category}
          type="button"
          class="chip"
          aria-pressed={category === chosen}
          onClick={() => onChange(category)}
        >
          <bdi>{category || 'All'}</bdi> <small>{Object.hasOwn(counts, category) && counts[category]}</small>
        </button>
      ))}
    </div>
  );
}

function Matches({ chain, words, category }: { chain: string; words: string; category: string }): VNode {
  // The server may send less than a page, so the way back is remembered and not computed.
  const [offsets, setOffsets] = useState([0]);
  const offset = offsets.at(-1) ?? 0;
  const query = useQuery<Tools>(
    (signal) => {
      const page = { chain, categories: category ? [category] : [], offset, limit: PAGE_SIZE };
      return words
        ? api.searchChaintools({ ...page, query: words }, { signal })
        : api.getChaintoolsByCategory(page, { signal });
    },
    [offset],
  );
  return (
    <Loaded query={query} waiting="Searching…">
      {({ tools, total }) => (
        <>
          {total === 0 && <Empty>{words || category ? 'No tool matches.' : 'This registry has no tools yet.'}</Empty>}
          <div class="tiles">
            {tools.map((tool) => (
              <ToolCard key={tool.idx} chain={chain} tool={tool} />
            ))}
          </div>
          {total > tools.length && (
            <nav class="row spread" aria-label="Pages">
              <button
                type="button"
                class="button"
                disabled={offset === 0}
                onClick={() => setOffsets(offsets.slice(0, -1))}
              >
                Previous
              </button>
              <small>
                {offset + 1} to {offset + tools.length} of {total}
              </small>
              <button
                type="button"
                class="button"
                disabled={offset + tools.length >= total}
                onClick={() => setOffsets([...offsets, offset + tools.length])}
              >
                Next
              </button>
            </nav>
          )}
        </>
      )}
    </Loaded>
  );
}

function ToolCard({ chain, tool }: { chain: string; tool: Tools['tools'][number] }): VNode {
  return (
    <a class="card tool" href={links.registry({ chain, tool: String(tool.idx) })}>
      <header>
        <h2>
          <bdi>{tool.name || 'Unnamed'}</bdi>
        </h2>
        <small>#{tool.idx}</small>
      </header>
      <p class="muted">
        <bdi>{tool.desc}</bdi>
      </p>
      <div class="row spread">
        <span class="row">
          {tool.categories.map((category) => (
            <Badge key={category}>{category}</Badge>
          ))}
        </span>
        <code class="muted">{shorten(tool.target)}</code>
      </div>
    </a>
  );
}
