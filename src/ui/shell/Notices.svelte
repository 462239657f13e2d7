<!-- @component
  One notice along the window's lower edge, with the rest behind it. The page ends above it, so it covers nothing.
  The children are standing notices, each of the class `notice`, which come after the passing ones.
-->
<script lang="ts">
  import ChevronUp from '@lucide/svelte/icons/chevron-up';
  import X from '@lucide/svelte/icons/x';
  import type { Snippet } from 'svelte';
  import { send } from '../client/send';
  import { library } from '../state/library.svelte';
  import { notices, type Notice } from '../state/notices.svelte';
  import { counted, formatCount, nameOrCount } from '../../text/units';
  import type { Action } from './app-steps';

  const { children }: { children?: Snippet } = $props();
  let height = $state(0);
  let open = $state(false);
  let behind = $state(0);
  let isCut = $state(false);
  const ids = $derived(library.removals.map(({ id }) => id));
  const undo: Action = { label: 'Undo', run: () => send('undoRemovals', { ids }) };
  /** The latest first, but nothing hides a failure. */
  const passing = $derived(
    notices.shown.toReversed().sort((a, b) => Number(b.notice.failure ?? 0) - Number(a.notice.failure ?? 0)),
  );

  $effect(() => notices.prune());
  $effect(() => document.documentElement.style.setProperty('--notices-height', `${height}px`));

  function actionOf(notice: Notice): Action | undefined {
    const { action } = notice;
    return action && { label: action.label, run: () => (notices.dismiss(notice), action.run()) };
  }

  function watch(all: HTMLElement): () => void {
    const look = (): void => {
      const text = all.querySelector('p');
      behind = Math.max(0, all.childElementCount - 1);
      isCut = text !== null && text.scrollWidth > text.clientWidth;
      if (!text) open = false;
    };
    const observers = [new MutationObserver(look), new ResizeObserver(look)];
    for (const observer of observers)
      observer.observe(all, { childList: true, characterData: true, subtree: true });
    return () => observers.forEach((observer) => observer.disconnect());
  }
</script>

{#snippet line({ text, failure, action }: Notice, dismiss: () => unknown)}
  <div class={['notice', { failure }]} role={failure ? 'alert' : 'status'}>
    <p>{text}</p>
    {#if action}<button onclick={action.run}>{action.label}</button>{/if}
    <button class="quiet icon" aria-label="Dismiss" onclick={dismiss}><X /></button>
  </div>
{/snippet}

<div class={['notices', { open }]} bind:offsetHeight={height}>
  <div class="all" aria-live="polite" {@attach watch}>
    {#if library.removedRows.length > 0}
      {@render line({ text: `Removed ${nameOrCount(library.removedRows)}.`, action: undo }, () =>
        send('finishRemovals', { ids }),
      )}
    {/if}
    {#each passing as { kind, notice, others } (kind)}
      {const text = $derived(
        others ? `${notice.text} (And ${formatCount(others)} more like it.)` : notice.text,
      )}
      {@render line({ ...notice, text, action: actionOf(notice) }, () => notices.dismiss(notice))}
    {/each}
    {@render children?.()}
  </div>
  {#if behind > 0 || isCut || open}
    <button
      class="quiet rest"
      aria-label={behind > 0 ? counted(behind, 'other notice') : 'The whole notice'}
      aria-expanded={open}
      onclick={() => (open = !open)}
    >
      {#if behind > 0}+{behind}{/if}<ChevronUp />
    </button>
  {/if}
</div>

<style>
  :global(html) {
    padding-bottom: var(--notices-height);
    scroll-padding-bottom: var(--notices-height);
  }

  .notices {
    position: fixed;
    inset: auto 0 0 var(--side, 0);
    z-index: 1;
    display: flex;
    align-items: end;
    background: var(--card);

    &:has(:global(.notice)) {
      border-top: 1px solid var(--edge);
    }
  }

  .all {
    flex: 1;
    min-width: 0;
    max-height: 50dvh;
    overflow-y: auto;
  }

  .rest {
    margin: 0.4rem 0.5rem 0.4rem 0;
  }

  .open .rest :global(svg) {
    rotate: 180deg;
  }

  .all :global {
    .notice {
      display: flex;
      flex-wrap: wrap;
      align-items: center;
      justify-content: end;
      gap: 0.25rem 0.5rem;
      padding: 0.4rem 0.5rem 0.4rem var(--gutter, 0.75rem);
      font-size: 0.875rem;
    }

    .notice + .notice {
      border-top: 1px solid var(--line);
    }

    p {
      flex: 1 1 11rem;
      overflow-wrap: anywhere;
    }
  }

  .notices:not(.open) .all :global {
    .notice + .notice {
      display: none;
    }

    /* A phone's line is too short to say anything, and a failure is read whole. */
    @media (width >= 40rem) {
      .notice:not(.failure) p {
        overflow: hidden;
        text-overflow: ellipsis;
        white-space: nowrap;
      }
    }
  }

  .failure {
    background: var(--warning-soft);
  }
</style>
