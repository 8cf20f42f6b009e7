import { ChaintoolError, type Failure } from './error.ts';
import { encodeInput } from './input.ts';

/** Where `chaintool serve` listens unless told otherwise. */
export const DEFAULT_URL = 'http://127.0.0.1:8747';

/** How to reach a server. */
export interface ClientOptions {
  /** The server's base URL, with its path prefix if it has one. Default: {@link DEFAULT_URL}. */
  url?: string | URL;
  /** Sent as a bearer token. */
  apiKey?: string;
  /** Replaces the global `fetch`, for proxies, extra headers or tracing. */
  fetch?: typeof fetch;
}

/** Options of one call. */
export interface CallOptions {
  /** Cancels the call, which then rejects with the signal's reason. `AbortSignal.timeout` sets a deadline. */
  signal?: AbortSignal;
}

/** Sends a GET, or a POST when there is an input, and returns the reply's JSON. */
export type Transport = (path: string, input: unknown, options?: CallOptions) => Promise<unknown>;

/** Returns a transport that makes each request once: only the caller knows whether a repeat is safe. */
export function createTransport({ url = DEFAULT_URL, apiKey, fetch: send }: ClientOptions): Transport {
  const base = parseBase(url);
  return async (path, input, { signal } = {}) => {
    const body = input === undefined ? undefined : encodeInput(input);
    const headers = {
      accept: 'application/json',
      ...(body && { 'content-type': 'application/json' }),
      ...(apiKey && { authorization: `Bearer ${apiKey}` }),
    };
    let response: Response;
    let text: string;
    try {
      response = await (send ?? fetch)(new URL(path, base), { method: body ? 'POST' : 'GET', headers, body, signal });
      text = await response.text();
    } catch (cause) {
      signal?.throwIfAborted();
      const next = 'Check the URL and that `chaintool serve` is running. From a browser, it must allow this origin.';
      throw new ChaintoolError({ code: 'UNREACHABLE', message: `no answer from ${base.origin}`, next }, { cause });
    }
    return readReply(response, text, base);
  };
}

function parseBase(url: string | URL): URL {
  if (!/^https?:\/\/[^/]/i.test(String(url))) {
    throw new ChaintoolError({
      code: 'INVALID_CONFIG',
      message: 'the server URL does not start with http:// or https://',
      next: `Pass a whole URL, such as ${DEFAULT_URL}.`,
    });
  }
  const base = new URL(url);
  base.pathname = base.pathname.replace(/\/*$/, '/');
  return base;
}

function readReply(response: Response, text: string, base: URL): unknown {
  const context = { status: response.status, retryAfter: Number(response.headers.get('retry-after')) || undefined };
  const reply = parseObject(text);
  if (reply && response.ok) return reply;
  if (isFailure(reply?.error)) throw new ChaintoolError(reply.error, context);
  throw new ChaintoolError(
    {
      code: 'BAD_RESPONSE',
      message: `${base.origin} answered with status ${response.status} and something other than chaintool's JSON`,
      next: 'Check that the URL is that of a chaintool server, and any proxy in front of it.',
    },
    context,
  );
}

function parseObject(text: string): { error?: unknown } | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

function isFailure(value: unknown): value is Failure {
  const { code, message, next } = (value ?? {}) as Partial<Failure>;
  return [code, message, next].every((field) => typeof field === 'string');
}
