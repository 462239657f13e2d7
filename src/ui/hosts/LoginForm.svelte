<!-- @component Asks for one origin's login, keeps it in that host's rule, and tries again. -->
<script lang="ts">
  import { holdsSecretsFor } from '../../model/net/host-rule';
  import { ruleFor } from '../../model/settings';
  import { library } from '../state/library.svelte';
  import CheckedForm from './CheckedForm.svelte';
  import LoginBoxes from './LoginBoxes.svelte';
  import { loginOf, type LoginFields } from './rule-form';
  import { saveLogin } from './save-rule';

  const { origin, retry }: { origin: URL; retry(): Promise<unknown> } = $props();
  const rule = $derived(ruleFor(library.settings, origin.href));
  const stored = $derived(rule?.login);
  const takesToken = (): boolean =>
    stored
      ? 'token' in stored
      : Object.values(library.settings.endpoints).some((link) => new URL(link).host === origin.host);
  let login: LoginFields = $state({
    kind: takesToken() ? 'token' : 'basic',
    user: '',
    password: '',
    token: '',
  });

  async function save(): Promise<void> {
    await saveLogin(origin, loginOf(login));
    await retry();
  }
</script>

<CheckedForm label="Sign in" {save}>
  <LoginBoxes bind:login />
  <p class="hint wide">
    {#if rule && stored}
      {holdsSecretsFor(rule, origin)
        ? 'The stored login was not accepted.'
        : `The stored login is for ${rule.scheme ?? 'https'}://${rule.host} only.`}
    {/if}
    What you enter is kept in this browser and sent only to {origin.protocol}//{origin.host}{origin.protocol ===
    'https:'
      ? ''
      : ', unencrypted'}.
  </p>
</CheckedForm>
