import type { VNode } from 'preact';
import type { Token } from '../api.ts';
import { links } from '../links.ts';
import { Address } from '../ui/address.tsx';
import { Notice } from '../ui/blocks.tsx';

/** The warning for a token that bears a listed one's symbol. */
export function LookAlike({ chain, token }: { chain: string; token?: Token }): VNode | null {
  if (!token?.lookAlikeOf) return null;
  return (
    <Notice tone="danger" title="This token imitates another">
      <p>The listed token with this symbol is:</p>
      <Address value={token.lookAlikeOf} href={links.contract(chain, token.lookAlikeOf)} />
    </Notice>
  );
}
