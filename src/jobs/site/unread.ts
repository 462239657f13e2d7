import { leadsToSignIn } from '../../formats/web/sign-in';
import { finalUrlOf, isMissing, type Address, type Link } from '../../model/jobs/reap-address';
import { discover } from './links/discover';
import type { Frontier } from './frontier';
import type { ReapPorts } from './ports';
import { fromCopy } from './visit';

/** A page that cannot be read says nothing of what lies behind it, so the run goes on by the links that it had. */
export class UnreadPages {
  private readonly followed = new Set<string>();

  constructor(
    private readonly ports: ReapPorts,
    private readonly frontier: Frontier,
  ) {}

  /** Returns whether there were any that it had not followed yet. */
  async follow(): Promise<boolean> {
    const { frontier } = this;
    const all = frontier.all();
    const unread = all.filter((address) => this.isUnread(address) && !this.followed.has(address.url));
    if (unread.length === 0) return false;
    const byId = new Map(all.map((address) => [address.id, address]));
    for (const address of unread) {
      this.followed.add(address.url);
      for (const link of await this.earlierLinks(address, byId)) frontier.add(link);
    }
    return true;
  }

  private isUnread({ url, orphan, problem, movedTo, copy, earlier }: Address): boolean {
    if (orphan || !(copy ?? earlier)) return false;
    if (problem) return !isMissing(problem);
    if (!movedTo) return false;
    const endUrl = finalUrlOf(url, this.frontier.get);
    const end = this.frontier.get(endUrl);
    return end?.problem ? !isMissing(end.problem) : leadsToSignIn(url, endUrl, end?.isLogin);
  }

  private async earlierLinks(address: Address, byId: ReadonlyMap<number, Address>): Promise<Link[]> {
    const { ports, frontier } = this;
    const { url: from, role, depth, copy, before, earlier } = address;
    const kept = copy && before ? await fromCopy(ports, frontier.reap, address, copy) : undefined;
    if (kept?.document) return discover(kept.document, address, frontier);
    // Of a redirect, and of a page that was only read for its links, there is no copy.
    if (earlier?.movedTo) return [{ url: earlier.movedTo, role, depth, from: address.from, hops: 1 }];
    return (earlier?.links ?? [])
      .flatMap((id) => byId.get(id) ?? [])
      .filter(({ outcome }) => outcome === 'unreached')
      .map(({ url, role, action }) => ({ url, role, action, from, depth: depth + 1 }));
  }
}
