import { useEffect, useRef, useState } from 'preact/hooks';

/** A request's progress. At most one of the fields is set. */
export interface Request<T> {
  loading?: boolean;
  value?: T;
  error?: unknown;
}

type Load<T> = (signal: AbortSignal) => Promise<T>;

/** A request that the user starts. A newer one cancels the last, so a late reply is never shown. */
export interface Task<T> extends Request<T> {
  run(load: Load<T>): void;
  clear(): void;
}

export function useTask<T>(initial: Request<T> = {}): Task<T> {
  const [request, setRequest] = useState(initial);
  const current = useRef<AbortController | null>(null);
  useEffect(() => () => current.current?.abort(), []);
  return {
    ...request,
    run(load) {
      current.current?.abort();
      current.current = new AbortController();
      const { signal } = current.current;
      setRequest({ loading: true });
      load(signal).then(
        (value) => signal.aborted || setRequest({ value }),
        (error: unknown) => signal.aborted || setRequest({ error }),
      );
    },
    clear() {
      current.current?.abort();
      setRequest({});
    },
  };
}

/** A request that runs by itself, and again when its inputs change. */
export interface Query<T> extends Request<T> {
  reload(): void;
}

export function useQuery<T>(load: Load<T>, inputs: unknown[]): Query<T> {
  const { run, loading, value, error } = useTask<T>({ loading: true });
  useEffect(() => run(load), inputs);
  return { loading, value, error, reload: () => run(load) };
}
