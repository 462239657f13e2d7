<!-- @component Lets the user choose a video's quality, sound and subtitles, on the row of its playlist. -->
<script lang="ts">
  import { problemOf, type Problem } from '../../model/problem';
  import { bestChoiceIn, type Quality } from '../../model/jobs/playlist';
  import { send } from '../client/send';
  import ProblemNote from '../list/problems/ProblemNote.svelte';
  import { formatSize } from '../../text/units';

  const { key, qualities }: { key: string; qualities: Quality[] } = $props();
  const id = $props.id();
  // svelte-ignore state_referenced_locally
  let choice = $state(bestChoiceIn(qualities[0] as Quality));
  let starting = $state(false);
  let refusal = $state.raw<Problem>();
  const quality = $derived(qualities.find((other) => other.id === choice.quality) as Quality);

  async function start(event?: SubmitEvent): Promise<void> {
    event?.preventDefault();
    starting = true;
    refusal = undefined;
    // Another quality may come with other languages.
    const audio = quality.audio.find((option) => option.id === choice.audio) ?? quality.audio[0];
    const subtitles = quality.subtitles
      .map((option) => option.id)
      .filter((one) => choice.subtitles.includes(one));
    await send('chooseVideo', { key, choice: { quality: quality.id, audio: audio?.id, subtitles } }).catch(
      (error: unknown) => (refusal = problemOf(error)),
    );
    starting = false;
  }
</script>

<form class="callout calm" onsubmit={start}>
  <div class="choices">
    <fieldset>
      <legend>Quality</legend>
      {#each qualities as option (option.id)}
        <label>
          <input type="radio" name="{id} quality" value={option.id} bind:group={choice.quality} />
          {option.label}
          {#if option.bytes}<span class="hint">about {formatSize(option.bytes)}</span>{/if}
        </label>
      {/each}
    </fieldset>
    {#if quality.audio.length > 1}
      <fieldset>
        <legend>Sound</legend>
        {#each quality.audio as option (option.id)}
          <label>
            <input type="radio" name="{id} sound" value={option.id} bind:group={choice.audio} />
            <bdi>{option.label}</bdi>
          </label>
        {/each}
      </fieldset>
    {/if}
    {#if quality.subtitles.length > 0}
      <fieldset>
        <legend>Subtitles</legend>
        {#each quality.subtitles as option (option.id)}
          <label>
            <input type="checkbox" value={option.id} bind:group={choice.subtitles} />
            <bdi>{option.label}</bdi>
          </label>
        {/each}
      </fieldset>
    {/if}
  </div>
  <div class="buttons"><button class="primary" disabled={starting}>Download video</button></div>
</form>
{#if refusal}<div role="alert"><ProblemNote problem={refusal} retry={() => start()} /></div>{/if}

<style>
  .choices {
    display: flex;
    flex-wrap: wrap;
    gap: 0.75rem 2.5rem;
  }

  fieldset {
    display: grid;
    align-content: start;
    gap: 0.3rem;
    margin: 0;
    padding: 0;
    border: 0;
  }

  legend {
    padding: 0 0 0.3rem;
    font-weight: 600;
  }

  label {
    display: flex;
    align-items: center;
    gap: 0.5rem;
    overflow-wrap: anywhere;
  }
</style>
