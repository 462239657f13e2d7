<script lang="ts">
  import { FILE_TYPES } from '../../model/jobs/reap';
  import { fields } from './draft.svelte';
</script>

<div class="types" role="group" aria-label="File types">
  {#each FILE_TYPES as type (type)}
    <label class="choice">
      <input type="checkbox" value={type} bind:group={fields.types} />
      {type.charAt(0).toUpperCase() + type.slice(1)}
    </label>
  {/each}
  <input
    class="own"
    aria-label="Other extensions"
    placeholder="Others: stl, tar.gz"
    autocapitalize="off"
    bind:value={fields.extensions}
  />
</div>
<p class="hint">
  With no type chosen, every linked file is taken.
  {fields.purpose === 'collect'
    ? 'Depth 0 lists one page’s files to pick from.'
    : 'A page’s own images, styles, scripts and fonts always are.'}
</p>

<style>
  .types {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0.25rem 1.1rem;
  }

  .own {
    flex: 1 1 10rem;
    font-size: 0.875rem;
  }
</style>
