export type { Schemas } from './api.gen.ts';
export { type ActionName, type Client, createClient, type Input, type Output } from './client.ts';
export { ChaintoolError, type ErrorCode, type Failure } from './error.ts';
export type { Arg } from './input.ts';
export type { ActionInfo, Schema } from './openapi.ts';
export { listTools, type Tool, type ToolOptions } from './tools.ts';
export { type CallOptions, type ClientOptions, DEFAULT_URL } from './transport.ts';
export {
  type Abi,
  type AbiParameter,
  type Hex,
  type Prepared,
  type Transaction,
  toAbi,
  toTransactions,
} from './wallets.ts';
