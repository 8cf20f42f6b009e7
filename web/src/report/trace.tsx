import type { Schemas } from '@chaintool/sdk';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Report } from '../api.ts';
import { Address, shorten } from '../ui/address.tsx';
import { Badge, Empty, Facts, Fold } from '../ui/blocks.tsx';
import { Values } from './values.tsx';

type Call = Schemas['Call'];

/** Levels of the tree that start unfolded, besides the path to a failure. */
const OPEN_DEPTH = 1;

/** The call tree, one root for each call of the sequence. */
export function CallTree({ report }: { report: Report }): VNode {
  const [all, setAll] = useState<boolean>();
  if (report.calls.length === 0) return <Empty>The calls are not known.</Empty>;
  return (
    <>
      {report.calls.some((call) => call.calls) && (
        <div>
          <button type="button" class="chip" onClick={() => setAll(!all)}>
            {all ? 'Fold all' : 'Unfold all'}
          </button>
        </div>
      )}
      <ul class="tree" key={String(all)}>
        {report.calls.map((call, i) => (
          <Frame key={i} call={call} depth={0} all={all} labels={report.labels} />
        ))}
      </ul>
    </>
  );
}

function Frame({
  call,
  depth,
  all,
  labels,
}: {
  call: Call;
  depth: number;
  all?: boolean;
  labels: Report['labels'];
}): VNode {
  const children = call.calls ?? [];
  const [open, setOpen] = useState(all ?? (depth < OPEN_DEPTH || Boolean(call.error)));
  const [detailed, setDetailed] = useState(false);
  return (
    <li>
      <div class="frame">
        {children.length > 0 ? (
          <button
            type="button"
            class="twisty"
            aria-expanded={open}
            aria-label={`${children.length} inner calls`}
            onClick={() => setOpen(!open)}
          />
        ) : (
          <span class="twisty" />
        )}
        <button type="button" class="line" aria-expanded={detailed} onClick={() => setDetailed(!detailed)}>
          {call.type && call.type !== 'CALL' && <Badge>{call.type.toLowerCase().replace(/call$/, '')}</Badge>}{' '}
          <code>
            <bdi class="callee">{labels?.[call.to] ?? shorten(call.to)}</bdi> {call.text}
          </code>
          {call.error && <code class="reverted"> ✕ {call.error}</code>}
        </button>
        {call.gasUsed ? <small>{call.gasUsed.toLocaleString('en')} gas</small> : null}
      </div>
      {detailed && <FrameDetail call={call} labels={labels} />}
      {open && children.length > 0 && (
        <ul>
          {children.map((child, i) => (
            <Frame key={i} call={child} depth={depth + 1} all={all} labels={labels} />
          ))}
        </ul>
      )}
      {call.more ? <small class="more">{call.more} more calls are left out.</small> : null}
    </li>
  );
}

function FrameDetail({ call, labels }: { call: Call; labels: Report['labels'] }): VNode {
  const code = (text?: string): VNode | undefined => (text ? <code>{text}</code> : undefined);
  return (
    <div class="inset">
      <Facts
        rows={[
          ['From', call.from && <Address value={call.from} label={labels?.[call.from]} />],
          ['To', <Address value={call.to} label={labels?.[call.to]} />],
          ['Function', code(call.signature)],
          ['Value, in wei', code(call.value)],
          ['Input', code(call.input)],
          ['Output', code(call.output)],
          ['Extra calldata', code(call.extra)],
        ]}
      />
      {call.args?.length ? <h3>Arguments</h3> : null}
      <Values values={call.args ?? []} />
      {call.returns?.length ? <h3>Returns</h3> : null}
      <Values values={call.returns ?? []} />
    </div>
  );
}

export function Events({ report: { events, labels } }: { report: Report }): VNode {
  if (events.length === 0) return <Empty>No events.</Empty>;
  return (
    <ol class="list">
      {events.map((event, i) => (
        <li key={i}>
          <Fold
            title={
              <code>
                <bdi class="callee">{labels?.[event.address] ?? shorten(event.address)}</bdi> {event.text}
              </code>
            }
          >
            <div class="inset">
              <Facts
                rows={[
                  ['Contract', <Address value={event.address} />],
                  ['Topics', event.topics && <pre>{event.topics.join('\n')}</pre>],
                  ['Data', event.data && <pre>{event.data}</pre>],
                ]}
              />
              <Values values={event.args ?? []} />
            </div>
          </Fold>
        </li>
      ))}
    </ol>
  );
}

/** Changed storage, by contract. */
export function StateDiff({ report: { stateDiff, labels } }: { report: Report }): VNode {
  if (stateDiff.length === 0) return <Empty>No storage is known to change.</Empty>;
  const contracts = [...new Set(stateDiff.map((change) => change.address))];
  return (
    <ul class="list">
      {contracts.map((address) => (
        <li key={address} class="slots">
          <Address value={address} label={labels?.[address]} />
          {stateDiff
            .filter((change) => change.address === address)
            .map(({ text, label, slot, before, after }) => (
              <Fold key={slot ?? text} title={<SlotLine text={text} label={label} />}>
                <div class="inset">
                  <Facts
                    rows={[
                      ['Slot', slot && <code>{slot}</code>],
                      ['Before', before && <code>{before}</code>],
                      ['After', after && <code>{after}</code>],
                    ]}
                  />
                </div>
              </Fold>
            ))}
        </li>
      ))}
    </ul>
  );
}

/** A state change's line, with the variable set apart from its values. */
function SlotLine({ text, label = /^slot \S+/.exec(text)?.[0] ?? '' }: { text: string; label?: string }): VNode {
  const name = text.startsWith(label) ? label : '';
  return (
    <code>
      <span class="callee">{name}</span>
      {text.slice(name.length)}
    </code>
  );
}
