import { expectedPath, toldApart } from '../../formats/files/file-place';
import { sentenceOf, type LinkList, type Rejected } from '../../formats/lists/link-set';
import { unusable } from '../../formats/unusable';
import type { PartialFile } from '../../model/command';
import { givenPathOf, type Download, type FileSpec } from '../../model/download';
import { keyOf } from '../../model/link';
import { counted } from '../../text/units';
import type { Context } from '../family';
import type { AddOptions, AddReport } from '../interface/adding';
import type { LookUps } from './look-up';
import { withOptions } from './options';
import { Outcomes } from './outcomes';

export function emptyReport(): AddReport {
  return { links: [], existing: [], resigned: [], rejected: [], offers: [], notes: [] };
}

/** One paste or import, from its parsed links to the report on them. */
export class Addition {
  private readonly report = emptyReport();
  private readonly outcomes = new Outcomes();
  /** Links that were in the list under another path. */
  private readonly renamed: { known: Download; path: string }[] = [];
  private added = 0;

  constructor(
    private readonly context: Context,
    private readonly lookUps: LookUps,
    private readonly options: AddOptions,
  ) {}

  async add({ files: listed, rejected, given, notes }: LinkList): Promise<AddReport> {
    const { context, options, outcomes, report } = this;
    await context.list.open();
    const files = await withOptions(context, listed, options, (said) => report.notes.push(...said));
    const [first] = files;
    const refused =
      first && options.partial ? await this.continueFrom(options.partial, first) : await this.addAll(files);
    for (const { text, problem } of refused) outcomes.ended(text, { kind: 'refused', problem });
    const links = (given ?? [...files.map(({ url }) => url), ...rejected]).map((each) => outcomes.of(each));
    await context.additions.add({ at: context.clock.date(), links });
    return {
      ...report,
      links,
      rejected: [...rejected, ...refused],
      notes: [...report.notes, ...this.sentences(files.length), ...notes],
      usedOptions: files.length > refused.length,
    };
  }

  private async continueFrom(partial: PartialFile, link: FileSpec): Promise<Rejected[]> {
    const { send } = this.context;
    const unclear = await send('needExpanding', { urls: [link.url] });
    const listing = unclear.length > 0 ? await send('expand', { link }) : { file: link };
    if (!('file' in listing))
      throw unusable('This link names many files. Give the link of the partial file alone.');
    const key = await send('continueFromFile', { file: listing.file, partial, paused: this.options.paused });
    this.outcomes.ended(link.url, { kind: 'added', key });
    this.report.continued = key;
    return [];
  }

  /** Returns the links that were refused. */
  private addAll(links: FileSpec[]): Promise<Rejected[]> {
    return this.lookUps.addAll(
      toldApart(links),
      (files) => this.addFiles(files),
      ({ url }, listing) => {
        this.outcomes.listed(url, listing);
        if ('file' in listing) return;
        const offer = { collection: listing };
        this.report.offers.push(offer);
        this.context.emit({ kind: 'offer', offer });
      },
    );
  }

  private async addFiles(files: FileSpec[]): Promise<Rejected[]> {
    const { context, report } = this;
    for (const file of files) {
      const known = file.name && context.list.shownDownload(keyOf(file.url));
      if (known && givenPathOf(known) !== expectedPath(file))
        this.renamed.push({ known, path: expectedPath(file) });
    }
    const outcomes =
      files.length > 0 ? await context.send('add', { files, paused: this.options.paused }) : [];
    return files.flatMap((file, index) => {
      const outcome = outcomes[index];
      if (outcome) this.outcomes.ended(file.url, outcome);
      if (outcome?.kind === 'added') this.added++;
      if (outcome?.kind === 'existing') report.existing.push(outcome.key);
      if (outcome?.kind === 'resigned') report.resigned.push({ key: outcome.key, file });
      return outcome?.kind === 'refused' ? { text: file.url, problem: outcome.problem } : [];
    });
  }

  private *sentences(links: number): Generator<string> {
    const { paused, name, subfolder } = this.options;
    const { offers, existing } = this.report;
    if (this.added > 0) yield `Added ${counted(this.added, 'download')}${paused ? ', paused' : ''}.`;
    if (offers.length > 0 && (paused || name || subfolder))
      yield 'Name, Subfolder and Add paused do not apply to a collection, which has a folder of its own.';
    if (existing.length === 0) return;
    const one = links > 1 ? 'One link is' : 'That link is';
    yield `${existing.length > 1 ? `${counted(existing.length, 'link')} are` : one} already in the list.`;
    const paths = (saved: boolean): string[] =>
      this.renamed.flatMap(({ known, path }) => ((known.status.state === 'saved') === saved ? path : []));
    yield* sentenceOf('A save to a folder or ZIP now gives', paths(false));
    yield* sentenceOf('Names that came after their files were saved were not used', paths(true));
  }
}
