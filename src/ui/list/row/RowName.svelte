<!-- @component A name on one line. A long one is cut in its middle, since files tend to differ at their ends. -->
<script lang="ts">
  /** A name this short fits a phone. One that is written from right to left cannot be split in two boxes. */
  const WHOLE = /^.{0,16}$|[\p{Script=Arabic}\p{Script=Hebrew}]/u;

  const { name, id }: { name: string; id: string } = $props();
  const [, start, end] = $derived(
    new RegExp(`^(.{${[...name].length >> 1}}\\p{M}*)(.*)$`, 'su').exec(name) ?? [],
  );
</script>

<h3 class={{ short: name.length <= 40 }} {id} title={name} aria-label={name}>
  {#if WHOLE.test(name)}
    <bdi>{name}</bdi>
  {:else}
    <span>{start}</span><span dir="rtl"><bdi dir="ltr">{end}</bdi></span>
  {/if}
</h3>

<style>
  h3,
  span {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  h3 {
    font-size: 0.875rem;
    font-weight: 500;
    text-overflow: clip;
  }

  h3:has(> bdi) {
    text-overflow: ellipsis;
  }

  span {
    display: inline-block;
    max-width: 50%;
    vertical-align: bottom;
    white-space: pre;
  }

  /* A phone gives each half a line. */
  @media (width < 30rem) {
    h3:has(span) {
      white-space: normal;
    }

    span {
      max-width: 100%;
    }

    /* Two lines hold all of it, so it breaks between its words. */
    .short span {
      display: inline;
      overflow-wrap: anywhere;
      white-space: pre-wrap;
    }
  }
</style>
