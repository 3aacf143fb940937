<script setup lang="ts">
import { t } from '@/i18n'
import type { catalogue } from '@/locales'
import { stateColours as colours } from '@/states'

type State = keyof typeof catalogue.state
defineProps<{ state: State }>()

const colourOf: Record<State, string> = {
  ...colours,
  sending: colours.accepted,
  pending: colours.cancelled,
  draft: colours.cancelled,
  scheduled: colours.unknown,
  preparing: colours.accepted,
  running: colours.accepted,
  paused: colours.undelivered,
  finished: colours.delivered,
  done: colours.delivered,
  active: colours.delivered,
  applied: colours.undelivered,
  approved: colours.delivered,
  blocked_by_carriers: colours.failed,
  refused: colours.suppressed,
  revoked: colours.suppressed,
  suspended: colours.failed,
}
</script>

<template>
  <span class="state" :style="{ '--colour': colourOf[state] }">{{ t(`state.${state}`) }}</span>
</template>

<style scoped>
.state {
  display: inline-block;
  padding: 1px 9px;
  font-size: 12.5px;
  font-weight: 500;
  color: color-mix(in srgb, var(--colour) 55%, black);
  white-space: nowrap;
  background: color-mix(in srgb, var(--colour) 16%, white);
  border-radius: 99px;
}
</style>
