<!-- @component What the app is for, while the list is empty. -->
<script lang="ts">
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
</div>

<style>
  .welcome {
    display: grid;
    justify-items: center;
    gap: 0.35rem;
    margin-top: 12vh;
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

  p {
    color: var(--muted);
  }
</style>
