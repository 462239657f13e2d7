<script lang="ts">
  import { question } from '../state/question.svelte';
  import Modal from './Modal.svelte';
</script>

{#if question.current}
  <Modal title={question.current.title} role="alertdialog" onclose={() => question.current?.answer(false)}>
    <p>{question.current.text}</p>
    <div class="buttons">
      <button onclick={() => question.current?.answer(false)}>Cancel</button>
      <button class="primary" onclick={() => question.current?.answer(true)}>{question.current.yes}</button>
    </div>
  </Modal>
{/if}

<style>
  .buttons {
    justify-content: end;
  }
</style>
