import { createHash } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { type WebSocket, WebSocketServer } from 'ws';

export interface Relay {
  url: string;
  /** The project id of each connection. */
  projects: (string | null)[];
  close(): void;
}

/** A WalletConnect relay on loopback: mailboxes by topic, for messages that it cannot read. */
export async function startRelay(): Promise<Relay> {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  const projects: Relay['projects'] = [];
  const subscriptions = new Map<WebSocket, Set<string>>();
  let mail: { from: WebSocket; topic: string; message: string }[] = [];
  let nextId = Date.now() * 1000;

  function deliver(): void {
    mail = mail.filter(({ from, topic, message }) => {
      const [reader] = [...subscriptions].find(([socket, topics]) => socket !== from && topics.has(topic)) ?? [];
      const params = { id: subscriptionId(topic), data: { topic, message, publishedAt: Date.now(), attestation: '' } };
      reader?.send(JSON.stringify({ id: nextId++, jsonrpc: '2.0', method: 'irn_subscription', params }));
      return !reader;
    });
  }

  server.on('connection', (socket, request) => {
    projects.push(new URLSearchParams(request.url?.split('?')[1]).get('projectId'));
    const topics = new Set<string>();
    subscriptions.set(socket, topics);
    const subscribe = (topic: string): string => topics.add(topic) && subscriptionId(topic);
    const publish = (topic: string, message: string): boolean => mail.push({ from: socket, topic, message }) > 0;
    socket.on('close', () => subscriptions.delete(socket));
    socket.on('message', (data) => {
      const { id, method, params: p } = JSON.parse(String(data));
      const methods: Record<string, () => unknown> = {
        irn_subscribe: () => subscribe(p.topic),
        irn_batchSubscribe: () => p.topics.map(subscribe),
        irn_unsubscribe: () => topics.delete(p.topic),
        irn_batchFetchMessages: () => ({ messages: [], hasMore: false }),
        irn_publish: () => publish(p.topic, p.message),
        wc_proposeSession: () => subscribe(p.pairingTopic) && publish(p.pairingTopic, p.sessionProposal),
        wc_approveSession: () =>
          subscribe(p.sessionTopic) &&
          publish(p.pairingTopic, p.sessionProposalResponse) &&
          publish(p.sessionTopic, p.sessionSettlementRequest),
      };
      if (!method) return; // the acknowledgement of a delivery
      socket.send(JSON.stringify({ id, jsonrpc: '2.0', result: methods[method]?.() }));
      deliver();
    });
  });

  return {
    url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}`,
    projects,
    close() {
      for (const socket of server.clients) socket.terminate();
      server.close();
    },
  };
}

const subscriptionId = (topic: string): string => createHash('sha256').update(topic).digest('hex');
