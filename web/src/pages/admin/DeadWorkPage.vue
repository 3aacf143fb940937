<script setup lang="ts">
import { computed } from 'vue'
import { api, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import SupportDetails from '@/components/SupportDetails.vue'
import type { Column } from '@/components/table'
import { usePages } from '@/composables/query'
import { exactTime } from '@/format'
import { t } from '@/i18n'

const dead = usePages(
  () => ({}),
  (query) => api.GET('/admin/dead-work', { params: { query } }),
)
const columns = computed((): Column<Schemas['DeadWork']>[] => [
  { key: 'queue', label: t('deadWork.queue'), kind: 'tight', text: (row) => row.queue },
  { key: 'cause', label: t('deadWork.cause') },
  { key: 'at', label: t('when'), kind: 'tight', text: (row) => exactTime(row.died_at) },
  { key: 'actions', label: '', kind: 'actions' },
])
</script>

<template>
  <PageHeader :title="t('nav.deadWork')" :hint="t('deadWork.hint')" />
  <section class="card stack">
    <PagedList :pages="dead" :empty="t('deadWork.none')">
      <DataTable :columns="columns" :rows="dead.items">
        <template #cause="{ row }">
          {{ t('live.failedEveryTry') }}
          <SupportDetails>
            <p>{{ row.cause }}</p>
            <p>{{ row.body.slice(0, 300) }} {{ row.trace_id }}</p>
          </SupportDetails>
        </template>
        <template #actions="{ row }">
          <ActionButton
            link
            type="danger"
            :label="t('deadWork.discard')"
            :action="() => api.DELETE('/admin/dead-work/{id}', { params: { path: { id: row.id } } })"
            @done="dead.query.reload"
          />
          <ActionButton
            link
            type="primary"
            :label="t('deadWork.replay')"
            :action="() => api.POST('/admin/dead-work/{id}/replay', { params: { path: { id: row.id } } })"
            @done="dead.query.reload"
          />
        </template>
      </DataTable>
    </PagedList>
  </section>
</template>
