<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { notices, type Notice } from '../state/notices.svelte';

  function act(notice: Notice): unknown {
    notices.dismiss(notice);
    return notice.action?.run();
  }
</script>

<div class="notices" aria-live="polite">
  {#each notices.shown as notice (notice)}
    <div class={['notice card', { failure: notice.failure }]} role={notice.failure ? 'alert' : 'status'}>
      <p>{notice.text}</p>
      {#if notice.action}<button onclick={() => act(notice)}>{notice.action.label}</button>{/if}
      <button class="quiet icon" aria-label="Dismiss" onclick={() => notices.dismiss(notice)}><X /></button>
    </div>
  {/each}
</div>

<style>
  .notices {
    position: fixed;
    bottom: 1rem;
    left: 1rem;
    z-index: 1;
    display: grid;
    gap: 0.5rem;
    width: min(28rem, 100% - 2rem);
  }

  .notice {
    display: flex;
    align-items: center;
    gap: 0.5rem;
    padding: 0.5rem 0.5rem 0.5rem 1rem;
    box-shadow: var(--shadow);
    font-size: 0.875rem;
  }

  .failure {
    border-color: var(--warning);
  }

  p {
    flex: 1;
    overflow-wrap: anywhere;
  }

  button {
    flex: none;
  }
</style>
