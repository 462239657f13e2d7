import { isLoginPage, leadsToSignIn } from '../../formats/web/sign-in';
import { kindOfType } from '../../formats/web/page-links';
import type { Download } from '../../model/download';
import { hostOf, sameOrigin } from '../../model/link';
import { ProblemError, type Problem } from '../../model/problem';
import { originOf } from '../../model/jobs/reap';
import { MAX_HOPS, type Address, type Link, type AddressOutcome } from '../../model/jobs/reap-address';
import { looksLikeAction } from './links/actions';
import { discover } from './links/discover';
import { hasFileName } from '../../formats/files/file-types';
import type { Frontier } from './frontier';
import type { ReapPorts } from './ports';
import { isPage } from './read-reply';
import { politenessOf, RobotsCache, sitemapsOf } from './links/robots-cache';
import { inScope, matchesAny, reasonNotToKeep, reasonToSkip } from './links/scope';
import { signInProblem } from './links/sign-in';
import { videoFilesOf } from './links/videos';
import { loginFor, visit, type Visit, type Visited } from './visit';

/** Takes one address from the frontier to its outcome, and its links into the frontier. */
export class Processor {
  private readonly robots: RobotsCache;

  constructor(
    private readonly ports: ReapPorts,
    private readonly frontier: Frontier,
    private readonly signal: AbortSignal,
  ) {
    this.robots = new RobotsCache(ports, frontier, signal);
  }

  /** Returns the download that it still waits for, if any. Throws a `ProblemError` where it fails. */
  async process(going: Omit<Visit, 'politeness'>): Promise<Download | undefined> {
    const { ports, frontier } = this;
    const { address, failures } = going;
    const { url, role, orphan, copy } = address;
    const { options } = frontier.reap;
    // The options may have changed since an earlier run took it.
    const ruledOut =
      orphan && (reasonToSkip(frontier.reap, address) ?? (copy && reasonNotToKeep(options, address, copy)));
    if (ruledOut) return this.settle(address, { changes: { outcome: 'skipped', reason: ruledOut } });
    const { rules, file } = await this.robots.of(originOf(url), failures);
    if (options.obeyRobots && role !== 'robots' && !rules.allows(url)) {
      if (role === 'start') throw new ProblemError({ kind: 'robots-forbid', host: hostOf(url) });
      return this.settle(address, { changes: { outcome: 'skipped', reason: 'robots' } });
    }
    const hasLogin = await this.hasLogin(url);
    // Another page may have linked to it meanwhile, and in another way.
    if (hasLogin && looksLikeAction(frontier.get(url) ?? address))
      return this.settle(address, { changes: { outcome: 'skipped', reason: 'action' } });
    if (address.isPlaylist && !orphan && ports.addVideos) {
      const isWanted = options.only.length === 0 || role === 'picked' || matchesAny(options.only, url);
      if (isWanted) await ports.addVideos(videoFilesOf(frontier.reap, address));
      return this.settle(address, {
        changes: { outcome: 'skipped', reason: isWanted ? 'video' : 'pattern' },
      });
    }
    if (role === 'start') frontier.note({ crawlDelayMs: options.obeyCrawlDelay ? rules.crawlDelayMs : 0 });

    const politeness = politenessOf(frontier.reap, rules);
    // A file's redirects are followed within its request. Another host's signed link may hold any word.
    const stopsBefore = (target: string): boolean =>
      hasLogin && sameOrigin(target, url) && looksLikeAction({ url: target, role, depth: address.depth });
    const visited = await visit(ports, frontier.reap, { ...going, politeness, stopsBefore });
    const { changes, document, download } = visited;
    const isRoot = role === 'start' && changes.outcome !== undefined && !changes.movedTo;
    if (document && isPage(document)) changes.isPage = true;
    if (document && isLoginPage(document)) changes.isLogin = true;
    if (isRoot) this.takeRoot(url, changes.isLogin);
    const found = document && !orphan ? await discover(document, address, frontier) : [];
    if (changes.movedTo && !orphan) found.push(this.redirected(address, changes.movedTo));
    if (isRoot && document) {
      // The site's robots.txt belongs to its mirror, once there is a site.
      if (file?.changes.copy?.checked) {
        const robots = frontier.recordOf({ url: `${originOf(url)}/robots.txt`, role: 'robots', depth: 0 });
        frontier.put({ ...robots, ...file.changes }, file.bytes);
      }
      if (kindOfType(document.type)) found.push(...sitemapsOf(frontier.reap, url, rules));
    }
    this.settle(address, visited, found);
    return download;
  }

  /** Its copy stays in the export, unless the options no longer want it. */
  giveUp(address: Address, outcome: AddressOutcome, problem: Problem): void {
    const { copy, fetching } = address;
    const isWanted = !copy || !reasonNotToKeep(this.frontier.reap.options, address, copy);
    this.frontier.put({
      ...address,
      ...(isWanted ? { outcome } : { outcome: 'failed', before: undefined }),
      problem,
      copy: copy && { ...copy, checked: false },
      fetching: fetching && { ...fetching, checked: false },
    });
  }

  async head(url: string): Promise<void> {
    const { reap } = this.frontier;
    const request = {
      // What was passed over must not be asked for in this way either.
      url: this.frontier.get(url)?.outcome === 'skipped' ? `${originOf(url)}/robots.txt` : url,
      method: 'HEAD',
      anonymous: !reap.options.browserLogin,
      manualRedirect: true,
      suppliedBy: reap.start,
      signal: this.signal,
    };
    const politeness = politenessOf(reap);
    await this.ports.engine.request({ ...request, within: { group: reap.id, politeness } }, async () => 0);
  }

  private async hasLogin(url: string): Promise<boolean> {
    const { reap } = this.frontier;
    return Boolean(reap.options.browserLogin || loginFor(reap, url)) || this.ports.holdsLogin(url);
  }

  private settle(visited: Address, { changes, bytes }: Visited, found: Link[] = []): undefined {
    const { frontier } = this;
    const address = frontier.get(visited.url) ?? visited;
    // A better way to it has been found meanwhile, and the next visit starts from what this one has stored.
    if (address.role !== visited.role || address.depth !== visited.depth || address.orphan !== visited.orphan)
      return void frontier.put(
        { ...address, ...changes, outcome: undefined, reason: undefined, movedTo: undefined },
        bytes,
      );
    // Looking at a download changes nothing.
    if (Object.keys(changes).length === 0) return;
    frontier.put({ ...address, ...changes }, bytes);
    const links = found.flatMap((link) => {
      const id = frontier.add(link)?.id;
      return id === undefined || link.guessed || link.hops ? [] : id;
    });
    if (links.length > 0) frontier.put({ ...(frontier.get(address.url) ?? address), links });
  }

  private redirected({ role, depth, from, guessed, hops = 0, ...source }: Address, url: string): Link {
    if (hops >= MAX_HOPS) throw new ProblemError({ kind: 'bad-redirect', host: hostOf(source.url) });
    const target = new URL(url);
    const { reap } = this.frontier;
    // A download link often hands over to a file on another host.
    const mayBeFile =
      hasFileName(target.pathname) || (reap.options.purpose === 'collect' && target.search !== '');
    const isHandOver = role === 'link' && mayBeFile && !inScope(reap, target);
    return { url, role: isHandOver ? 'download' : role, depth, from, guessed, hops: hops + 1 };
  }

  /** The scope follows a start that redirects out of it, or to the folder of its own name. */
  private takeRoot(url: string, isLogin?: boolean): void {
    const { start, options } = this.frontier.reap;
    if (leadsToSignIn(start, url, isLogin)) throw new ProblemError(signInProblem(start));
    const stays =
      inScope({ root: start, options }, new URL(url)) && !url.endsWith(`${new URL(start).pathname}/`);
    this.frontier.note({ root: stays ? start : url });
  }
}
