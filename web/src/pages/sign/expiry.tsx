import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

/** Counts down to a link's expiry. */
export function useMinutesLeft(expires: string): number {
  const left = (): number => Math.ceil((Date.parse(expires) - Date.now()) / 60_000);
  const [minutes, setMinutes] = useState(left);
  useEffect(() => {
    const timer = setInterval(() => setMinutes(left()), 1000);
    return () => clearInterval(timer);
  }, [expires]);
  return minutes;
}

export function Expiry({ minutes }: { minutes: number }): VNode {
  return <small>Link expires in {minutes > 120 ? `${Math.floor(minutes / 60)} hours` : `${minutes} min`}</small>;
}
