import type { Review, UnsignedTx } from '../../api.ts';
import { sameAddress } from '../../wallet/provider.ts';

/** Prices and interest move with every block, so an amount may be worse by one part in this many. */
const TOLERANCE = 200n;

/** The transactions of a review, in the order in which they are sent. */
export const callsOf = (review: Review): UnsignedTx[] => [...review.before, review.unsignedTx];

/** Reports whether consent to the review that was shown also covers a fresh one. */
export function covers(shown: Review, fresh: Review): boolean {
  const agreed = ownChanges(shown);
  return (
    terms(shown) === terms(fresh) &&
    ownChanges(fresh).every(({ delta }, i) => {
      const expected = BigInt(agreed[i]?.delta ?? 0);
      return BigInt(delta) >= expected - (expected < 0n ? -expected : expected) / TOLERANCE;
    })
  );
}

const ownChanges = ({ simulation, from }: Review): Review['simulation']['assetChanges'] =>
  simulation.assetChanges.filter(({ holder }) => sameAddress(holder, from));

/** All that must be just as it was shown. */
function terms(review: Review): string {
  const { ok, sent, risks, simulation } = review;
  return JSON.stringify([
    ok,
    sent,
    callsOf(review).map(({ chainId, from, to, data, value }) => [chainId, from, to, data, value]),
    risks.filter(({ level }) => level !== 'info').map(({ level, code }) => [level, code]),
    simulation.assetChanges.map(({ holder, asset, tokenId }) => [holder, asset, tokenId]),
    simulation.approvals.map(({ owner, spender, asset, tokenId, amount }) => [owner, spender, asset, tokenId, amount]),
    simulation.control,
    simulation.effectsUnknown,
  ]);
}
