import type { VNode } from 'preact';

/** The server writes a cause as a clause. */
export const sentence = (clause: string): string =>
  clause.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()).replace(/[^.!?]$/, '$&.');

/** Quoted text, which others wrote, or an address. */
const SPECIAL = /("(?:[^"\\]|\\.)*"|\b0x[0-9a-fA-F]{40}\b)/;

/**
 * The server's sentences, made readable: quoted text is set apart, and addresses are folded.
 * A folded address copies whole, and the tables beside it show those that matter in full.
 */
export function Prose({ text }: { text: string }): VNode {
  return (
    <>
      {sentence(text)
        .split(SPECIAL)
        .map((part, i) => {
          if (i % 2 === 0) return part;
          return part.startsWith('"') ? (
            <bdi key={i} class="quoted">
              {part}
            </bdi>
          ) : (
            <code key={i} class="folded" title={part}>
              {part.slice(0, 6)}
              <span>{part.slice(6, -4)}</span>
              {part.slice(-4)}
            </code>
          );
        })}
    </>
  );
}
