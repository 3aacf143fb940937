<script setup lang="ts">
import { ref, watch } from 'vue'
import { api, got } from '@/api/client'
import { all } from '@/api/lists'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import { useFilters } from '@/composables/filters'
import { noFilter, usePages, useQuery } from '@/composables/query'
import { t } from '@/i18n'
import { can } from '@/session'
import DayPicker from '../receivables/DayPicker.vue'
import CompensationQueue from './CompensationQueue.vue'
import { tones, type Digest } from './digest'
import DigestDrawer from './DigestDrawer.vue'
import DigestTable from './DigestTable.vue'
import RecentScans from './RecentScans.vue'
import ScanDialog from './ScanDialog.vue'

const filters = useFilters('state', 'business_date')
const channels = useQuery(() => all('/channels'))
const scanning = ref(false)
const reading = ref<string>()

async function anyIn(state: Digest['state']): Promise<boolean> {
  const { items } = await got(api.GET('/receivables/digests', { params: { query: { state, limit: 1 } } }))
  return items.length > 0
}

// The states are queried in the order that work passes through them, so no work is missed between two requests.
const scans = useQuery(
  async () => {
    const page = await got(api.GET('/receivables/scans', { params: { query: { limit: 5 } } }))
    const running = page.items.some(({ state }) => state === 'running')
    return { ...page, underway: running || (await anyIn('queued')) || (await anyIn('sending')) }
  },
  ({ underway }) => underway,
)
const digests = usePages(
  () => ({ ...filters, state: filters.state as Digest['state'] | undefined }),
  (query) => api.GET('/receivables/digests', { params: { query } }),
  () => Boolean(scans.data?.underway),
)
const waiting = usePages(
  noFilter,
  (query) => api.GET('/receivables/digests', { params: { query: { ...query, state: 'waiting' } } }),
  () => Boolean(scans.data?.underway),
)

// The lists load again after a scan or a retry, and as work starts or ends. In between they poll. The first answer
// counts too, since work may have ended after the lists were read.
watch(
  () => scans.data,
  (now, before) => {
    if (before?.underway && now?.underway) return
    digests.query.reload()
    waiting.query.reload()
  },
)
</script>

<template>
  <PageHeader :title="t('nav.digests')" :hint="t('digests.hint')">
    <el-button v-if="can('receivables:write')" type="primary" @click="scanning = true">{{ t('scans.now') }}</el-button>
  </PageHeader>
  <CompensationQueue :waiting="waiting" @retried="scans.reload">
    <DigestTable :digests="waiting.items" :channels="channels.data" @read="reading = $event" />
  </CompensationQueue>
  <section class="card stack" :aria-label="t('digests.all')">
    <h2>{{ t('digests.all') }}</h2>
    <div class="row filters">
      <el-select v-model="filters.state" :placeholder="t('status')" :aria-label="t('status')" clearable>
        <el-option v-for="(_, state) in tones" :key="state" :value="state" :label="t(`digests.state.${state}`)" />
      </el-select>
      <DayPicker
        v-model="filters.business_date"
        :label="t('digests.businessDate')"
        :placeholder="t('digests.businessDate')"
      />
    </div>
    <PagedList :pages="digests" :empty="filters.state || filters.business_date ? t('noMatch') : t('digests.empty')">
      <DigestTable :digests="digests.items" :channels="channels.data" @read="reading = $event" />
    </PagedList>
  </section>
  <RecentScans :scans="scans" />
  <ScanDialog v-if="scanning" @done="scans.reload" @close="scanning = false" />
  <DigestDrawer v-if="reading" :id="reading" @close="reading = undefined" />
</template>
