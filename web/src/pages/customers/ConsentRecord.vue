<script setup lang="ts">
import { computed } from 'vue'
import { api, type Schemas } from '@/api/client'
import DataTable from '@/components/DataTable.vue'
import ExportMenu from '@/components/ExportMenu.vue'
import PagedList from '@/components/PagedList.vue'
import StateTag from '@/components/StateTag.vue'
import type { Column } from '@/components/table'
import { usePages } from '@/composables/query'
import { exactTime, joined } from '@/format'
import { t, term } from '@/i18n'

type Entry = Schemas['RecordEntry']
const props = defineProps<{ of: { phone: string } | { customer_id: string } }>()

const record = usePages(
  () => props.of,
  (query) => api.GET('/consent-record', { params: { query } }),
)
const columns = computed((): Column<Entry>[] => [
  { key: 'at', label: t('when'), kind: 'tight' },
  { key: 'event', label: t('record.event'), kind: 'tight', text: (row) => t(`record.${row.event}`) },
  { key: 'details', label: t('details') },
])

/** The source of a consent is the merchant's own words, and only that of an opt-out or an erasure a term. */
function details({ event, source = '', text, code }: Entry): string {
  return joined(
    [event === 'opt_out' || source === 'erased' ? term('source', source) : source, text ?? '', code ?? ''].filter(
      Boolean,
    ),
  )
}
</script>

<template>
  <div class="row">
    <p class="muted hint">{{ t('record.hint') }}</p>
    <ExportMenu path="/consent-record/export" :query="of" :disabled="!record.items.length" />
  </div>
  <PagedList :pages="record" :empty="t('record.empty')">
    <DataTable :columns="columns" :rows="record.items">
      <template #at="{ row }">
        <p>{{ row.at ? exactTime(row.at) : t('record.noTime') }}</p>
        <p v-if="row.recorded_at && exactTime(row.recorded_at) !== exactTime(row.at)" class="muted small">
          {{ t('record.recorded', { at: exactTime(row.recorded_at) }) }}
        </p>
      </template>
      <template #details="{ row }">
        <div class="row">
          <StateTag v-if="row.state && row.state !== 'accepted'" :state="row.state" />
          <p style="white-space: pre-wrap">{{ details(row) }}</p>
        </div>
      </template>
    </DataTable>
  </PagedList>
</template>

<style scoped>
.hint {
  flex: 1;
}
</style>
