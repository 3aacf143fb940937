<script setup lang="ts">
import { nextTick, ref, useTemplateRef } from 'vue'
import { api, got } from '@/api/client'
import ServerForm from '@/components/ServerForm.vue'
import { notify } from '@/composables/actions'
import { copyOf, useEdits } from '@/composables/edits'
import { t } from '@/i18n'
import { can } from '@/session'
import ChannelFields from './ChannelFields.vue'
import DryRun from './DryRun.vue'
import LadderFields from './LadderFields.vue'
import type { Policy, PolicyChange } from './policy'
import RiskFields from './RiskFields.vue'
import ScanFields from './ScanFields.vue'

const props = defineProps<{ stored: PolicyChange }>()

const form = useTemplateRef('form')
const draft = ref(copyOf(props.stored as Policy))
const scheduled = ref(draft.value.scans_enabled)
const edits = useEdits(() => draft.value)

async function save(): Promise<void> {
  const body = await edits.onto(() => got(api.GET('/receivables/policy')))
  draft.value = (await got(api.PATCH('/receivables/policy', { body }))) as Policy
  scheduled.value = draft.value.scans_enabled
  edits.settle()
  notify(t('saved'))
}

// The form is taller than the window.
async function revealError(): Promise<void> {
  await nextTick()
  document.querySelector('form [role=alert]')?.scrollIntoView({ block: 'center' })
}
</script>

<template>
  <ServerForm ref="form" :submit="save" :disabled="!can('receivables:write')" class="policy" @refused="revealError">
    <div class="halves cards">
      <ScanFields v-model="draft" :scheduled="scheduled" />
      <ChannelFields v-model="draft" />
      <RiskFields v-model="draft.risk" />
      <LadderFields v-model="draft.ladder" />
    </div>
    <template v-if="can('receivables:write')" #actions="{ busy }">
      <span v-if="edits.any" class="muted">{{ t('policy.unsaved') }}</span>
      <el-button type="primary" native-type="submit" :loading="busy">{{ t('save') }}</el-button>
    </template>
  </ServerForm>
  <DryRun :change="edits.changes" @judged="form?.showAtField($event)" />
</template>

<style scoped>
.policy .cards {
  row-gap: 16px;
}
/* The button stays in view. */
.policy > :deep(.stack) {
  position: sticky;
  bottom: 0;
  z-index: 2;
  padding: 10px 0;
  background: var(--page);
}
</style>
