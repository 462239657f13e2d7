<script lang="ts">
  import { host } from '../client/host';

  let permission = $state(window.Notification?.permission);
</script>

<!-- The extension may notify from the start. -->
{#if host.needsTab && permission === 'default'}
  <div class="buttons">
    <button onclick={async () => (permission = await Notification.requestPermission())}>Notify me</button>
    <span class="hint">When downloads finish or stop while KeepBytes is not in view.</span>
  </div>
{/if}
