import type { VNode } from 'preact';
import { api } from '../../api.js';
import { links, queryParam } from '../../links.js';
import { Loaded } from '../../ui/states.js';
import { useQuery } from '../../ui/use-request.js';
import { Browse } from './browse.js';
import { Register } from './register.js';
import { ToolView } from './tool.js';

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
