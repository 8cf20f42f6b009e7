import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { keep, recall } from '../storage.ts';
import { Field, TextInput } from '../ui/blocks.tsx';
import { Icon } from '../ui/icon.tsx';
import { useTask } from '../ui/use-request.ts';
import { useWallets } from '../wallet/discovery.ts';
import { ProblemNotice } from '../wallet/picker.tsx';
import { describe } from '../wallet/problem.ts';
import { connect } from '../wallet/requests.ts';

/** The account that calls are simulated from. This browser remembers it. */
export function useAccount(): [account: string, set: (account: string) => void] {
  const [account, setAccount] = useState(recall('localStorage', 'account') ?? '');
  const remember = (typed: string): void => {
    keep('localStorage', 'account', typed.trim());
    setAccount(typed.trim());
  };
  return [account, remember];
}

/** Takes the account as text, or from a browser wallet. */
export function AccountField({ account, onChange }: { account: string; onChange(account: string): void }): VNode {
  const wallets = useWallets();
  const task = useTask<void>();
  return (
    <>
      <div class="form-row">
        <Field label="Your account" hint="writes are simulated from it">
          <TextInput value={account} onChange={onChange} placeholder="0x… or a name" />
        </Field>
        {wallets.map(({ id, name, provider }) => (
          <button
            key={id}
            type="button"
            class="button"
            onClick={() => task.run(async () => onChange((await connect(provider))[0] ?? ''))}
          >
            <Icon name="wallet" />
            Use {name}
          </button>
        ))}
      </div>
      {task.error !== undefined && <ProblemNotice problem={describe(task.error)} />}
    </>
  );
}
