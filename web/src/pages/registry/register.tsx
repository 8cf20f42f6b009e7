import type { Output } from '@chaintool/sdk';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { api, type Prepared } from '../../api.ts';
import { AccountField, useAccount } from '../../forms/account.tsx';
import { required } from '../../forms/operations.ts';
import { Remarks } from '../../report/effects.tsx';
import { PreparedResult } from '../../report/prepared.tsx';
import { Busy, Card, Field, Form, Notice, TextInput } from '../../ui/blocks.tsx';
import { Failure } from '../../ui/states.tsx';
import { useTask } from '../../ui/use-request.ts';

type Draft = Output<'draft_chaintool'>;
type Registration = Prepared & { entry: Draft };

/** Drafts an entry from a contract's address, lets the user edit it, and leads to the signing page. */
export function Register({ chain }: { chain: string }): VNode {
  const [target, setTarget] = useState('');
  const draft = useTask<Draft>();
  const retarget = (typed: string): void => {
    draft.clear();
    setTarget(typed);
  };
  return (
    <>
      <h1>Register a tool</h1>
      <Card title="1. Name the contract">
        <Form
          row
          onSubmit={() => draft.run((signal) => api.draftChaintool({ chain, target: target.trim() }, { signal }))}
        >
          <Field label="Contract">
            <TextInput value={target} onChange={retarget} placeholder="0x… or a name" required />
          </Field>
          <button type="submit" class="button primary">
            Draft an entry
          </button>
        </Form>
        {draft.loading && <Busy>Reading the contract…</Busy>}
        {draft.error !== undefined && <Failure error={draft.error} />}
      </Card>
      {draft.value && <Entry chain={chain} draft={draft.value} />}
    </>
  );
}

const items = (text: string, separator: string): string[] =>
  text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);

function Entry({ chain, draft }: { chain: string; draft: Draft }): VNode {
  const [account, setAccount] = useAccount();
  const [entry, setEntry] = useState({
    name: draft.name,
    desc: draft.desc,
    categories: draft.categories.join(', '),
    abitypes: draft.abitypes.join('\n'),
  });
  const task = useTask<Registration>();
  const edit = (field: keyof typeof entry) => (text: string) => {
    task.clear();
    setEntry({ ...entry, [field]: text });
  };
  const changeAccount = (typed: string): void => {
    task.clear();
    setAccount(typed);
  };
  const submit = (): void => {
    const lists = { categories: items(entry.categories, ','), abitypes: items(entry.abitypes, '\n') };
    const request = { ...entry, ...lists, chain, target: draft.target };
    task.run(
      async (signal) =>
        (await api.registerChaintool({ ...request, from: required(account) }, { signal })) as Registration,
    );
  };
  return (
    <Card title="2. Edit the entry">
      <Remarks lines={draft.notes} />
      <Form onSubmit={submit}>
        <Field label="Name">
          <TextInput value={entry.name} onChange={edit('name')} required />
        </Field>
        <Field label="Description" hint="agents choose a tool by it">
          <textarea rows={3} value={entry.desc} onInput={(event) => edit('desc')(event.currentTarget.value)} required />
        </Field>
        <Field label="Categories" hint="separated by commas">
          <TextInput value={entry.categories} onChange={edit('categories')} required />
        </Field>
        <Field label="Functions" hint="one signature a line">
          <textarea
            class="signatures"
            rows={8}
            spellcheck={false}
            value={entry.abitypes}
            onInput={(event) => edit('abitypes')(event.currentTarget.value)}
            required
          />
        </Field>
        <AccountField account={account} onChange={changeAccount} />
        <div>
          <button type="submit" class="button primary">
            Simulate
          </button>
        </div>
      </Form>
      {task.loading && <Busy>Simulating…</Busy>}
      {task.error !== undefined && <Failure error={task.error} />}
      {task.value?.entry.notes?.map((note) => (
        <Notice key={note} tone="warning" title="A function does not check out">
          <p>{note}</p>
        </Notice>
      ))}
      {task.value && <PreparedResult prepared={task.value} />}
    </Card>
  );
}
