import type { Schemas } from '@chaintool/sdk';
import type { VNode } from 'preact';
import type { Report } from '../api.ts';
import { shorten } from '../ui/address.tsx';
import { Empty } from '../ui/blocks.tsx';
import { sameAddress } from '../wallet/provider.ts';

const MAX_ARROWS = 40;
// Sizes in pixels.
const LANE = 170;
const HEAD = 48;
const ROW = 46;
const BOX = 140;
/** On a narrow screen the picture shrinks to this, and then scrolls. */
const MIN_SCALE = 0.75;

const clip = (text: string, length: number): string => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

/** A picture of the transfers: a lane for each account, and an arrow for each movement, in order. */
export function AssetFlow({ report, sender }: { report: Report; sender: string }): VNode {
  const all = report.transfers ?? [];
  if (all.length === 0) return <Empty>No transfers are known.</Empty>;
  const transfers = all.slice(0, MAX_ARROWS);
  const accounts = [...new Set(transfers.flatMap(({ from, to }) => [from, to]))];
  const isSender = (account: string): boolean => sameAddress(account, sender);
  accounts.sort((a, b) => Number(isSender(b)) - Number(isSender(a)));
  const x = (account: string): number => (accounts.indexOf(account) + 0.5) * LANE;
  const name = (account: string): string =>
    isSender(account) ? 'Sender' : Number(account) === 0 ? 'Mint or burn' : (report.labels?.[account] ?? 'Account');
  const width = accounts.length * LANE;
  const height = HEAD + (transfers.length + 0.5) * ROW;
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take focus */}
      <figure class="flow" tabIndex={0}>
        <svg
          viewBox={`0 0 ${width} ${height}`}
          style={{ maxWidth: `${width}px`, minWidth: `${width * MIN_SCALE}px` }}
          role="img"
        >
          <title>
            {transfers
              .map(({ from, to, formatted }) => `${formatted} from ${shorten(from)} to ${shorten(to)}`)
              .join('\n')}
          </title>
          {accounts.map((account) => (
            <g key={account} class={isSender(account) ? 'lane sender' : 'lane'} transform={`translate(${x(account)})`}>
              <title>{account}</title>
              <path d={`M0 ${HEAD}V${height}`} />
              <rect x={-BOX / 2} y={1} width={BOX} height={HEAD - 1} rx={10} />
              <text y={21}>{clip(name(account), 16)}</text>
              <text y={38} class="hex">
                {shorten(account)}
              </text>
            </g>
          ))}
          {transfers.map((transfer, i) => (
            <Arrow
              key={i}
              transfer={transfer}
              from={x(transfer.from)}
              to={x(transfer.to)}
              y={HEAD + (i + 1) * ROW}
              tone={isSender(transfer.from) ? 'info' : isSender(transfer.to) ? 'success' : 'plain'}
            />
          ))}
        </svg>
      </figure>
      {all.length > MAX_ARROWS && (
        <small>
          The first {MAX_ARROWS} of {all.length} transfers are drawn. The asset changes cover all.
        </small>
      )}
    </>
  );
}

interface ArrowProps {
  transfer: Schemas['Transfer'];
  from: number;
  to: number;
  y: number;
  tone: string;
}

function Arrow({ transfer, from, to, y, tone }: ArrowProps): VNode {
  const back = to > from ? -8 : 8;
  const shaft = from === to ? `M${from} ${y - 6}h28v6H${to}` : `M${from} ${y}H${to}`;
  return (
    <g class={`arrow ${tone}`}>
      <title>{transfer.formatted}</title>
      <path d={`${shaft}m${back} -5l${-back} 5l${back} 5`} />
      <circle cx={from} cy={y} r={3} />
      <text x={from === to ? from : Math.min(from, to) + LANE / 2} y={y - 10}>
        {clip(transfer.formatted.replace(/^(\d+\.0*\d{4})\d+/, '$1…'), 24)}
      </text>
    </g>
  );
}
