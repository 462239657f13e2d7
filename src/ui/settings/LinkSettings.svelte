<script lang="ts">
  import { library } from '../state/library.svelte';
  import { send } from '../client/send';

  const app = JSON.stringify(encodeURI(new URL('./', location.href).href));
  const bookmarklet = `javascript:void open(${app}+'?url='+encodeURIComponent(getSelection().toString().trim()||location.href),'_blank','noopener')`;
</script>

<h3>Links in and out</h3>
<!-- No page can open an address of any other scheme. -->
{#if location.protocol.startsWith('http')}
  <p>
    Drag <a href={bookmarklet} onclick={(event) => event.preventDefault()}>Send to KeepBytes</a> to your bookmarks
    bar. On any page, it brings that page’s address, or the selected text, into the box.
  </p>
{/if}
<div class="buttons">
  <button disabled={library.rows.length === 0} onclick={() => send('exportQueue', {})}>Export queue</button>
  <span class="hint">A list for Import or aria2, without logins, headers or signatures.</span>
</div>
