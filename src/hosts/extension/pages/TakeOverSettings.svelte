<script lang="ts">
  import { library } from '../../../ui/state/library.svelte';
  import { siteOf } from '../sites';
  import { changeTakeOver } from './take-over-settings';

  const MB = 1_000_000;

  const { enabled, fromBytes, exceptSites } = $derived(library.settings.takeOver);

  function changeSites(box: HTMLTextAreaElement): void {
    const words = box.value.split(/[\s,;]+/).filter(Boolean);
    const links = words.map((word) => (word.includes('://') ? word : `http://${word.replace(/^\*?\./, '')}`));
    const wrong = words[links.findIndex((link) => !URL.canParse(link))];
    box.setCustomValidity(wrong ? `“${wrong}” is not a site. Write it as example.org.` : '');
    if (box.reportValidity()) void changeTakeOver({ exceptSites: [...new Set(links.map(siteOf))] });
  }
</script>

<h3>The browser’s downloads</h3>
<label class="choice">
  <input
    type="checkbox"
    checked={enabled}
    onchange={({ currentTarget: box }) => changeTakeOver({ enabled: box.checked })}
  />
  Take over downloads
</label>
<label class="field">
  From this size (MB)
  <input
    type="number"
    min="0"
    step="any"
    required
    disabled={!enabled}
    value={fromBytes / MB}
    onchange={({ currentTarget: box }) =>
      box.reportValidity() && changeTakeOver({ fromBytes: Math.round(box.valueAsNumber * MB) })}
  />
</label>
<label class="field">
  Except on these sites
  <textarea
    rows="2"
    placeholder="example.org"
    disabled={!enabled}
    value={exceptSites.join('\n')}
    onchange={({ currentTarget }) => changeSites(currentTarget)}></textarea>
</label>
