<script setup lang="ts">
import { computed } from 'vue'
import type { Schemas } from '@/api/client'
import FigureTiles from '@/components/FigureTiles.vue'
import { count, joined } from '@/format'
import { t } from '@/i18n'
import ImportDisagreements from './ImportDisagreements.vue'
import ImportMoney from './ImportMoney.vue'

const props = defineProps<{ job: Schemas['Import'] }>()
const tiles = computed(() => [
  ...(['rows', 'created', 'updated', 'duplicates', 'rejected'] as const).map((key) => ({
    label: t(`imports.${key}`),
    value: count(props.job[key]),
  })),
  ...(props.job.not_owed ? [{ label: t('bookImports.notOwed'), value: count(props.job.not_owed) }] : []),
  ...(props.job.mode === 'snapshot' ? [{ label: t('bookImports.closed'), value: count(props.job.closed) }] : []),
])

const remarks = computed(() => {
  const { skipped, hidden_rows, encoding } = props.job
  const sentences = [
    skipped && t('imports.skipped', { n: skipped }),
    hidden_rows && t('imports.hiddenLeftOut', { n: hidden_rows }),
    encoding && t('imports.readAs', { encoding }),
  ]
  return sentences.filter(Boolean).join(' ')
})

function firstOf(total: number, first: string[] = []): string {
  return joined(total > first.length ? [...first, '…'] : first)
}
</script>

<template>
  <el-alert v-if="job.error" type="error" :title="job.error.detail" :closable="false" show-icon />
  <div v-if="job.state === 'running'" aria-live="polite">
    <p>
      {{
        job.rows
          ? t('imports.storing', { done: job.rows, n: job.rows_read })
          : t('imports.reading', { n: job.rows_read })
      }}
    </p>
    <el-progress
      :percentage="job.rows ? Math.min(100, (100 * job.rows) / (job.rows_read || job.rows)) : 30"
      :indeterminate="!job.rows"
      :show-text="false"
    />
  </div>
  <template v-else-if="!job.error || job.created + job.updated">
    <FigureTiles :figures="tiles" />
    <p v-if="job.closed">{{ t('bookImports.closing', { numbers: firstOf(job.closed, job.closed_numbers) }) }}</p>
    <p v-if="job.unknown_owners">
      {{
        t('bookImports.strangers', {
          n: job.unknown_owners,
          names: firstOf(job.unknown_owners, job.unknown_owner_names),
        })
      }}
    </p>
    <p v-if="remarks" class="muted">{{ remarks }}</p>
  </template>
  <template v-if="job.state !== 'running'">
    <ImportMoney :totals="job.totals ?? []" :file-totals="job.file_totals ?? []" />
    <ImportDisagreements v-if="job.disagreement_list" :total="job.disagreements" :listed="job.disagreement_list" />
  </template>
</template>
