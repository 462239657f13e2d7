import type { Rejected } from '../../formats/lists/link-set';
import type { FileSpec } from '../../model/download';
import type { Listing } from '../../model/jobs/listing';
import { problemOf, type Problem } from '../../model/problem';
import { keyOf } from '../../model/link';
import type { Context } from '../family';

const AT_ONCE = 4;

/** A download waits these out by itself, and its sentence says so. A link in the box does not. */
const PASSING: Partial<Record<Problem['kind'], string>> = {
  offline: 'this device is offline',
  'host-down': 'the host cannot be reached',
  'connection-cut': 'the connection was cut',
  stalled: 'the host does not answer',
  'rate-limited': 'the host asks for fewer requests, for up to an hour; a token in Settings raises its limit',
  'server-error': 'the host has trouble of its own',
  'relay-down': 'the relay has stopped',
};

/** Later than this, a picker would come out of the blue. The row still offers it. */
const PATIENCE_MS = 120_000;

/** Finds out what links stand for. */
export class LookUps {
  /** Only a refused link's address goes back in the box. Its headers, name and checksum wait here. */
  private readonly refused = new Map<string, FileSpec>();

  constructor(private readonly context: Context) {}

  /** Gives `add` the plain links at once, then the files that the others stand for. Returns the links that were refused. */
  async addAll(
    links: FileSpec[],
    add: (files: FileSpec[]) => Promise<Rejected[]>,
    onListed: (link: FileSpec, listing: Listing) => void,
  ): Promise<Rejected[]> {
    this.offerFoldersAmong(links);
    const unclear = new Set(await this.context.send('needExpanding', { urls: links.map(({ url }) => url) }));
    const refused = await add(links.filter((_, index) => !unclear.has(index)));
    const pending = links.filter((_, index) => unclear.has(index));
    for (let from = 0; from < pending.length; from += AT_ONCE) {
      const files: FileSpec[] = [];
      const batch = pending.slice(from, from + AT_ONCE);
      for (const [index, outcome] of (await Promise.all(batch.map((link) => this.lookUp(link)))).entries()) {
        if ('problem' in outcome) refused.push(outcome);
        else onListed(batch[index] as FileSpec, outcome);
        if ('file' in outcome) files.push(outcome.file);
      }
      refused.push(...(await add(files)));
    }
    return refused;
  }

  /** Some links turn out to be folders only once they have a row. */
  private offerFoldersAmong(links: readonly FileSpec[]): void {
    const { subscribe, commands, clock, emit } = this.context;
    const until = clock.now() + PATIENCE_MS;
    let keys: Set<string> | undefined;
    const stop = subscribe((event) => {
      if (clock.now() > until) return stop();
      for (const { key, status } of event.kind === 'news' ? event.news.downloads : []) {
        if (status.problem?.kind !== 'page-instead' || status.problem.page !== 'folder') continue;
        keys ??= new Set(links.flatMap(({ url }) => (URL.canParse(url) ? keyOf(url) : [])));
        if (keys.delete(key))
          commands
            .offerFromRow({ key })
            .catch((error: unknown) =>
              emit({ kind: 'notice', notice: { kind: 'problem', problem: problemOf(error) } }),
            );
      }
    });
  }

  private async lookUp(typed: FileSpec): Promise<Listing | Rejected> {
    const link = { ...this.refused.get(typed.url), ...typed };
    this.refused.delete(link.url);
    try {
      const listing = await this.context.send('expand', { link });
      if ('file' in listing || !(link.checksum || link.mirrors)) return listing;
      const detail =
        'This link names many files, and a checksum or mirror belongs to one. Empty those options.';
      return { text: link.url, problem: { kind: 'unusable-entry', detail } };
    } catch (error) {
      this.refused.set(link.url, link);
      const problem = problemOf(error);
      const cause = !('unpaired' in problem) && PASSING[problem.kind];
      const detail = `The files behind this link could not be listed: ${cause}. Press Download to try again.`;
      return { text: link.url, problem: cause ? { kind: 'unusable-entry', detail } : problem };
    }
  }
}
