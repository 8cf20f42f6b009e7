import { createClient, type Output, type Schemas } from '@chaintool/sdk';
import { root } from './links.ts';
import { keep, recall } from './storage.ts';

/** The server that served this page. */
export const api = createClient({ url: root, apiKey: recall('sessionStorage', 'apiKey') });

/** Keeps a key for this tab. It is used from the next page load on. */
export const saveApiKey = (key: string): void => keep('sessionStorage', 'apiKey', key);

export type Prepared = Output<'prepare_tx'>;
export type Review = Output<'review_handoff'>;
export type TxStatus = Output<'tx_status'>;
export type ChainInfo = Review['chain'];
export type UnsignedTx = Review['unsignedTx'];
/** A simulation, or a mined or pending transaction. */
export type Report = Omit<Review['simulation'], 'success'>;
export type Token = Output<'resolve_abi'>['token'];
export type Risk = Schemas['Risk'];
export type Value = Schemas['Value'];
