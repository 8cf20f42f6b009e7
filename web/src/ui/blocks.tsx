import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Icon } from './icon.tsx';

export type Tone = 'info' | 'success' | 'warning' | 'danger';

interface Parent {
  children?: ComponentChildren;
}

/** A titled section of a page. */
export function Card({ title, aside, children }: Parent & { title: string; aside?: ComponentChildren }): VNode {
  const id = useId();
  return (
    <section class="card" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** A part that starts folded, and is drawn only once it is opened. */
export function Fold({ title, open = false, children }: Parent & { title: ComponentChildren; open?: boolean }): VNode {
  const [drawn, setDrawn] = useState(open);
  return (
    <details class="fold" open={open} onToggle={() => setDrawn(true)}>
      <summary>{title}</summary>
      {drawn && <div class="stack">{children}</div>}
    </details>
  );
}

export function Notice({ tone, title, children }: Parent & { tone: Tone; title: ComponentChildren }): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === 'danger' || tone === 'warning' ? 'alert' : 'status'}>
      <Icon name={tone} />
      <div>
        <strong>{title}</strong>
        {children}
      </div>
    </div>
  );
}

/** Takes the keyboard's focus when it appears, since the button that had it is gone or disabled. */
export function Focused({ class: layout = 'stack', children }: Parent & { class?: string }): VNode {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => element.current?.focus(), []);
  return (
    <div class={`${layout} focused`} ref={element} tabIndex={-1}>
      {children}
    </div>
  );
}

export function Badge({ tone, hint, children }: Parent & { tone?: Tone; hint?: string }): VNode {
  return (
    <span class={`badge ${tone ?? ''}`} title={hint}>
      {children}
    </span>
  );
}

/** Labelled facts. A row without a value is left out. */
export function Facts({ rows }: { rows: [label: string, value: ComponentChildren][] }): VNode {
  return (
    <dl class="facts">
      {rows
        .filter(([, value]) => value)
        .map(([label, value], i) => (
          <div key={i}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Empty({ children }: Parent): VNode {
  return <p class="empty">{children}</p>;
}

export function Busy({ children }: Parent): VNode {
  return (
    <p class="busy" role="status">
      <span class="spinner" />
      {children}
    </p>
  );
}

/** A form control with its label. */
export function Field({ label, hint, children }: Parent & { label: string; hint?: string }): VNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span>
        {label} {hint && <small>{hint}</small>}
      </span>
      {children}
    </label>
  );
}

interface TextInputProps {
  value: string;
  onChange(value: string): void;
  placeholder?: string;
  required?: boolean;
  type?: 'text' | 'search' | 'password';
  'aria-label'?: string;
}

/** A text box that a phone's keyboard does not correct. */
export function TextInput({ onChange, type = 'text', ...rest }: TextInputProps): VNode {
  return (
    <input
      {...rest}
      type={type as 'text'}
      onInput={(event) => onChange(event.currentTarget.value)}
      autocomplete="off"
      autocapitalize="off"
      autocorrect="off"
      spellcheck={false}
    />
  );
}

export function Form({ onSubmit, children, row }: Parent & { onSubmit(): void; row?: boolean }): VNode {
  const submit = (event: Event): void => {
    event.preventDefault();
    onSubmit();
  };
  return (
    <form class={row ? 'form-row' : 'stack'} onSubmit={submit}>
      {children}
    </form>
  );
}
