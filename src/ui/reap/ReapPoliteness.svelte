<script lang="ts">
  import { fields } from './draft.svelte';
</script>

<div class="fields">
  <label class="field">
    Connections to a server
    <input type="number" min="1" max="16" required bind:value={fields.connections} />
  </label>
  <label class="field">
    Seconds between requests
    <input type="number" min="0" max="3600" step="any" bind:value={fields.delaySeconds} />
  </label>
</div>
<div class="fields">
  <div>
    <label class="choice"><input type="checkbox" bind:checked={fields.obeyRobots} />Obey robots.txt</label>
    <label class="choice">
      <input type="checkbox" bind:checked={fields.obeyCrawlDelay} />Obey Crawl-delay
    </label>
  </div>
  <div>
    <label class="choice"><input type="checkbox" bind:checked={fields.sitemaps} />Read sitemaps</label>
    <label class="choice">
      <input type="checkbox" bind:checked={fields.fast} />Fast: skip what is already there
    </label>
  </div>
</div>
