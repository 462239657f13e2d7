<!-- @component The videos behind a page's links, to pick from under one choice of quality. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { sourceFor, type Course, type FoundVideo } from '../../model/jobs/found-video';
  import { problemOf, type Problem } from '../../model/problem';
  import { causeOf } from '../../text/causes';
  import { counted } from '../../text/units';
  import { host } from '../client/host';
  import { send } from '../client/send';
  import FileTree from '../collections/FileTree.svelte';
  import ProblemNote from '../list/problems/ProblemNote.svelte';
  import Modal from '../shell/Modal.svelte';
  import { courses, type CourseRequest } from './course.svelte';
  import QualityChoice from './QualityChoice.svelte';

  const { request }: { request: CourseRequest } = $props();
  const closing = new AbortController();
  let course = $state.raw<Course>();
  let refusal = $state.raw<Problem>();
  let height = $derived(request.known?.height);
  let starting = $state(false);
  /** By their place in the course. */
  let toggled = $state.raw<ReadonlyMap<number, boolean>>(new Map());
  let opened = $state<number>();

  const videos = $derived((course?.videos ?? []).map((video, place) => ({ video, place })));
  const files = $derived(
    videos.flatMap(({ video, place }) => {
      const source = sourceFor(video.sources, height);
      return source ? { url: source.url, path: `${video.name}.${source.extension}`, video, place } : [];
    }),
  );
  const picked = $derived(files.filter(({ video, place }) => toggled.get(place) ?? !video.unlikely));
  const hidden = $derived(videos.filter(({ video }) => video.sources.length === 0));

  onMount(find);

  async function attempt(work: () => Promise<unknown>): Promise<void> {
    refusal = undefined;
    await work().catch((error: unknown) => (refusal = problemOf(error)));
  }

  function find(): Promise<void> {
    const { link, html } = request;
    return attempt(async () => (course = await send('findCourse', { link, html })));
  }

  function close(): void {
    closing.abort();
    if (courses.asked === request) courses.asked = undefined;
  }

  function tick(some: { url: string; path: string }[], on: boolean): void {
    const changed = files.filter((file) => some.includes(file)).map(({ place }) => [place, on] as const);
    toggled = new Map([...toggled, ...changed]);
  }

  async function openAll(pages: { video: FoundVideo; place: number }[]): Promise<void> {
    for (const { video, place } of pages) {
      opened = place;
      const found = await host
        .findInTab?.(video.page.url, closing.signal)
        .finally(() => (opened = undefined));
      if (!found || !course) return;
      const heights = [...new Set([...course.heights, ...found.heights])].sort((a, b) => b - a);
      const filled = { ...video, sources: found.sources, problem: undefined };
      course = { ...course, heights, videos: course.videos.with(place, filled) };
    }
  }

  async function start(): Promise<void> {
    starting = true;
    await attempt(async () => {
      const { addCourse } = await import('../add/add-links');
      await addCourse({
        course: course!,
        picked: picked.map(({ video }) => video),
        wish: { height },
        fromRow: request.fromRow,
        known: request.known,
      });
      close();
    });
    starting = false;
  }
</script>

<Modal title={course?.name ?? 'Videos from the linked pages'} onclose={close}>
  {#if files.length > 0}
    <div class="buttons">
      <label class="choice">
        <input
          type="checkbox"
          aria-label="All videos"
          checked={picked.length === files.length}
          indeterminate={picked.length > 0 && picked.length < files.length}
          onchange={({ currentTarget }) => tick(files, currentTarget.checked)}
        />
        <span role="status">{picked.length} of {counted(files.length, 'video')}</span>
      </label>
      <QualityChoice heights={course?.heights ?? []} bind:height />
    </div>
    <FileTree {files} ticked={new Set(picked)} ontick={tick} />
  {:else if !course && !refusal}
    <p class="hint" role="status">Reading the linked pages…</p>
  {/if}
  {#if hidden.length > 0}
    <p>
      No video’s address was found on {counted(hidden.length, 'page')}.
      {host.findInTab
        ? 'Open one, and start its video if it does not play by itself.'
        : 'The KeepBytes extension can find one that a script loads.'}
      {#if host.findInTab && hidden.length > 1}
        <button class="link" disabled={opened !== undefined} onclick={() => attempt(() => openAll(hidden))}>
          Open each in turn
        </button>
      {/if}
    </p>
    <ul aria-label="Pages without an address">
      {#each hidden as one (one.place)}
        <li>
          <a href={one.video.page.url} target="_blank" rel="noreferrer"><bdi>{one.video.name}</bdi></a>
          {#if host.findInTab}
            <button
              class="link"
              disabled={opened !== undefined}
              onclick={() => attempt(() => openAll([one]))}
            >
              {opened === one.place ? 'Looking…' : 'Open to find it'}
            </button>
          {/if}
          {#if one.video.problem}<span class="hint">{causeOf(one.video.problem)}</span>{/if}
        </li>
      {/each}
    </ul>
  {/if}
  {#if refusal}<div role="alert">
      <ProblemNote problem={refusal} retry={course ? undefined : find} />
    </div>{/if}
  <div class="buttons pinned">
    {#if course}
      <button class="primary" disabled={starting || picked.length === 0} onclick={start}>
        Download {counted(picked.length, 'file')}
      </button>
    {/if}
    <button class="quiet" onclick={close}>Cancel</button>
  </div>
</Modal>

<style>
  .choice {
    flex: 1;
  }

  ul {
    max-height: 20dvh;
    margin: 0;
    padding-inline-start: 1.2rem;
    overflow-y: auto;
    overflow-wrap: anywhere;
  }

  a {
    margin-inline-end: 0.5rem;
  }
</style>
