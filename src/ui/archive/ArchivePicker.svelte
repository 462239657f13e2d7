<!-- @component Lets the user pick from a ZIP's members, and starts what is picked. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import type { ArchiveListing } from '../../model/jobs/archive';
  import type { ListedFile } from '../../model/jobs/listing';
  import { problemOf, type Problem } from '../../model/problem';
  import { counted } from '../../text/units';
  import { send } from '../client/send';
  import FileChoice from '../collections/FileChoice.svelte';
  import LeftOut from '../collections/LeftOut.svelte';
  import ProblemNote from '../list/problems/ProblemNote.svelte';
  import Modal from '../shell/Modal.svelte';
  import { library } from '../state/library.svelte';
  import { looking } from './looking.svelte';

  const { key }: { key: string } = $props();
  const download = $derived(library.downloads.get(key));
  const closing = new AbortController();
  let listing = $state.raw<ArchiveListing>();
  let refusal = $state.raw<Problem>();
  let starting = $state(false);
  const files = $derived(
    listing?.members.map(({ path, size }) => ({ url: key, path, size, unlikely: true })),
  );
  const problem = $derived(refusal ?? download?.status.problem);

  onMount(() => {
    send('lookInside', { key, signal: closing.signal }).then(
      (read) => (listing = read),
      (error: unknown) => (refusal = problemOf(error)),
    );
    return () => closing.abort();
  });

  function close(): void {
    looking.key = undefined;
  }

  async function start(from: ArchiveListing, ticked: ListedFile[]): Promise<void> {
    const paths = new Set(ticked.map(({ path }) => path));
    starting = true;
    try {
      await send('pickMembers', {
        listing: from,
        picked: from.members.filter(({ path }) => paths.has(path)),
      });
      close();
    } catch (error) {
      refusal = problemOf(error);
      starting = false;
    }
  }
</script>

<Modal title={download?.name ?? 'ZIP'} onclose={close}>
  {#if files}
    <FileChoice {files} example="*.csv docs/*">
      {#snippet children(picked)}
        <LeftOut files={listing!.leftOut} />
        {#if refusal}<div role="alert"><ProblemNote problem={refusal} /></div>{/if}
        <div class="buttons pinned">
          <button
            class="primary"
            disabled={starting || picked.length === 0}
            onclick={() => start(listing!, picked)}
          >
            Download {counted(picked.length, 'file')}
          </button>
          <button class="quiet" onclick={close}>Cancel</button>
        </div>
      {/snippet}
    </FileChoice>
  {:else if problem}
    <div role="alert"><ProblemNote {problem} /></div>
  {:else}
    <p class="hint">Reading the ZIP’s directory…</p>
  {/if}
</Modal>
