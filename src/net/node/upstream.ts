import type { HostHead, RelayRequest } from '../../model/net/relay';
import type { Write } from './http-message';

/** Takes the head, and gives the function that takes the body. That holds the host back for as long as it waits. */
export type Open = (head: HostHead) => Write;

/** Fetches one request from a host. Resolves at the body's clean end. */
export type Upstream = (request: RelayRequest, open: Open, signal: AbortSignal) => Promise<void>;
