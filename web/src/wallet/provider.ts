/** An EIP-1193 provider. */
export interface Provider {
  request(request: { method: string; params?: unknown[] }): Promise<unknown>;
  on?(event: string, listener: () => void): void;
  removeListener?(event: string, listener: () => void): void;
}

/** A wallet that the user can pick. Its name and icon are its own claims. */
export interface Wallet {
  id: string;
  name: string;
  icon?: string;
  provider: Provider;
  /** Ends the connection, for wallets that hold one open. */
  close?(): void;
}

/** A reason to stop that is known to have sent nothing, worded for the user. */
export class Stop extends Error {
  readonly title: string;

  constructor(title: string, advice: string) {
    super(advice);
    this.title = title;
  }
}

/** Error codes of EIP-1193, EIP-5792, JSON-RPC and common wallets. */
export const Code = {
  refused: 4001,
  unauthorized: 4100,
  unsupported: 4200,
  unknownChain: 4902,
  alreadyAsking: -32002,
  noSuchMethod: -32601,
  unsupportedChain: 5710,
  unknownBatch: 5730,
  batchTooLarge: 5740,
  upgradeRefused: 5750,
  notAtomic: 5760,
} as const;

interface WalletError {
  code?: number;
  message?: string;
  data?: { originalError?: WalletError };
}

/** Reports whether a wallet's error has one of the codes. Mobile wallets wrap theirs in a general one. */
export function hasCode(error: unknown, ...codes: number[]): boolean {
  const { code, data } = (error ?? {}) as WalletError;
  return codes.some((wanted) => wanted === code || wanted === data?.originalError?.code);
}

/** Returns a wallet's own words for an error, which need not be an `Error`. */
export function messageOf(error: unknown): string {
  return String((error as WalletError | undefined)?.message ?? error).slice(0, 300);
}

export const sameAddress = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();
