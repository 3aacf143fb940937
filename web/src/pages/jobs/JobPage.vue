<script setup lang="ts">
import { computed, ref, watch } from 'vue'
import { api, byId, got, type Schemas } from '@/api/client'
import DataTable from '@/components/DataTable.vue'
import FactList from '@/components/FactList.vue'
import LoadedData from '@/components/LoadedData.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import SearchBox from '@/components/SearchBox.vue'
import StateTag from '@/components/StateTag.vue'
import SupportDetails from '@/components/SupportDetails.vue'
import type { Column } from '@/components/table'
import { usePages, useQuery, useSettled } from '@/composables/query'
import { count } from '@/format'
import { t } from '@/i18n'
import { area, campaignOf, isMoving, kindOf, useKinds } from './job'
import JobActions from './JobActions.vue'
import NextTimes from './NextTimes.vue'
import RunOutcome from './RunOutcome.vue'
import { inWords, jobTime } from './timing'

type Run = Schemas['JobRun']

const props = defineProps<{ id: string }>()
const kinds = useKinds()
const job = useQuery(() => got(api.GET(`${area.value}/{id}`, byId(props.id))), isMoving)
const typed = ref('')
const text = useSettled(() => typed.value.trim())
const runs = usePages(
  () => ({ id: props.id, text: text.value || undefined }),
  ({ id, ...query }) => api.GET(`${area.value}/{id}/runs`, { params: { path: { id }, query } }),
)
watch(() => JSON.stringify(job.data?.last_run), runs.query.reload)

const columns = computed((): Column<Run>[] => [
  { key: 'due', label: t('jobs.due'), kind: 'tight', text: (run) => jobTime(run.fire_at, job.data?.timing, 'medium') },
  { key: 'state', label: t('status'), kind: 'tight' },
  {
    key: 'started',
    label: t('jobs.started'),
    kind: 'tight',
    text: (run) => jobTime(run.started_at, job.data?.timing, 'medium'),
  },
  { key: 'took', label: t('jobs.took'), kind: 'number', text: (run) => `${count(run.duration_ms)} ms` },
  { key: 'node', label: t('jobs.node'), text: (run) => run.node },
  { key: 'details', label: t('details') },
])

function remarks(run: Run): string {
  const retried = run.failures > 0 && run.state !== 'waiting'
  return [run.by_hand && t('jobs.byHand'), retried && t('jobs.retried'), run.takeovers && t('jobs.takenOver')]
    .filter(Boolean)
    .join(' · ')
}
</script>

<template>
  <LoadedData v-slot="{ data }" :query="job">
    <PageHeader :title="data.name" :back="area">
      <template #badge><StateTag :state="data.state" /></template>
      <JobActions :job="data" :kind="kindOf(kinds, data)" @changed="job.reload" @deleted="$router.push(area)" />
    </PageHeader>
    <div class="halves">
      <section class="card stack">
        <h2>{{ t('details') }}</h2>
        <FactList
          :facts="[
            [t('kind'), kindOf(kinds, data)?.title],
            [t('jobs.schedule'), inWords(data.timing)],
            [t('jobs.ifLate'), t(`jobs.misfire.${data.timing.misfire ?? 'run_once'}`)],
            [t('created'), jobTime(data.created_at, data.timing)],
          ]"
        />
        <router-link v-if="campaignOf(data)" :to="`/campaigns/${campaignOf(data)}`">
          {{ t('jobs.openCampaign') }}
        </router-link>
      </section>
      <section class="card stack">
        <h2>{{ t('jobs.nextTimes') }}</h2>
        <div><NextTimes :times="data.next_times" :zone="data.timing.timezone" /></div>
      </section>
    </div>
    <section class="card stack">
      <h2>{{ t('jobs.history') }}</h2>
      <div class="row filters">
        <SearchBox v-model="typed" :label="t('jobs.searchRuns')" maxlength="200" />
      </div>
      <PagedList :pages="runs" :empty="t(text ? 'jobs.noSuchRuns' : 'jobs.noRuns')">
        <DataTable :columns="columns" :rows="runs.items">
          <template #state="{ row }"><RunOutcome :run="row" /></template>
          <template #details="{ row }">
            <p v-if="row.error" :class="row.state === 'failed' ? 'bad' : 'muted'">{{ row.error.detail }}</p>
            <p class="muted small">{{ remarks(row) || (row.error ? '' : '—') }}</p>
            <SupportDetails v-if="row.by_hand || row.error">
              {{ t('traceId') }}
              <code>{{ row.trace_id }}</code>
            </SupportDetails>
          </template>
        </DataTable>
      </PagedList>
    </section>
  </LoadedData>
</template>
