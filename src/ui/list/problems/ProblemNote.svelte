<!-- @component A problem's sentence, with whatever is to be copied. The children, if any, are its buttons. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Problem } from '../../../model/problem';
  import OnComputer from '../../hosts/OnComputer.svelte';
  import Remedy from '../../hosts/Remedy.svelte';
  import { appStepsFor } from '../../shell/app-steps';
  import { explain, sentencesOf, type Step } from '../../words/problems';

  interface Props {
    problem: Problem;
    calm?: boolean;
    /** Shows only the cause, since a button says what to do. Advice that leads to a form or a command stays. */
    brief?: boolean;
    /** In place of the problem's own, for a row that lacks the buttons which that names. */
    text?: string;
    /** With this, a problem that has a form shows it. */
    retry?(): Promise<unknown>;
    /** The buttons among the children. The text names no others. */
    offered?: Step[];
    children?: Snippet;
  }

  const { problem, calm, brief, text: ownText, retry, offered = [], children }: Props = $props();
  const { lead, text, code, onComputer, form } = $derived(explain(problem, children && offered));
  const [cause, ...advice] = $derived(sentencesOf(ownText ?? text));
  const isShort = $derived(brief && !code && !form);
</script>

{#snippet remedy()}
  {#if code}<code>{code}</code>{/if}
  {#if retry}<Remedy {problem} {retry} />{/if}
{/snippet}

<div class={['callout', { calm, short: isShort }]}>
  {#if lead}<p>{lead}</p>{/if}
  <p>{cause} <span hidden={isShort}>{advice.join(' ')}</span></p>
  {#if !onComputer}{@render remedy()}{/if}
  <div class="buttons">
    {#if children}
      {@render children()}
    {:else}
      {#each appStepsFor(problem) as { label, run } (label)}<button type="button" onclick={run}>
          {label}
        </button>{/each}
    {/if}
  </div>
  {#if onComputer}<OnComputer text={onComputer}>{@render remedy()}</OnComputer>{/if}
</div>

<style>
  code {
    white-space: pre-wrap;
  }

  .buttons:not(:has(> :global(*))) {
    display: none;
  }
</style>
