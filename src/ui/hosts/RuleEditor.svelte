<script lang="ts">
  import { untrack } from 'svelte';
  import type { HostRule } from '../../model/net/host-rule';
  import { library } from '../state/library.svelte';
  import CheckedForm from './CheckedForm.svelte';
  import LoginBoxes from './LoginBoxes.svelte';
  import { fieldsOf, ruleOf } from './rule-form';
  import { saveRule } from './save-rule';

  const { rule, close }: { rule?: HostRule; close(): void } = $props();
  const fields = $state(untrack(() => fieldsOf(rule)));

  async function save(): Promise<void> {
    const edited = ruleOf(fields);
    if (edited.host !== rule?.host && library.settings.hostRules.some(({ host }) => host === edited.host))
      throw new Error(`There is a rule for ${edited.host} already. Edit that one.`);
    await saveRule(rule?.host ?? edited.host, edited);
    close();
  }
</script>

<div class="callout calm">
  <CheckedForm label="Save rule" {save} cancel={close}>
    <label class="field wide">
      Host
      <input
        bind:value={fields.host}
        required
        placeholder="example.org"
        autocapitalize="off"
        spellcheck="false"
        {@attach (box) => box.focus()}
      />
    </label>
    <p class="hint wide">
      A login and headers go only to https, unless you write a port, or http:// or ftp:// before the host.
    </p>
    <LoginBoxes bind:login={fields.login} optional />
    <label class="field wide">
      Headers
      <textarea
        bind:value={fields.headers}
        rows="2"
        placeholder="Referer: https://example.org/"
        spellcheck="false"></textarea>
    </label>
    <label class="field">
      Connections
      <input
        type="number"
        min="1"
        max="64"
        bind:value={fields.connections}
        placeholder={String(library.settings.connectionsPerHost)}
      />
    </label>
    <label class="field">
      Seconds between requests
      <input type="number" min="0" max="3600" step="any" bind:value={fields.delaySeconds} placeholder="0" />
    </label>
    <label class="field">
      Relay
      <select bind:value={fields.relay}>
        <option value="auto">When needed</option>
        <option value="always">Always</option>
        <option value="never">Never</option>
      </select>
    </label>
    <label class="field">
      Fetch service
      <input
        bind:value={fields.service}
        placeholder={'https://…/?url={url}'}
        autocapitalize="off"
        spellcheck="false"
      />
    </label>
    {#if fields.service.trim()}
      <p class="hint wide">
        The service sees each link and its bytes. It never gets this host’s login or headers.
      </p>
    {/if}
    <label class="field">
      Text of an error page
      <input bind:value={fields.errorText} placeholder="Quota exceeded" />
    </label>
    <label class="field">
      On such a page
      <select bind:value={fields.onError} disabled={!fields.errorText.trim()}>
        <option value="retry">Try again later</option>
        <option value="ask">Ask me</option>
      </select>
    </label>
  </CheckedForm>
</div>
