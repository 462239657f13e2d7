<script lang="ts">
  import { textToShare } from '../../formats/links/link-secrets';
  import type { LogEntry } from '../../model/live';
  import { send } from '../client/send';
  import { library } from '../state/library.svelte';
  import CopyButton from './CopyButton.svelte';

  const time = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

  const { key }: { key: string } = $props();
  let entries: LogEntry[] = $state.raw([]);
  const text = $derived(entries.map(({ at, text }) => `${time.format(at)}  ${textToShare(text)}`).join('\n'));

  $effect(() => {
    const of = { key };
    const read = async (): Promise<unknown> => (entries = await send('log', of));
    void read();
    return library.onNews(({ downloads }) => downloads.some((download) => download.key === of.key) && read());
  });
</script>

<!-- A box that scrolls must be reachable by keyboard. -->
<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class="log" role="group" aria-label="Log" tabindex="0"><pre>{text || 'Nothing yet.'}</pre></div>
<div><CopyButton what="log" {text} /></div>

<style>
  /* Reversed, so that it stays scrolled to the newest line. */
  .log {
    display: flex;
    flex-direction: column-reverse;
    max-height: 9rem;
    overflow: auto;
    border-radius: var(--radius);
    background: var(--sunken);
  }

  pre {
    margin: 0;
    padding: 0.5rem 0.75rem;
    font-size: 0.75rem;
    white-space: pre-wrap;
  }
</style>
