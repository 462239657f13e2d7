<!-- @component Offers to take up the downloads that failed in the browser's own list. -->
<script lang="ts">
  import { fileNameOf } from '../../../formats/files/file-name';
  import { ProblemError } from '../../../model/problem';
  import { call } from '../calls';
  import { isHarmless } from '../danger';
  import { isWebLink } from '../sites';
  import { readTakenUp } from '../taken-up';
  import { startBackground } from './host';

  const MOST = 5;
  /** What the user or a check of the browser's stopped has not failed. */
  const STOPPED = /^USER_CANCELED|^FILE_(BLOCKED|VIRUS|SECURITY)/;

  let failed = $state.raw<chrome.downloads.DownloadItem[]>([]);

  async function look(): Promise<void> {
    // Asked for the interrupted ones, Chromium lists only those that were cancelled.
    const items = await chrome.downloads.search({ orderBy: ['-startTime'] });
    const takenUp = (await readTakenUp()).map(({ id }) => id);
    failed = items
      .filter(({ id, state }) => state === 'interrupted' && !takenUp.includes(id))
      .filter((item) => isWebLink(item.url) && isHarmless(item) && !STOPPED.test(item.error ?? ''))
      .slice(0, MOST);
  }

  async function takeUp(id: number): Promise<void> {
    await startBackground();
    const answer = await call('takeUp', id);
    if ('problem' in answer) throw new ProblemError(answer.problem);
  }

  void look();
  chrome.downloads.onChanged.addListener(({ error }) => error && void look());
  chrome.downloads.onErased.addListener(() => void look());
  chrome.storage.local.onChanged.addListener(() => void look());
</script>

{#each failed as { id, filename, url } (id)}
  <div class="callout calm" role="status">
    <div class="buttons">
      <p>“{filename.split(/[/\\]/).at(-1) || fileNameOf(url)}” failed in the browser’s own downloads.</p>
      <button onclick={() => takeUp(id)}>Take up</button>
      <button class="quiet" onclick={() => chrome.downloads.erase({ id })}>Forget</button>
    </div>
  </div>
{/each}

<style>
  p {
    flex: 1 1 10rem;
    overflow-wrap: anywhere;
  }
</style>
