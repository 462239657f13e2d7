<!-- @component A row's Details: a panel at the side of a wide window, and under the row in a narrow one. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { Snippet } from 'svelte';
  import type { SourcePage } from '../../../model/download';
  import { maskedOf } from '../../../model/link';
  import { host } from '../../client/host';
  import Rename from '../../details/Rename.svelte';
  import type { Row } from '../../state/row';
  import { view } from '../../state/view.svelte';
  import { copyLinks } from '../actions/copy-links';
  import { removeRows } from '../actions/discard';

  interface Props {
    row: Row;
    place?: string;
    page?: SourcePage;
    more?: Snippet;
    children: Snippet;
  }

  const { row, place, page, more, children }: Props = $props();
</script>

<div class="panel stack" role="group" aria-label="About {row.name}" data-panel>
  <div class="top">
    <bdi>{row.name}</bdi>
    <button class="quiet icon" aria-label="Hide the panel" onclick={() => (view.detailed = undefined)}>
      <X />
    </button>
  </div>
  <div class="buttons">
    {@render more?.()}
    <host.MoreButtons {row} />
    <Rename {row} />
    {#if row.kind === 'download'}<button onclick={() => copyLinks([row])}>Copy link</button>{/if}
    <button onclick={() => removeRows([row])}>Remove</button>
  </div>
  {#if place}<p>{place}</p>{/if}
  {#if page && /^https?:/.test(page.url)}
    <p>
      Found on <a href={page.url} target="_blank" rel="noreferrer">
        <bdi>{page.title || maskedOf(page.url)}</bdi>
      </a>
    </p>
  {/if}
  {@render children()}
</div>

<style>
  .panel {
    align-content: start;
    padding: 0.25rem var(--inset) 1rem;
    font-size: 0.875rem;
  }

  p,
  bdi {
    overflow-wrap: anywhere;
  }

  .top {
    display: none;
  }

  @media (width >= 72rem) {
    .panel {
      position: fixed;
      inset: 0 0 var(--notices-height, 0) auto;
      z-index: 1;
      width: var(--panel);
      padding: 1rem 1.25rem;
      overflow-y: auto;
      overscroll-behavior: contain;
      border-left: 1px solid var(--line);
      background: var(--card);
    }

    .top {
      display: flex;
      align-items: center;
      justify-content: space-between;
      gap: 0.5rem;
      font-size: 1rem;
      font-weight: 600;

      & button {
        flex: none;
      }
    }
  }
</style>
