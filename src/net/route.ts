import type { FileRequest, Reply } from '../engine/ports';
import type { HostRule } from '../model/net/host-rule';

/** A host rule's word on the relay. Under `public-only`, a host that the relay refuses is not tried directly. */
export type RoutePolicy = HostRule['relay'] | 'public-only';

/** Makes one hop of a request. A route that cannot show a redirect follows it, and says so in `Reply.url`. */
export type Router = (request: FileRequest, policy: RoutePolicy) => Promise<Reply>;
