import { ChaintoolError } from '@chaintool/sdk';
import type { Tone } from '../ui/blocks.tsx';
import { sentence } from '../ui/prose.tsx';
import { Code, hasCode, messageOf, Stop } from './provider.ts';

/** Why a step with the wallet stopped, for the user. */
export interface Problem {
  tone: Tone;
  title: string;
  advice: string;
}

/** Words an error. One that is not understood may have come after a send, so it is never called "not sent". */
export function describe(error: unknown): Problem {
  if (error instanceof Stop) return { tone: 'warning', title: error.title, advice: error.message };
  if (error instanceof ChaintoolError) return { tone: 'danger', title: sentence(error.message), advice: error.next };
  if (hasCode(error, Code.refused)) {
    return {
      tone: 'info',
      title: 'You declined in your wallet',
      advice: 'That request was not sent. You can try again.',
    };
  }
  if (hasCode(error, Code.alreadyAsking)) {
    return {
      tone: 'warning',
      title: 'Your wallet is waiting for you',
      advice: 'Open it and answer its earlier request first.',
    };
  }
  if (hasCode(error, Code.unauthorized)) {
    return {
      tone: 'warning',
      title: 'Your wallet is not connected',
      advice: 'Unlock it and connect this account to the page.',
    };
  }
  return {
    tone: 'danger',
    title: 'Your wallet reported an error',
    advice: `${sentence(messageOf(error))} Check its activity before you try again, in case it did send.`,
  };
}
