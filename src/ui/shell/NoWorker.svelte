<!-- @component Stands in for the app where the browser gives it no service worker. -->
<script lang="ts">
  const { why }: { why: 'insecure' | 'unavailable' } = $props();
</script>

<div class="card stack" role="alert">
  <h2>KeepBytes cannot download here</h2>
  {#if why === 'insecure'}
    <p>
      It downloads in a service worker, which browsers allow only over https or on localhost. This page came
      over plain http. Open it over https, or as <code>http://localhost</code> on the computer that serves it.
    </p>
    <div><a class="button" href={location.href.replace(/^http:/, 'https:')}>Try https</a></div>
  {:else}
    <p>
      It downloads in a service worker, and this window did not start one. A full disk or blocked site data
      prevents that, and so does a first visit that loses the network. Free some space, allow this site to
      store data, and reload.
    </p>
    <div><button onclick={() => location.reload()}>Reload</button></div>
  {/if}
</div>

<style>
  .card {
    padding: 1.25rem;
  }
</style>
