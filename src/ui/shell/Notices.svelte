<!-- @component A strip along the window's lower edge. The page ends above it, so it covers nothing. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import { send } from '../client/send';
  import { library } from '../state/library.svelte';
  import { notices, type Notice } from '../state/notices.svelte';
  import { formatCount, nameOrCount } from '../../text/units';
  import type { Action } from './app-steps';

  let height = $state(0);
  const ids = $derived(library.removals.map(({ id }) => id));
  const undo: Action = { label: 'Undo', run: () => send('undoRemovals', { ids }) };

  $effect(() => notices.prune());
  $effect(() => document.documentElement.style.setProperty('--notices-height', `${height}px`));

  function actionOf(notice: Notice): Action | undefined {
    const { action } = notice;
    return action && { label: action.label, run: () => (notices.dismiss(notice), action.run()) };
  }
</script>

{#snippet line({ text, failure, action }: Notice, dismiss: () => unknown)}
  <div class={['notice', { failure }]} role={failure ? 'alert' : 'status'}>
    <p>{text}</p>
    {#if action}<button onclick={action.run}>{action.label}</button>{/if}
    <button class="quiet icon" aria-label="Dismiss" onclick={dismiss}><X /></button>
  </div>
{/snippet}

<div class="notices" aria-live="polite" bind:offsetHeight={height}>
  {#each notices.shown as { kind, notice, others } (kind)}
    {const text = $derived(
      others ? `${notice.text} (And ${formatCount(others)} more like it.)` : notice.text,
    )}
    {@render line({ ...notice, text, action: actionOf(notice) }, () => notices.dismiss(notice))}
  {/each}
  {#if library.removedRows.length > 0}
    {@render line({ text: `Removed ${nameOrCount(library.removedRows)}.`, action: undo }, () =>
      send('finishRemovals', { ids }),
    )}
  {/if}
</div>

<style>
  :global(html) {
    padding-bottom: var(--notices-height);
    scroll-padding-bottom: var(--notices-height);
  }

  .notices {
    position: fixed;
    inset: auto 0 0;
    z-index: 1;
    max-height: 35dvh;
    overflow-y: auto;
  }

  .notice {
    display: flex;
    align-items: center;
    gap: 0.5rem;
    padding: 0.4rem max(0.75rem, 50% - 25.5rem);
    border-top: 1px solid var(--edge);
    background: var(--card);
    font-size: 0.875rem;
  }

  .failure {
    background: var(--warning-soft);
  }

  p {
    flex: 1;
    overflow-wrap: anywhere;
  }

  button {
    flex: none;
  }
</style>
