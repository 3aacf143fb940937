<script setup lang="ts">
import { computed } from 'vue'
import { api } from '@/api/client'
import DataTable from '@/components/DataTable.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import StateTag from '@/components/StateTag.vue'
import type { Column } from '@/components/table'
import { useFilters } from '@/composables/filters'
import { usePages } from '@/composables/query'
import { t } from '@/i18n'
import { area, isMoving, kindOf, mayChange, useKinds, type Job } from './job'
import JobActions from './JobActions.vue'
import JobDialog from './JobDialog.vue'
import RunOutcome from './RunOutcome.vue'
import { inWords, jobTime } from './timing'

const address = useFilters('kind', 'add', 'campaign_id')
const kinds = useKinds()
const addable = computed(() => kinds.data?.filter((kind) => kind.addable && mayChange(kind)) ?? [])
const jobs = usePages(
  () => ({ kind: address.kind }),
  (query) => api.GET(area.value, { params: { query } }),
  (page) => page.items.some(isMoving),
)
const columns = computed((): Column<Job>[] => [
  { key: 'name', label: t('name') },
  { key: 'schedule', label: t('jobs.schedule'), text: (row) => inWords(row.timing) },
  { key: 'state', label: t('status'), kind: 'tight' },
  { key: 'next', label: t('jobs.next'), kind: 'tight', text: (row) => jobTime(row.next_times[0], row.timing) },
  { key: 'last', label: t('jobs.last'), kind: 'tight' },
  { key: 'actions', label: '', kind: 'actions' },
])

function stopAdding(): void {
  address.add = address.campaign_id = undefined
}
</script>

<template>
  <PageHeader :title="t('nav.jobs')" :hint="t('jobs.hint')">
    <el-button v-if="addable.length" type="primary" @click="address.add = addable[0]?.name">
      {{ t('jobs.new') }}
    </el-button>
  </PageHeader>
  <section class="card stack">
    <div class="row filters">
      <el-select v-model="address.kind" :placeholder="t('kind')" :aria-label="t('kind')" clearable>
        <el-option v-for="kind in kinds.data" :key="kind.name" :value="kind.name" :label="kind.title" />
      </el-select>
    </div>
    <PagedList :pages="jobs" :empty="address.kind ? t('noMatch') : t('jobs.empty')">
      <DataTable :columns="columns" :rows="jobs.items">
        <template #name="{ row }">
          <router-link :to="`${area}/${row.id}`">{{ row.name }}</router-link>
          <p v-if="kindOf(kinds, row)?.title !== row.name" class="muted small">{{ kindOf(kinds, row)?.title }}</p>
        </template>
        <template #state="{ row }"><StateTag :state="row.state" /></template>
        <template #last="{ row }">
          <template v-if="row.last_run">
            <RunOutcome :run="row.last_run" />
            <p class="muted small">{{ jobTime(row.last_run.started_at, row.timing) }}</p>
          </template>
          <template v-else>—</template>
        </template>
        <template #actions="{ row }">
          <JobActions
            :job="row"
            :kind="kindOf(kinds, row)"
            link
            @changed="jobs.query.reload"
            @deleted="jobs.query.reload"
          />
        </template>
      </DataTable>
    </PagedList>
  </section>
  <JobDialog
    v-if="address.add && addable.length"
    :kinds="addable"
    :kind="address.add"
    :campaign="address.campaign_id"
    @done="jobs.query.reload"
    @close="stopAdding"
  />
</template>
