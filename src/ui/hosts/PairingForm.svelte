<!-- @component For where a link cannot be opened: an installed app with storage of its own, or the extension. -->
<script lang="ts">
  import CheckedForm from './CheckedForm.svelte';
  import { pair } from './pair';

  const { origin, retry }: { origin: string; retry(): Promise<unknown> } = $props();
  let link = $state('');
</script>

<CheckedForm label="Pair" save={() => pair(origin, link).then(retry)}>
  <label class="field wide">
    Pairing link
    <input bind:value={link} autocomplete="off" autocapitalize="off" spellcheck="false" />
  </label>
</CheckedForm>
