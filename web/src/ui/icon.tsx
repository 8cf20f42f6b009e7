import type { VNode } from 'preact';

const RING = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z';
const PATHS = {
  check: 'M5 12.5l4.5 4.5L19 7.5',
  success: `${RING}M8 12.3l2.8 2.8L16 9.5`,
  info: `${RING}M12 11v5.5M12 7.7v.1`,
  warning: 'M12 4L2.8 20h18.4zM12 10v4.5M12 17.3v.1',
  danger: 'M8.3 3h7.4L21 8.3v7.4L15.7 21H8.3L3 15.7V8.3zM12 7.5V13M12 16.3v.1',
  copy: 'M9 9h11v11H9zM15 5V4H4v11h1',
  out: 'M7 17L17 7M9 7h8v8',
  in: 'M17 7L7 17M15 17H7V9',
  key: 'M8 11a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM11.3 12.3L20 3.6M16.5 7.2l3 3',
  wallet: 'M4 7v11a2 2 0 0 0 2 2h14V9H6a2 2 0 0 1 0-4h11v4M16 14.5h.1',
  scan: 'M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5M8 12h8',
  link: 'M9 7H7a5 5 0 0 0 0 10h2M15 7h2a5 5 0 0 1 0 10h-2M8 12h8',
  close: 'M6 6l12 12M18 6L6 18',
};

export type IconName = keyof typeof PATHS;

/** A decorative icon: the text beside it carries the meaning. */
export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
