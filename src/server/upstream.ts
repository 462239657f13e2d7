import type { Writable } from 'node:stream';
import type { HostHead, RelayRequest } from '../model/relay';

/**
 * Fetches one request from a host: calls `open` with the head, then writes the body to what that returns,
 * leaving it open. Resolves at the body's clean end.
 */
export type Upstream = (
  request: RelayRequest,
  open: (head: HostHead) => Writable,
  signal: AbortSignal,
) => Promise<void>;
