// A Solana JSON-RPC node over litesvm, which runs the real runtime. It serves what the wallet asks,
// in the documented shapes, and test_* methods that set the scene.
import { createServer } from 'node:http';
import { getSignatureFromTransaction, getTransactionDecoder } from '@solana/kit';
import { FailedTransactionMetadata, LiteSVM } from 'litesvm';

const svm = new LiteSVM();
const scene = { genesis: '', height: 100, firstBlock: 0, drop: false, loseReply: false };
const decode = (base64) => getTransactionDecoder().decode(Buffer.from(base64, 'base64'));
const errorOf = (result) => (result instanceof FailedTransactionMetadata ? String(result.err()) : null);
const at = (value) => ({ context: { slot: scene.height }, value });

const methods = {
  test_set: (change) => Object.assign(scene, change),
  test_airdrop: (address, lamports) => errorOf(svm.airdrop(address, BigInt(lamports))),
  getGenesisHash: () => scene.genesis,
  getBalance: (address) => at(Number(svm.getBalance(address) ?? 0)),
  getEpochInfo: () => ({ absoluteSlot: scene.height, blockHeight: scene.height }),
  getFirstAvailableBlock: () => scene.firstBlock,
  getLatestBlockhash: () => at({ blockhash: svm.latestBlockhash(), lastValidBlockHeight: scene.height + 150 }),
  getFeeForMessage: (message) => at(5000 * Buffer.from(message, 'base64')[0]),
  getAccountInfo(address) {
    const { exists, programAddress, executable } = svm.getAccount(address);
    return at(exists ? { owner: programAddress, executable, data: ['', 'base64'] } : null);
  },
  simulateTransaction(base64) {
    const result = svm.withSigverify(false).simulateTransaction(decode(base64));
    svm.withSigverify(true);
    return at({ err: errorOf(result) });
  },
  sendTransaction(base64) {
    const tx = decode(base64);
    const signature = getSignatureFromTransaction(tx);
    if (!scene.drop && !svm.getTransaction(signature)) svm.sendTransaction(tx);
    if (scene.loseReply) throw new Error('lost');
    return signature;
  },
  getSignatureStatuses(signatures) {
    if (scene.loseReply) throw new Error('lost');
    const status = (result) => result && { slot: scene.height, err: errorOf(result), confirmationStatus: 'confirmed' };
    return at(signatures.map((signature) => status(svm.getTransaction(signature))));
  },
};

const server = createServer(async (request, response) => {
  const { id, method, params } = JSON.parse(Buffer.concat(await request.toArray()));
  response.setHeader('content-type', 'application/json');
  try {
    response.end(JSON.stringify({ jsonrpc: '2.0', id, result: methods[method](...(params ?? [])) }));
  } catch (error) {
    response.end(JSON.stringify({ jsonrpc: '2.0', id, error: { code: -32603, message: String(error) } }));
  }
}).listen(0, '127.0.0.1', () => console.log(`127.0.0.1:${server.address().port}`));
