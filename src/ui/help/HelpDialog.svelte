<!-- @component The guide. Its pages and pictures are built into the app, so it works offline. -->
<script lang="ts">
  import { Marked } from 'marked';
  import { tick } from 'svelte';
  import Modal from '../shell/Modal.svelte';
  import { view } from '../state/view.svelte';

  const FIRST = 'README.md';
  const SOURCES = import.meta.glob<string>('../../../docs/guide/*.md', {
    query: '?raw',
    import: 'default',
    eager: true,
  });
  const PAGES = byName(SOURCES);
  const PICTURES = byName(
    import.meta.glob<string>('../../../docs/guide/pictures/*', {
      query: '?url',
      import: 'default',
      eager: true,
    }),
  );

  /** Keys the files by their paths within the guide, which is how its pages refer to them. */
  function byName(files: Record<string, string>): Map<string, string> {
    return new Map(Object.entries(files).map(([path, value]) => [path.replace(/.*\/guide\//, ''), value]));
  }

  const marked = new Marked({
    walkTokens(token) {
      if (token.type === 'image') token.href = PICTURES.get(token.href) ?? token.href;
    },
  });

  let page = $state(FIRST);
  let article: HTMLElement | undefined = $state();
  const html = $derived(marked.parse(PAGES.get(page) ?? '', { async: false }));

  const titleOf = (text: string): string | undefined => /^# (.*)/.exec(text)?.[1];
  const anchorOf = (heading: Element): string =>
    heading.textContent
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');

  async function show(href: string): Promise<void> {
    const [name, anchor] = href.split('#');
    page = name || page;
    await tick();
    const headings = [...(article?.querySelectorAll('h1, h2, h3, h4') ?? [])];
    article?.focus();
    (headings.find((heading) => anchorOf(heading) === anchor) ?? article)?.scrollIntoView();
  }

  /** Links between pages stay in the dialog. Those that leave the guide lead nowhere from here. */
  function adapt(root: HTMLElement): void {
    void html;
    for (const box of root.querySelectorAll<HTMLElement>('pre, table')) box.tabIndex = 0;
    for (const link of root.querySelectorAll('a')) {
      const href = link.getAttribute('href') ?? '';
      if (URL.canParse(href)) link.target = '_blank';
      else if (!PAGES.has(href.split('#')[0] || page)) link.replaceWith(...link.childNodes);
      else link.onclick = (event) => (event.preventDefault(), show(href));
    }
  }
</script>

<Modal title="Help" wide closable onclose={() => (view.helpOpen = false)}>
  <select aria-label="Page" bind:value={page}>
    {#each PAGES as [name, text] (name)}<option value={name}>{titleOf(text)}</option>{/each}
  </select>
  <article tabindex="-1" bind:this={article} {@attach adapt}>
    <!-- eslint-disable-next-line svelte/no-at-html-tags -- The project's own docs, fixed when it is built. -->
    {@html html}
  </article>
</Modal>

<style>
  article {
    outline: none;
    font-size: 0.875rem;
  }

  article :global {
    h1,
    h2,
    h3 {
      margin-top: 1.25rem;
    }

    h1 {
      margin-top: 0;
      font-size: 1.25rem;
    }

    p,
    table {
      margin-block: 0.6rem;
    }

    img {
      max-width: 100%;
      border: 1px solid var(--line);
      border-radius: 0.5rem;
    }

    pre,
    table {
      display: block;
      overflow-x: auto;
      border-collapse: collapse;
    }

    th,
    td {
      min-width: 7rem;
      padding: 0.35rem 0.75rem 0.35rem 0;
      border-bottom: 1px solid var(--line);
      text-align: start;
      vertical-align: top;
    }
  }
</style>
