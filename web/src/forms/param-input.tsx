import type { VNode } from 'preact';
import type { Token } from '../api.ts';
import { Field, TextInput } from '../ui/blocks.tsx';
import { Icon } from '../ui/icon.tsx';
import { arrayOf, type Draft, draftFor, type Param } from './draft.ts';

interface InputProps<Value> {
  label: string;
  /** Units to offer for an amount, besides base units. */
  units: string[];
  value: Value;
  onChange(value: Value): void;
}

const PLACEHOLDERS: [type: RegExp, placeholder: string][] = [
  [/\]$|^tuple/, 'JSON, such as [1, 2]'],
  [/^address/, '0x… or a name'],
  [/^bytes/, '0x…'],
];

/** Narrower integers are counts, fees and times, not amounts. */
const isAmount = (type: string): boolean => Number(/^u?int(\d+)$/.exec(type)?.[1]) >= 96;

/** A token's amounts are in its own unit, and any other contract's in the chain's coin. */
export const unitsOf = (token: Token, coin: string): string[] => [token?.decimals === undefined ? coin : token.symbol];

/** The input for one parameter, nested as its type is. */
export function ParamInput(props: InputProps<Draft> & { param: Param }): VNode {
  const { param, label, units, value, onChange } = props;
  if (typeof value !== 'string') return <Group {...props} value={value} />;
  if (isAmount(param.type))
    return (
      <AmountInput label={label} hint={param.type} base="base units" units={units} value={value} onChange={onChange} />
    );
  return (
    <Field label={label} hint={param.type}>
      {param.type === 'bool' && /^(true|false)$/.test(value) ? (
        <select value={value} onChange={(event) => onChange(event.currentTarget.value)}>
          <option>false</option>
          <option>true</option>
        </select>
      ) : (
        <TextInput
          value={value}
          onChange={onChange}
          placeholder={PLACEHOLDERS.find(([type]) => type.test(param.type))?.[1]}
        />
      )}
    </Field>
  );
}

function Group({ param, label, units, value, onChange }: InputProps<Draft[]> & { param: Param }): VNode {
  const array = arrayOf(param);
  const growable = array && array.length === undefined;
  return (
    <fieldset class="stack">
      <legend>
        {label} <small>{param.type}</small>
      </legend>
      {value.map((part, i) => {
        const inner = array?.item ?? (param.components?.[i] as Param);
        const name = inner.name || `${label}[${i}]`;
        return (
          <div key={i} class="item">
            <ParamInput
              param={inner}
              label={name}
              units={units}
              value={part}
              onChange={(edited) => onChange(value.with(i, edited))}
            />
            {growable && (
              <button
                type="button"
                class="icon-button"
                aria-label={`Remove ${name}`}
                onClick={() => onChange(value.toSpliced(i, 1))}
              >
                <Icon name="close" />
              </button>
            )}
          </div>
        );
      })}
      {growable && (
        <div>
          <button type="button" class="chip" onClick={() => onChange([...value, draftFor(array.item)])}>
            Add to {label}
          </button>
        </div>
      )}
    </fieldset>
  );
}

/** A number and its unit, held as the text that the server converts: "1.5 USDC". Any other unit can be typed. */
export function AmountInput({
  label,
  hint,
  base,
  units,
  value,
  onChange,
}: InputProps<string> & { hint?: string; base: string }): VNode {
  const unit = units.find((symbol) => value.endsWith(` ${symbol}`)) ?? '';
  const amount = unit ? value.slice(0, -unit.length - 1) : value;
  const join = (amount: string, unit: string): void => onChange(unit ? `${amount} ${unit}` : amount);
  return (
    <div class="amount">
      <Field label={label} hint={hint}>
        <TextInput value={amount} onChange={(typed) => join(typed, unit)} placeholder="0" />
      </Field>
      <select
        aria-label={`Unit of ${label}`}
        value={unit}
        onChange={(event) => join(amount, event.currentTarget.value)}
      >
        <option value="">{base}</option>
        {units.map((symbol) => (
          <option key={symbol} value={symbol}>
            {symbol}
          </option>
        ))}
      </select>
    </div>
  );
}
