<script lang="ts">
  import { fields } from './draft.svelte';
</script>

<div class="fields">
  <label class="field">
    Only files whose address has
    <textarea rows="2" placeholder="/2024/*-final" spellcheck="false" bind:value={fields.only}></textarea>
  </label>
  <label class="field">
    No address that has
    <textarea rows="2" placeholder="action=edit" spellcheck="false" bind:value={fields.never}></textarea>
  </label>
</div>
<p class="hint">One pattern a line; * stands for any text.</p>
<div class="fields">
  <label class="field">
    Smallest file, kB
    <input type="number" min="0" step="any" placeholder="Any" bind:value={fields.minKb} />
  </label>
  <label class="field">
    Largest file, MB
    <input type="number" min="0" step="any" placeholder="Any" bind:value={fields.maxMb} />
  </label>
</div>
<div class="fields">
  <label class="field">
    Most addresses
    <input type="number" min="1" required bind:value={fields.maxAddresses} />
  </label>
  <label class="field">
    Most queries of one page
    <input type="number" min="1" required bind:value={fields.maxQueries} />
  </label>
</div>
<label class="choice">
  <input type="checkbox" bind:checked={fields.followLoops} />Follow addresses that look like loops
</label>
