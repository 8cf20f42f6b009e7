import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { api, type Review } from '../../api.ts';
import { Notice } from '../../ui/blocks.tsx';
import { Loaded } from '../../ui/states.tsx';
import { useQuery } from '../../ui/use-request.ts';
import { MessageHandoff } from './message.tsx';
import { SignPanel } from './panel.tsx';
import { ReviewDetails } from './review.tsx';
import { useSigning } from './use-signing.ts';

/** The signing page. The link's fragment goes to the server unread, and only the server's review is shown. */
export function SignPage(): VNode {
  const [handoff, setHandoff] = useState(location.hash.slice(1));
  useEffect(() => {
    const follow = (): void => setHandoff(location.hash.slice(1));
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  const Page = handoff.startsWith('m1.') ? MessageHandoff : Handoff;
  return (
    <>
      <h1>Review and sign</h1>
      {handoff ? (
        // The key drops every trace of one link, consents included, when another is opened.
        <Page key={handoff} handoff={handoff} />
      ) : (
        <Notice tone="info" title="This link holds no transaction">
          <p>Open the whole link that your agent or “chaintool prepare” gave you, including the part after #.</p>
        </Notice>
      )}
    </>
  );
}

function Handoff({ handoff }: { handoff: string }): VNode {
  const query = useQuery((signal) => api.reviewHandoff({ handoff }, { signal }), []);
  return (
    <Loaded query={query} waiting="Decoding and simulating the transaction…">
      {(review) => <Signing handoff={handoff} first={review} />}
    </Loaded>
  );
}

function Signing({ handoff, first }: { handoff: string; first: Review }): VNode {
  const signing = useSigning(handoff, first);
  return (
    <>
      <ReviewDetails review={signing.review} />
      <SignPanel signing={signing} />
    </>
  );
}
