<script lang="ts">
  import type { LoginFields } from './rule-form';

  let { login = $bindable(), optional }: { login: LoginFields; optional?: boolean } = $props();
</script>

<label class="field">
  Login
  <select bind:value={login.kind}>
    {#if optional}<option value="none">None</option>{/if}
    <option value="basic">Name and password</option>
    <option value="token">Bearer token</option>
  </select>
</label>
{#if login.kind === 'basic'}
  <label class="field">
    User name
    <input bind:value={login.user} autocomplete="off" autocapitalize="off" spellcheck="false" />
  </label>
  <label class="field">
    Password
    <!-- A password manager would offer the same login for every host, as it sees only this page's address. -->
    <input type="password" bind:value={login.password} autocomplete="new-password" />
  </label>
{:else if login.kind === 'token'}
  <label class="field">
    Token
    <input type="password" bind:value={login.token} required autocomplete="new-password" />
  </label>
{/if}
