import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from './icon.tsx';

const COPIED_MS = 1500;

export const shorten = (hex: string): string => (hex.length > 14 ? `${hex.slice(0, 6)}…${hex.slice(-4)}` : hex);

/** Copies text. Browsers offer the clipboard only on HTTPS and loopback, so elsewhere there is no button. */
export function Copy({ text, what, labelled }: { text: string; what: string; labelled?: boolean }): VNode | null {
  const [copied, setCopied] = useState(false);
  if (!navigator.clipboard) return null;
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  };
  const label = copied ? 'Copied' : `Copy ${what}`;
  return (
    <button
      type="button"
      class={labelled ? 'button quiet' : 'icon-button'}
      aria-label={label}
      title={label}
      onClick={copy}
    >
      <Icon name={copied ? 'check' : 'copy'} />
      {labelled && label}
    </button>
  );
}

interface AddressProps {
  value: string;
  /** A symbol or contract name. Others wrote it, so it never replaces the address. */
  label?: string;
  href?: string;
}

/** An address or hash, always whole: a look-alike is made by matching the two ends. */
export function Address({ value, label, href }: AddressProps): VNode {
  return (
    <span class="address">
      {label && <bdi class="label">{label}</bdi>}
      <span>
        <code>{href ? <a href={href}>{value}</a> : value}</code>
        <Copy text={value} what={shorten(value)} />
      </span>
    </span>
  );
}
