import { ChaintoolError } from '@chaintool/sdk';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { saveApiKey } from '../api.ts';
import { Busy, Field, Form, Notice, TextInput } from './blocks.tsx';
import { sentence } from './prose.tsx';
import type { Query } from './use-request.ts';

/** A failed request: its cause, the next step, and a way to try again. */
export function Failure({ error, retry }: { error: unknown; retry?: () => void }): VNode {
  const fault = error instanceof ChaintoolError ? error : undefined;
  // On the signing page the link is the credential, so there the server's own advice applies.
  if (fault?.code === 'UNAUTHORIZED' && !location.pathname.endsWith('/sign'))
    return <KeyPrompt reason={fault.message} />;
  const next = fault?.code === 'UNREACHABLE' ? 'Check that the chaintool server is still running.' : fault?.next;
  return (
    <Notice tone="danger" title={sentence(error instanceof Error ? error.message : String(error))}>
      {next && <p>{next}</p>}
      {retry && fault?.code !== 'INVALID_INPUT' && (
        <button type="button" class="button" onClick={retry}>
          Try again
        </button>
      )}
    </Notice>
  );
}

function KeyPrompt({ reason }: { reason: string }): VNode {
  const [key, setKey] = useState('');
  const submit = (): void => {
    saveApiKey(key.trim());
    location.reload();
  };
  return (
    <Notice tone="info" title="This server needs an API key">
      <p>{sentence(reason)} A key that you enter is kept in this tab only.</p>
      <Form row onSubmit={submit}>
        <Field label="API key">
          <TextInput type="password" value={key} onChange={setKey} required />
        </Field>
        <button type="submit" class="button primary">
          Use key
        </button>
      </Form>
    </Notice>
  );
}

interface LoadedProps<T> {
  query: Query<T>;
  /** Says what is being waited for. */
  waiting: string;
  children(value: T): ComponentChildren;
}

/** Shows a query's loading state, its failure, or its value. */
export function Loaded<T>({ query, waiting, children }: LoadedProps<T>): VNode {
  if (query.error) return <Failure error={query.error} retry={query.reload} />;
  if (query.value !== undefined) return <>{children(query.value)}</>;
  return (
    <div class="card skeleton" aria-busy="true">
      <Busy>{waiting}</Busy>
      <span />
      <span />
      <span />
    </div>
  );
}
