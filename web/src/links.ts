/** The app's root, which may lie under a path prefix. The bundle is one folder below it. */
export const root = new URL('..', import.meta.url);

type Query = Record<string, string | undefined>;

function withQuery(path: string, query: Query): string {
  const url = new URL(path, root);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
  return url.href;
}

const segments = (...parts: (string | number)[]): string => parts.map(encodeURIComponent).join('/');

/** The URLs of the app's pages. */
export const links = {
  home: root.href,
  docs: withQuery('docs', {}),
  mcp: withQuery('mcp', {}),
  contract: (chain: string | number, address: string, query: Query = {}): string =>
    withQuery(segments('contract', chain, address), query),
  tx: (chain: string | number, hash: string): string => withQuery(segments('tx', chain, hash), {}),
  registry: (query: Query = {}): string => withQuery('registry', query),
  /** Opens a hand-off on this server, whatever host its link names. */
  sign: (handoffUrl: string): string => new URL(`sign#${handoffUrl.slice(handoffUrl.indexOf('#') + 1)}`, root).href,
};

/** Reads a parameter of this page's URL; an absent one is empty. */
export const queryParam = (name: string): string => new URLSearchParams(location.search).get(name) ?? '';
