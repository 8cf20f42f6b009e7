import type { VNode } from 'preact';
import { api } from '../../api.ts';
import { links, queryParam } from '../../links.ts';
import { Loaded } from '../../ui/states.tsx';
import { useQuery } from '../../ui/use-request.ts';
import { Browse } from './browse.tsx';
import { Register } from './register.tsx';
import { ToolView } from './tool.tsx';

/** The registry viewer: the list of tools, one tool (?tool=N), or the form for a new one (?view=register). */
export function RegistryPage(): VNode {
  const query = useQuery((signal) => api.listChains({}, { signal }), []);
  const tool = queryParam('tool');
  return (
    <Loaded query={query} waiting="Loading the networks…">
      {(chains) => {
        // Without a default chain, start where the public registry is.
        const chain = queryParam('chain') || chains.default || 'base-sepolia';
        if (tool || queryParam('view') === 'register') {
          return (
            <>
              <p>
                <a href={links.registry({ chain })}>← All tools</a>
              </p>
              {tool ? <ToolView chain={chain} chains={chains} index={tool} /> : <Register chain={chain} />}
            </>
          );
        }
        return (
          <>
            <div class="heading">
              <h1>Tool registry</h1>
              <p class="muted">
                Contracts that agents can find and use while they run. Anyone can add one, so read each as a stranger's
                claim.
              </p>
            </div>
            <Browse chains={chains} first={chain} />
          </>
        );
      }}
    </Loaded>
  );
}
