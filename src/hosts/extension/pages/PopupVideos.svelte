<!-- @component The videos of a tab, each with its qualities. -->
<script lang="ts">
  import { filesFor } from '../../../formats/web/video-files';
  import { sourceFor, type FoundVideo, type Heights } from '../../../model/jobs/found-video';
  import { problemOf } from '../../../model/problem';
  import { causeOf } from '../../../text/causes';
  import { send } from '../../../ui/client/send';
  import QualityChoice from '../../../ui/video/QualityChoice.svelte';
  import { readTab } from './read-tab';

  const LOOK_EVERY_MS = 1000;

  const { id }: { id: number } = $props();
  let videos = $state.raw<(FoundVideo & Heights)[]>([]);
  /** These two are by a video's first address. */
  const heights = $state<Record<string, number | undefined>>({});
  const outcomes = $state<Record<string, string>>({});

  // A player may load its video while the popup is open.
  $effect(() => {
    let timer: ReturnType<typeof setTimeout>;
    let seen: string | undefined;
    async function look(): Promise<void> {
      const { frames } = await readTab(id);
      const now = JSON.stringify(frames.map(({ url, loaded }) => [url, loaded]));
      if (now !== seen) videos = await send('findVideos', { frames });
      seen = now;
      timer = setTimeout(again, LOOK_EVERY_MS);
    }
    // The browser lets no extension read some tabs, and those have no list.
    const again = (): void => void look().catch(() => undefined);
    again();
    return () => clearTimeout(timer);
  });

  async function add(video: FoundVideo, key: string): Promise<void> {
    outcomes[key] = await send('addLinks', { files: filesFor(video, { height: heights[key] }) }).then(
      ({ rejected: [refused], existing, resigned }) =>
        refused
          ? causeOf(refused.problem)
          : existing[0] || resigned[0]
            ? 'It is in the list already.'
            : 'Added.',
      (error: unknown) => causeOf(problemOf(error)),
    );
  }
</script>

{#if videos.length > 0}
  <ul class="stack" aria-label="Videos">
    {#each videos as video, index (index)}
      {const key = $derived(video.sources[0]?.url ?? '')}
      <li>
        <bdi>{video.name}.{sourceFor(video.sources, heights[key])?.extension}</bdi>
        <div class="buttons">
          <QualityChoice heights={video.heights} bind:height={heights[key]} />
          {#if video.problem?.kind !== 'video-refused'}
            <button class="tinted" onclick={() => add(video, key)}>Download video</button>
          {/if}
          <span class="hint" role="status">{outcomes[key] ?? (video.problem && causeOf(video.problem))}</span>
        </div>
      </li>
    {/each}
  </ul>
{/if}

<style>
  ul {
    max-height: 16rem;
    margin: 0;
    padding: 0;
    overflow-y: auto;
    list-style: none;
  }

  bdi {
    display: block;
    margin-bottom: 0.25rem;
    font-weight: 600;
    overflow-wrap: anywhere;
  }
</style>
