import { useEffect, useState } from 'preact/hooks';
import type { Provider, Wallet } from './provider.ts';

type Announcement = CustomEvent<{ info?: { uuid?: string; name?: string; icon?: string }; provider?: Provider } | null>;

/** Lists the browser's wallets by EIP-6963, or `window.ethereum` when none announces itself. */
export function useWallets(): Wallet[] {
  const [announced, setAnnounced] = useState<Wallet[]>([]);
  useEffect(() => {
    const add = (event: Event): void => {
      const { info, provider } = (event as Announcement).detail ?? {};
      if (!info?.uuid || !provider) return;
      const icon = info.icon?.trim();
      const wallet: Wallet = {
        id: info.uuid,
        name: String(info.name ?? 'Wallet').slice(0, 40),
        icon: icon?.startsWith('data:image/') ? icon : undefined,
        provider,
      };
      setAnnounced((wallets) => (wallets.some(({ id }) => id === wallet.id) ? wallets : [...wallets, wallet]));
    };
    addEventListener('eip6963:announceProvider', add);
    dispatchEvent(new Event('eip6963:requestProvider'));
    return () => removeEventListener('eip6963:announceProvider', add);
  }, []);
  const { ethereum } = window as { ethereum?: Provider };
  return announced.length === 0 && ethereum
    ? [{ id: 'injected', name: 'Browser wallet', provider: ethereum }]
    : announced;
}
