import type { ServerErrorCode } from './api.gen.ts';

/** The server's codes, and two that only the client can know. */
export type ErrorCode = ServerErrorCode | 'UNREACHABLE' | 'BAD_RESPONSE';

/** A failure as every face of chaintool reports it. */
export interface Failure {
  code: ErrorCode;
  /** The cause. */
  message: string;
  /** What to do about it. */
  next: string;
  /** With `POLICY_DENIED`: how the user can sign what the policy refused. */
  handoff?: unknown;
  /** Data that the message sums up, such as candidates or a decoded revert. */
  details?: unknown;
}

/** What the HTTP exchange adds to a {@link Failure}. */
export interface FailureContext {
  status?: number;
  retryAfter?: number;
  cause?: unknown;
}

/** The one error that the SDK throws, apart from an abort signal's own reason. Branch on `code`. */
export class ChaintoolError extends Error implements Failure {
  override readonly name = 'ChaintoolError';
  readonly code: ErrorCode;
  readonly next: string;
  readonly handoff?: unknown;
  readonly details?: unknown;
  /** The HTTP status, when there was a response. */
  readonly status?: number;
  /** Seconds to wait, when the server asked for a pause. */
  readonly retryAfter?: number;

  constructor(failure: Failure, { status, retryAfter, cause }: FailureContext = {}) {
    super(failure.message, cause === undefined ? undefined : { cause });
    this.code = failure.code;
    this.next = failure.next;
    this.handoff = failure.handoff;
    this.details = failure.details;
    this.status = status;
    this.retryAfter = retryAfter;
  }

  /** The failure as the server sent it. */
  toJSON(): Failure {
    const { code, message, next, handoff, details } = this;
    return {
      code,
      message,
      next,
      ...(handoff !== undefined && { handoff }),
      ...(details !== undefined && { details }),
    };
  }
}
