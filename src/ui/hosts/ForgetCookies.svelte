<script lang="ts">
  import { send } from '../client/send';
  import { counted } from '../../text/units';

  let forgotten = $state<number>();
</script>

<div class="buttons">
  <button onclick={async () => (forgotten = await send('forgetCookies', {}))}>Forget cookies</button>
  <span class="hint" aria-live="polite">
    {forgotten === undefined
      ? 'Those that hosts gave to KeepBytes. The browser’s own stay.'
      : `${counted(forgotten, 'cookie')} forgotten.`}
  </span>
</div>
