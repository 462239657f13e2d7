import type { Problem } from '../../model/problem';
import type { Link } from '../../model/jobs/reap-address';

/** Why all of a host's addresses wait, and until when. */
type Wait = Readonly<{ problem: Problem; until: number }>;

/** One server's part of the frontier, shallowest first. The engine's client decides when each request may go. */
export class HostQueue {
  private held?: Wait;
  /** The depth of each address that is being visited. */
  private readonly busy = new Map<string, number>();
  private readonly waiting = new Map<string, number>();
  private readonly levels: { urls: string[]; next: number }[] = [];
  private shallowest = 0;

  get isEmpty(): boolean {
    return this.busy.size + this.waiting.size === 0;
  }

  get wait(): Wait | undefined {
    return this.held;
  }

  hold(wait: Wait | undefined): void {
    this.held = wait;
  }

  finish(url: string): void {
    this.busy.delete(url);
  }

  add({ url, depth }: Link): void {
    if (this.waiting.get(url) === depth) return;
    this.waiting.set(url, depth);
    (this.levels[depth] ??= { urls: [], next: 0 }).urls.push(url);
    this.shallowest = Math.min(this.shallowest, depth);
  }

  /** Until the shallowest are done, a shorter way to anything two levels down may yet be found. */
  take(atOnce: number): string | undefined {
    if (this.busy.size >= atOnce) return undefined;
    const deepest = Math.min(Math.min(...this.busy.values()) + 1, this.levels.length - 1);
    for (; this.shallowest <= deepest; this.shallowest++) {
      const level = this.levels[this.shallowest];
      for (let url; level && (url = level.urls[level.next]);) {
        level.next++;
        if (this.waiting.get(url) !== this.shallowest) continue;
        this.waiting.delete(url);
        this.busy.set(url, this.shallowest);
        return url;
      }
      if (level) this.levels[this.shallowest] = { urls: [], next: 0 };
    }
    return undefined;
  }
}
