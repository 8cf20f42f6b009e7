import type { VNode } from 'preact';
import { Badge, type Tone } from '../ui/blocks.tsx';

const LEVELS: Record<string, { tone: Tone; label: string; meaning: string }> = {
  verified: { tone: 'success', label: 'Verified', meaning: 'The source code of this address is verified.' },
  supplied: {
    tone: 'info',
    label: 'Supplied',
    meaning: 'The ABI was supplied, and is not checked against source code.',
  },
  matched: {
    tone: 'info',
    label: 'Matched',
    meaning: 'The same code is verified elsewhere, so a stranger wrote its names.',
  },
  named: {
    tone: 'warning',
    label: 'Recovered',
    meaning: 'Recovered from bytecode. A name that fits does not prove what a function does.',
  },
  inferred: {
    tone: 'warning',
    label: 'Inferred',
    meaning: 'Recovered from bytecode. Not every name is known, and types may be wrong.',
  },
};

/** Says what a level of confidence in an ABI is worth. */
export const meaningOf = (level: string): string | undefined => LEVELS[level]?.meaning;

export function Confidence({ level }: { level: string }): VNode {
  return (
    <Badge tone={LEVELS[level]?.tone} hint={meaningOf(level)}>
      {LEVELS[level]?.label ?? level}
    </Badge>
  );
}
