<!-- @component What a save that follows its download lets the user do. -->
<script lang="ts">
  const { asZip = false }: { asZip?: boolean } = $props();
</script>

<p class="hint">
  Saves to the browser’s downloads {asZip ? 'as a ZIP' : 'when done'}. Once it shows there, you can close
  every tab, but not the browser.
</p>
