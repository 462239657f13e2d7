<!-- @component What the app is for, while the list is empty. -->
<script lang="ts">
  import { view } from '../state/view.svelte';

  const EXAMPLES = [
    ['A file, or many', 'https://example.org/part-[01-20].tar'],
    ['A model or dataset', 'https://huggingface.co/owner/name'],
    ['A page, to pick from', 'https://example.org/lectures/'],
    ['A copied command', 'curl -H "Cookie: …" https://…'],
    ['A list, by Import', 'files.csv, SHA256SUMS, .meta4'],
  ];
  /** How much of each of six ranges is stored, in a picture of a download on its way. */
  const STORED = [40, 31, 35, 18, 24, 9];
</script>

<div class="welcome">
  <svg viewBox="0 0 260 8" aria-hidden="true">
    {#each STORED as width, index (index)}
      <rect class="missing" x={index * 44} width="40" height="8" rx="4" />
      <rect x={index * 44} {width} height="8" rx="4" />
    {/each}
  </svg>
  <h2>Downloads that never start from zero</h2>
  <p>Lose the tab or the network: KeepBytes goes on from what it has, and checks what you get.</p>
  <dl aria-label="What you can paste">
    {#each EXAMPLES as [what, example] (what)}
      <dt>{what}</dt>
      <dd><code>{example}</code></dd>
    {/each}
  </dl>
  <button class="link" onclick={() => (view.helpOpen = true)}>Read the manual</button>
</div>

<style>
  .welcome {
    display: grid;
    justify-items: center;
    gap: 0.35rem;
    margin-top: 6vh;
    text-align: center;
    text-wrap: balance;
  }

  svg {
    width: 13rem;
    margin-bottom: 1rem;
    fill: var(--accent);
  }

  .missing {
    fill: var(--line);
  }

  p,
  dd {
    color: var(--muted);
  }

  dl {
    display: grid;
    align-items: baseline;
    gap: 0 1.25rem;
    margin-block: 1rem 0.5rem;
    font-size: 0.875rem;
    text-align: start;

    @media (width >= 30rem) {
      grid-template-columns: auto auto;
    }
  }

  dd {
    margin-bottom: 0.4rem;
  }
</style>
