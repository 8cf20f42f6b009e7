export type { Schemas } from './api.gen.js';
export { type ActionName, type Client, createClient, type Input, type Output } from './client.js';
export { ChaintoolError, type ErrorCode, type Failure } from './error.js';
export type { Arg } from './input.js';
export type { ActionInfo, Schema } from './openapi.js';
export { listTools, type Tool, type ToolOptions } from './tools.js';
export { type CallOptions, type ClientOptions, DEFAULT_URL } from './transport.js';
export {
  type Abi,
  type AbiParameter,
  type Hex,
  type Prepared,
  type Transaction,
  toAbi,
  toTransactions,
} from './wallets.js';
