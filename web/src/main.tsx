import { render, type VNode } from 'preact';
import { links, root } from './links.ts';
import { ContractPage } from './pages/contract/page.tsx';
import { HomePage } from './pages/home.tsx';
import { RegistryPage } from './pages/registry/page.tsx';
import { SignPage } from './pages/sign/page.tsx';
import { TransactionPage } from './pages/transaction.tsx';
import { Icon } from './ui/icon.tsx';

// Every link loads a whole page, so the address is read once.
const [section = '', ...params] = location.pathname.slice(root.pathname.length).split('/').map(decode);

function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment; // not UTF-8; the server will say that it names nothing
  }
}

function Page(): VNode {
  const [chain, subject] = params;
  if (params.length === 0) {
    if (section === '') return <HomePage />;
    if (section === 'sign') return <SignPage />;
    if (section === 'registry') return <RegistryPage />;
  } else if (chain && subject && params.length === 2) {
    if (section === 'contract') return <ContractPage chain={chain} address={subject} />;
    if (section === 'tx') return <TransactionPage chain={chain} hash={subject} />;
  }
  return (
    <>
      <h1>Page not found</h1>
      <p>
        There is nothing at this address. <a href={links.home}>Look up a contract or a transaction.</a>
      </p>
    </>
  );
}

function App(): VNode {
  // The server behind a signing link may serve nothing else, so that page leads nowhere.
  const signing = section === 'sign';
  return (
    <>
      <header class="masthead">
        <div>
          <a class="brand" href={signing ? undefined : links.home}>
            <Icon name="link" />
            chaintool
          </a>
          {signing ? (
            <small>Your keys stay in your wallet</small>
          ) : (
            <nav aria-label="Site">
              <a href={links.home} aria-current={section === '' ? 'page' : undefined}>
                Look up
              </a>
              <a href={links.registry()} aria-current={section === 'registry' ? 'page' : undefined}>
                Registry
              </a>
              <a href={links.docs}>API</a>
            </nav>
          )}
        </div>
      </header>
      <main class="page">
        <Page />
      </main>
      <footer class="colophon">
        Names and symbols are written by whoever made a contract: trust addresses.{' '}
        <a href={document.querySelector<HTMLLinkElement>('link[rel=license]')?.href}>Licences</a>
      </footer>
    </>
  );
}

document.body.classList.toggle('narrow', section === 'sign');
document.body.replaceChildren();
render(<App />, document.body);
