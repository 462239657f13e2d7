<script lang="ts">
  import type { HostRule } from '../../model/net/host-rule';
  import { settingsForms } from '../settings/open-forms';
  import { library } from '../state/library.svelte';
  import { counted } from '../../text/units';
  import EndpointForm from './EndpointForm.svelte';
  import ForgetCookies from './ForgetCookies.svelte';
  import { addressOf } from './rule-form';
  import RuleEditor from './RuleEditor.svelte';
  import S3Form from './S3Form.svelte';
  import { saveRule } from './save-rule';

  /** The host of the rule in the editor; empty for a new one. */
  let editing = $state<string>();
  const close = (): void => (editing = undefined);
  const edit = (host: string): Promise<boolean> => settingsForms.saveThen(() => (editing = host));

  function summaryOf(rule: HostRule): string {
    return [
      rule.login && ('token' in rule.login ? 'token' : 'login'),
      rule.headers && counted(Object.keys(rule.headers).length, 'header'),
      rule.connections && counted(rule.connections, 'connection'),
      rule.delayMs && 'delay',
      rule.relay && `${rule.relay} relay`,
      rule.service && 'fetch service',
      rule.errorPage && 'error text',
    ]
      .filter(Boolean)
      .join(' · ');
  }
</script>

<h3>Hosts</h3>
{#each library.settings.hostRules as rule (rule.host)}
  {#if editing === rule.host}
    <RuleEditor {rule} {close} />
  {:else}
    <div class="rule">
      <p>{addressOf(rule)} <span class="hint">{summaryOf(rule)}</span></p>
      <button class="quiet" aria-label="Edit {rule.host}" onclick={() => edit(rule.host)}>Edit</button>
      <button class="quiet" aria-label="Delete {rule.host}" onclick={() => saveRule(rule.host)}>
        Delete
      </button>
    </div>
  {/if}
{/each}
{#if editing === ''}
  <RuleEditor {close} />
{:else}
  <div class="buttons">
    <button onclick={() => edit('')}>Add host rule</button>
    <span class="hint">A login, headers, limits or a route for one host.</span>
  </div>
{/if}
<ForgetCookies />
<details>
  <summary>S3 endpoint and keys</summary>
  <S3Form />
</details>
<details>
  <summary>Other endpoints</summary>
  <EndpointForm />
</details>

<style>
  .rule {
    display: grid;
    grid-template-columns: minmax(0, 1fr) auto auto;
    align-items: center;
    overflow-wrap: anywhere;
  }

  summary {
    cursor: pointer;
  }

  [open] summary {
    margin-bottom: 0.75rem;
  }
</style>
