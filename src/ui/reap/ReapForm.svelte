<script lang="ts">
  import { sourceOf } from '../../formats/links/source';
  import { startOf } from '../../formats/links/start-address';
  import { problemOf, type Problem } from '../../model/problem';
  import { send } from '../client/send';
  import { host } from '../client/host';
  import ProblemNote from '../list/problems/ProblemNote.svelte';
  import { fields } from './draft.svelte';
  import { changedExtras, optionsOf } from './form-fields';
  import ReapFilters from './ReapFilters.svelte';
  import ReapPoliteness from './ReapPoliteness.svelte';
  import { folders } from '../saving/folders.svelte';
  import { courses } from '../video/course.svelte';
  import TypeChoice from './TypeChoice.svelte';

  let moreShown = $state(false);
  /** Options out of sight still apply. */
  const changed = $derived(changedExtras(fields));
  let starting: Promise<void> | undefined;
  let problem = $state.raw<Problem>();

  async function attempt(work: () => Promise<void>): Promise<void> {
    problem = undefined;
    await work().catch((error: unknown) => (problem = problemOf(error)));
  }

  function submit(event: Event): void {
    event.preventDefault();
    starting ??= attempt(async () => {
      await send('startReap', { start: fields.start, options: optionsOf(fields), fast: fields.fast });
      fields.start = '';
      fields.browserLogin = false;
    }).finally(() => (starting = undefined));
  }

  async function findCourse(): Promise<void> {
    courses.asked = { link: sourceOf(startOf(fields.start.trim())) };
  }

  async function refreshExport(): Promise<void> {
    const { fast, browserLogin } = fields;
    // The login is for one reap, so the tick stays only if none was started.
    fields.browserLogin = false;
    if (!(await send('rescan', { fast, browserLogin }))) fields.browserLogin = browserLogin;
  }
</script>

<form class="stack" onsubmit={submit}>
  <div class="box">
    <input
      aria-label="Start address"
      placeholder="The page to start from"
      inputmode="url"
      autocapitalize="off"
      spellcheck="false"
      bind:value={fields.start}
    />
    <!-- The second click of a double click would start a refresh. -->
    <button class="primary" onclick={(event) => event.detail > 1 && event.preventDefault()}>Reap</button>
  </div>
  <div class="fields">
    <label class="field">
      Purpose
      <select bind:value={fields.purpose}>
        <option value="mirror">Mirror for offline browsing</option>
        <option value="collect">Collect matching files</option>
      </select>
    </label>
    <label class="field">
      Scope
      <select bind:value={fields.scope}>
        <option value="folder">This folder</option>
        <option value="host">This host</option>
        <option value="hosts">Listed hosts</option>
      </select>
    </label>
    <label class="field">
      Depth
      <input type="number" min="0" max="100000" required bind:value={fields.depth} />
    </label>
  </div>
  {#if fields.scope === 'hosts'}
    <label class="field">
      Hosts besides the start’s own
      <input placeholder="files.example.org *.example.net" autocapitalize="off" bind:value={fields.hosts} />
    </label>
  {/if}
  {#if host.hasBrowserLogin}
    <label class="choice">
      <input type="checkbox" bind:checked={fields.browserLogin} />Use this browser’s login for this reap
    </label>
  {/if}
  {#if fields.purpose === 'collect' || moreShown || fields.types.length > 0 || fields.extensions}
    <TypeChoice />
  {/if}
  {#if moreShown}
    <ReapFilters />
    <ReapPoliteness />
  {/if}
  <div class="buttons">
    <button type="button" class="quiet" aria-expanded={moreShown} onclick={() => (moreShown = !moreShown)}>
      More options{changed > 0 && !moreShown ? ` (${changed} changed)` : ''}
    </button>
    {#if folders.state.canPickFolder}
      <button type="button" class="quiet" onclick={() => attempt(refreshExport)}>
        Update an earlier export
      </button>
    {/if}
    <button type="button" class="quiet" onclick={() => attempt(findCourse)}>
      Videos from the linked pages
    </button>
  </div>
  <div role="alert" hidden={!problem}>
    {#if problem}<ProblemNote {problem} />{/if}
  </div>
</form>

<style>
  .box {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto;
    gap: 0.5rem;

    & > * {
      min-height: 3rem;
      padding: 0 1.25rem;
      border-radius: 12px;
      font-size: 0.9375rem;
    }

    & > input {
      padding: 0 1rem;
      font-size: 1rem;
    }
  }

  form :global(.fields) {
    display: grid;
    grid-template-columns: repeat(auto-fit, minmax(min(13rem, 100%), 1fr));
    gap: 0.75rem;
  }
</style>
