import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Review } from '../../api.ts';
import type { Provider } from '../../wallet/provider.ts';
import { Signer, type SignerState } from './signer.ts';

/** A link's signing, as the page sees it. */
export interface Signing extends SignerState {
  sign(provider: Provider): void;
}

export function useSigning(handoff: string, review: Review): Signing {
  const [state, setState] = useState<SignerState>({ review, hashes: [], mined: 0 });
  const signer = useMemo(() => new Signer(handoff, state, setState), []);
  useEffect(() => () => signer.close(), []);
  return { ...state, sign: (provider) => void signer.sign(provider) };
}
