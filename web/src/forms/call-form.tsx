import type { Schemas } from '@chaintool/sdk';
import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Prepared, Value } from '../api.ts';
import { Remarks } from '../report/effects.tsx';
import { PreparedResult } from '../report/prepared.tsx';
import { Values } from '../report/values.tsx';
import { Busy, Form } from '../ui/blocks.tsx';
import { Failure } from '../ui/states.tsx';
import { useTask } from '../ui/use-request.ts';
import { type Draft, draftFor, type Param } from './draft.ts';
import { AmountInput, ParamInput } from './param-input.tsx';

/** What the user has filled in. */
export interface Filled {
  args: Draft[];
  value: string;
}

/** A form's answer: the values of a read, or a prepared write. */
export type Answer = { values: Value[]; notes?: string[] } | { prepared: Prepared };

/** One of a form's buttons. `before` is set when the user accepts a proposed approval. */
export interface Operation {
  label: string;
  run(filled: Filled, signal: AbortSignal, before?: Schemas['Fix']['before']): Promise<Answer>;
}

interface CallFormProps {
  inputs: Param[];
  /** The chain's coin, when the function takes value. */
  coin?: string;
  units: string[];
  /** The first is the default. */
  operations: [Operation, ...Operation[]];
  initial?: { args?: unknown[]; value?: string };
  /** Runs the default operation at once. */
  eager?: boolean;
  /** The answer is dropped when this changes. */
  account: string;
  /** Drawn beside the buttons. */
  extra?(filled: Filled): ComponentChildren;
}

/** The form of one function, and its answer. */
export function CallForm({ inputs, coin, units, operations, initial, eager, account, extra }: CallFormProps): VNode {
  const [filled, setFilled] = useState<Filled>(() => ({
    args: inputs.map((param, i) => draftFor(param, initial?.args?.[i])),
    value: initial?.value ?? '',
  }));
  const [last, setLast] = useState(operations[0].label);
  const task = useTask<Answer>();
  // An answer must never stand beside inputs other than its own: its link would sign the old ones.
  const edit = (change: Partial<Filled>): void => {
    task.clear();
    setFilled({ ...filled, ...change });
  };
  const start = (label: string, before?: Schemas['Fix']['before']): void => {
    const { run } = operations.find((operation) => operation.label === label) ?? operations[0];
    setLast(label);
    // A unit without an amount is no value.
    task.run((signal) => run({ ...filled, value: filled.value.replace(/^ \w+$/, '') }, signal, before));
  };
  useEffect(() => ((task.value && 'prepared' in task.value) || task.loading ? task.clear() : undefined), [account]);
  useEffect(() => (eager ? start(last) : undefined), []);

  return (
    <Form onSubmit={() => start(operations[0].label)}>
      {inputs.map((param, i) => (
        <ParamInput
          key={i}
          param={param}
          label={param.name || `arg${i}`}
          units={units}
          value={filled.args[i] ?? ''}
          onChange={(draft) => edit({ args: filled.args.with(i, draft) })}
        />
      ))}
      {coin && (
        <AmountInput
          label="Value to send"
          base="wei"
          units={[coin, 'gwei']}
          value={filled.value}
          onChange={(value) => edit({ value })}
        />
      )}
      <div class="row">
        <button type="submit" class="button primary">
          {operations[0].label}
        </button>
        {operations.slice(1).map(({ label }) => (
          <button key={label} type="button" class="button" onClick={() => start(label)}>
            {label}
          </button>
        ))}
        {extra?.(filled)}
      </div>
      <div class="stack answer" aria-live="polite">
        {task.loading && <Busy>Asking the chain…</Busy>}
        {task.error !== undefined && <Failure error={task.error} />}
        {task.value && 'prepared' in task.value && (
          <PreparedResult prepared={task.value.prepared} onFix={(before) => start(last, before)} />
        )}
        {task.value && 'values' in task.value && (
          <div class="inset">
            {task.value.values.length === 0 && <p class="muted">The call succeeded and returned no values.</p>}
            <Values values={task.value.values} />
            <Remarks lines={task.value.notes} />
          </div>
        )}
      </div>
    </Form>
  );
}
