import type { App, Question } from '../../../src/app/interface/app';
import type { Collection } from '../../../src/model/jobs/listing';
import { DEFAULT_REAP_OPTIONS } from '../../../src/model/jobs/reap';
import type { RowId } from '../../../src/model/row';
import type { Disk } from '../memory-store';
import type { Random } from '../random';
import { ownRow, urlOf } from './contents';
import { ARCHIVE, LISTING, METALINKS, SITE, type Host } from './host';
import type { Oracle } from './oracle';
import type { UserFiles } from './user-files';

const ACTIONS = [
  'refresh',
  'save',
  'saveAll',
  'remove',
  'startOver',
  'edit',
  'retry',
  'chooseFolder',
  'replace',
] as const;

const nameOf = ({ kind, id }: RowId): string => (kind === 'group' ? id : ownRow(id));

/** Someone who presses buttons at random, and tells the oracle what each press allows. */
export class User {
  /** By address: the checksums that any row came with. */
  private readonly given = new Map<string, Set<string>>();
  private onAnswer?: (question: Question, yes: boolean) => void;
  /** Each seed favours a few links and actions, so that what is done with them meets. */
  private readonly links: string[];
  private readonly habits: (typeof ACTIONS)[number][];

  constructor(
    private readonly random: Random,
    private readonly host: Host,
    private readonly disk: Disk,
    private readonly files: UserFiles,
    private readonly oracle: Oracle,
    private readonly log: (event: string) => void,
    private readonly opensArchives: boolean,
  ) {
    const all = [LISTING, LISTING, ...METALINKS, SITE, SITE, ...host.files.slice(0, 3)];
    this.links = Array.from({ length: random.int(1, 5) }, () => random.pick(all));
    const chosen = ACTIONS.filter(() => random.chance(0.6));
    this.habits = ['refresh', 'refresh', random.pick(['save', 'saveAll'] as const), ...chosen];
  }

  readonly answer = (question: Question): boolean => {
    const yes = this.random.chance(0.75);
    this.log(`the user answers ${yes ? 'yes' : 'no'} to ${question.kind}`);
    if (yes && question.kind === 'replace-files')
      for (const path of question.paths) this.oracle.said.replace.add(path);
    if (!yes && question.kind === 'discard') this.oracle.said.discards.pop();
    this.onAnswer?.(question, yes);
    return yes;
  };

  /** The rows on the screen. */
  rows(): RowId[] {
    const hidden = [...this.disk.memory.records.removals.values()].flatMap(({ keys, groups }) => [
      ...keys,
      ...groups,
    ]);
    const listed = [...this.disk.downloads.values()].filter(({ listed }) => listed);
    return [
      ...listed.map(({ key }): RowId => ({ kind: 'download', id: key })),
      ...[...this.disk.groups.keys()].map((id): RowId => ({ kind: 'group', id })),
    ].filter(({ id }) => !hidden.includes(id));
  }

  async act(app: App): Promise<unknown> {
    const { random } = this;
    const { said } = this.oracle;
    const removals = [...this.disk.memory.records.removals.values()];
    const leaving = removals.flatMap(({ keys, groups }) => [...keys.map(ownRow), ...groups]);
    said.discards = said.discards.filter(
      ({ row, url, version }) => version || (!url && leaving.includes(row)),
    );
    this.onAnswer = undefined;
    if (removals[0] && random.chance(0.5)) {
      this.log('the user presses Undo');
      return app.commands.undoRemovals({ ids: [removals[0].id] });
    }
    const rows = this.rows();
    if (this.opensArchives && random.chance(0.25)) return this.lookInside(app, rows);
    if (rows.length === 0 || random.chance(0.25)) return this.add(app, random.pick(this.links));
    const row = random.pick(rows);
    return this.actions(app, row, rows)[random.pick(this.habits)]();
  }

  private actions({ commands, queries }: App, row: RowId, rows: RowId[]) {
    const { random, oracle } = this;
    const { said } = oracle;
    const job = row.kind === 'group' ? this.disk.groups.get(row.id) : undefined;
    const name = nameOf(row);
    const does = (what: string) => this.log(`the user ${what}`);
    return {
      refresh: async () => {
        if (!job) return;
        const acceptsLoss = job.status.problem?.kind === 'site-shrunk' && random.chance(0.3);
        said.acceptsLoss ||= acceptsLoss;
        does(`refreshes ${name}${acceptsLoss ? ', accepting the loss' : ''}`);
        this.onAnswer = ({ kind }, yes) => kind === 'update' && yes && this.confirmsUpdate(job.id);
        if (job.kind === 'collection') {
          this.expectChecksums(job.id);
          said.refreshed.add(job.id);
        }
        await commands.refresh({ id: job.id, acceptsLoss });
      },
      save: () => {
        const to = job ? random.pick(['folder', 'folder', 'zip'] as const) : 'file';
        does(`saves ${name} to a ${to}`);
        return commands.save({ row, to, adjustLinks: random.chance(0.5) });
      },
      saveAll: () => {
        const to = random.pick(['folder', 'zip', 'zip'] as const);
        does(`saves all to a ${to}`);
        return commands.saveAll({ rows, to });
      },
      remove: async () => {
        does(`removes ${name}`);
        const stored = oracle.contents.storedVersion(row.id);
        const atRisk = oracle.onlyCopies(name).filter((version) => job || version === stored);
        let asked = false;
        this.onAnswer = () => (asked = true);
        said.discards.push({ row: name });
        for (const gone of [name, ownRow(row.id)]) said.links.delete(gone);
        // Links that were refused have no row, and go with the last one.
        if (this.rows().length === 1) said.links.clear();
        const removed = await commands.remove({ keys: job ? [] : [row.id], groups: job ? [row.id] : [] });
        if (removed && !asked && atRisk.some((version) => oracle.onlyCopies(name).includes(version)))
          oracle.report(`stored bytes were lost: ${name} was removed without a question`);
      },
      startOver: async () => {
        const members = this.disk.members.filter(({ group }) => group === row.id);
        if (job && (job.kind === 'site' || members.length === 0)) return;
        const key = job ? random.pick(members).key : row.id;
        does(`starts ${key} over in ${name}`);
        said.discards.push({ row: name, url: urlOf(key) });
        await commands.startOver({ downloads: [{ key, group: job?.id }] });
      },
      edit: async () => {
        const place = this.files.edit();
        if (!place) return;
        does(`edits ${place}`);
        oracle.edited(place);
        said.replace.clear();
      },
      retry: () => (does('retries all'), commands.resume({ targets: 'all' })),
      chooseFolder: () => (does('chooses a folder for everything'), commands.chooseFolder({})),
      replace: async () => {
        const paths = (await queries.saving({})).inTheWay.get(row.id);
        if (!paths) return;
        does(`replaces ${paths.join(', ')}`);
        for (const path of paths) said.replace.add(path);
        await commands.replaceInTheWay({ job: row.id });
      },
    };
  }

  private async add(app: App, url: string): Promise<void> {
    const { said } = this.oracle;
    this.log(`the user adds ${url}`);
    if (url === SITE) {
      const id = await app.commands.startReap({ start: url, options: DEFAULT_REAP_OPTIONS });
      return void said.links.set(id, [url]);
    }
    const isFile = this.host.files.includes(url);
    const checksum = isFile && this.random.chance(0.4) ? this.host.current(url).sha256 : undefined;
    if (checksum) this.expectChecksum(ownRow(url), url, checksum);
    // Given without one, it may share a download that another row's checksum has verified.
    else said.checksums.set(`${ownRow(url)} ${url}`, this.givenFor(url));
    said.links.delete(ownRow(url));
    const { offers } = await app.commands.addText({ text: url, options: { checksum } });
    if (offers[0]) await this.pick(app, offers[0].collection);
    else said.links.set(ownRow(url), [url]);
  }

  private async lookInside(app: App, rows: RowId[]): Promise<void> {
    const own = rows.filter(({ id }) => urlOf(id) === ARCHIVE);
    if (own.length === 0) return this.add(app, ARCHIVE);
    const { id: key } = this.random.pick(own);
    this.log(`the user looks inside ${key}`);
    // The picker shows why the host does not answer, and the user gives up.
    const closing = new AbortController();
    const stop = app.subscribe((event) => {
      if (event.kind === 'news' && this.disk.downloads.get(key)?.status.state === 'waiting') closing.abort();
    });
    const listing = await app.commands
      .lookInside({ key, signal: closing.signal })
      .catch((error: unknown) => (closing.signal.aborted ? undefined : Promise.reject(error)))
      .finally(stop);
    const picked = listing?.members.filter(() => this.random.chance(0.4)) ?? [];
    if (!listing || picked.length === 0) return;
    this.log(`the user picks ${picked.map(({ path }) => path).join(', ')}`);
    const edition = this.host.editions.get(listing.members.at(-1)!.path)!;
    this.oracle.said.members.set(listing.digest, [...edition.values()]);
    await app.commands.pickMembers({ listing, picked });
  }

  private async pick({ commands, queries }: App, collection: Collection): Promise<void> {
    const review = await queries.fullReview({ review: await queries.review({ collection }) });
    const picked = review.collection.files.filter(() => this.random.chance(0.85));
    if (picked.length === 0) return;
    this.log(
      `the user picks ${picked.map(({ path }) => path).join(', ')}, shown ${JSON.stringify(review.changes)}`,
    );
    this.confirmsUpdate(collection.id);
    this.expectChecksums(collection.id);
    if (!(await commands.pick({ review, picked }))) return;
    // A file that the folder already holds is not added, and a notice says so.
    const members = this.disk.members
      .filter(({ group }) => group === collection.id)
      .map(({ key }) => urlOf(key));
    const isInFolder = (url: string) =>
      this.files.folders.some(({ files }) =>
        [...files.values()].some(({ bytes }) => this.oracle.contents.versionsIn(bytes)[0]?.url === url),
      );
    const links = picked.map(({ url }) => url).filter((url) => members.includes(url) || !isInFolder(url));
    this.oracle.said.links.set(collection.id, links);
  }

  /** The user's yes covers what has really changed or gone, whatever the app has made of it. */
  private confirmsUpdate(row: string): void {
    const { said } = this.oracle;
    const listed = this.host.listedIn(row);
    for (const url of this.host.files) if (!listed.some((version) => version.url === url)) said.gone.add(url);
    for (const version of this.host.versions)
      if (!listed.includes(version)) said.discards.push({ row, version });
    said.links.delete(row);
  }

  private expectChecksums(row: string): void {
    if (row !== LISTING)
      for (const { url, sha256 } of this.host.listedIn(row)) this.expectChecksum(row, url, sha256);
  }

  private expectChecksum(row: string, url: string, hex: string): void {
    const { checksums } = this.oracle.said;
    checksums.set(`${row} ${url}`, (checksums.get(`${row} ${url}`) ?? new Set<string>()).add(hex));
    this.givenFor(url).add(hex);
  }

  private givenFor(url: string): Set<string> {
    if (!this.given.has(url)) this.given.set(url, new Set());
    return this.given.get(url)!;
  }
}
