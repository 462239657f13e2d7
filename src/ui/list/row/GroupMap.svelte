<!-- @component The bar of a row that stands for many downloads. -->
<script lang="ts">
  import type { Group } from '../../../model/jobs/group';
  import { saves } from '../../saving/saves.svelte';
  import { expectedSizeOf } from '../../state/progress';
  import { rowKey } from '../../../model/row';
  import ByteMap from './ByteMap.svelte';

  const { group }: { group: Group } = $props();
</script>

<ByteMap
  label={group.name}
  total={expectedSizeOf(group)}
  stored={[{ start: 0, end: group.tally.stored }]}
  written={saves.progress.get(rowKey('group', group.id))?.done}
/>
