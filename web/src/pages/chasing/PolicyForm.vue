<script setup lang="ts">
import { computed, nextTick, ref, useTemplateRef } from 'vue'
import { api, got } from '@/api/client'
import ServerForm from '@/components/ServerForm.vue'
import { notify } from '@/composables/actions'
import { copyOf, edited } from '@/composables/edits'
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
const saved = ref(copyOf(props.stored as Policy))
const draft = ref(copyOf(props.stored as Policy))
const change = computed(() => edited(draft.value, saved.value))

async function save(): Promise<void> {
  saved.value = (await got(api.PATCH('/receivables/policy', { body: change.value }))) as Policy
  draft.value = copyOf(saved.value)
  notify(t('saved'))
}

// The form is taller than the window.
async function revealRefusal(): Promise<void> {
  await nextTick()
  document.querySelector('form [role=alert]')?.scrollIntoView({ block: 'center' })
}
</script>

<template>
  <ServerForm ref="form" :submit="save" :disabled="!can('receivables:write')" class="policy" @refused="revealRefusal">
    <div class="halves cards">
      <ScanFields v-model="draft" :scheduled="saved.scans_enabled" />
      <ChannelFields v-model="draft" />
      <RiskFields v-model="draft.risk" />
      <LadderFields v-model="draft.ladder" />
    </div>
    <template v-if="can('receivables:write')" #actions="{ busy }">
      <span v-if="Object.keys(change).length" class="muted">{{ t('policy.unsaved') }}</span>
      <el-button type="primary" native-type="submit" :loading="busy">{{ t('save') }}</el-button>
    </template>
  </ServerForm>
  <DryRun :change="change" @judged="form?.showAtField($event)" />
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
