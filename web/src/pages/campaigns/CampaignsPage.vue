<script setup lang="ts">
import { isMoving } from './campaign'
import { computed } from 'vue'
import { api } from '@/api/client'
import CountsBar from '@/components/CountsBar.vue'
import DataTable from '@/components/DataTable.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import StateTag from '@/components/StateTag.vue'
import type { Column } from '@/components/table'
import { useFilters } from '@/composables/filters'
import { usePages, useSettled } from '@/composables/query'
import { count, time } from '@/format'
import { t } from '@/i18n'
import { can } from '@/session'
import type { Campaign } from './campaign'

const states = ['draft', 'scheduled', 'preparing', 'sending', 'paused', 'finished', 'cancelled', 'failed'] as const
const filters = useFilters('state', 'name', 'copy_of')
const name = useSettled(() => filters.name)
const campaigns = usePages(
  () => ({ name: name.value, copy_of: filters.copy_of, state: filters.state as Campaign['state'] | undefined }),
  (query) => api.GET('/campaigns', { params: { query } }),
  (page) => page.items.some(isMoving),
)
const filtered = computed(() => Boolean(filters.state || filters.name || filters.copy_of))
const columns = computed((): Column<Campaign>[] => [
  { key: 'name', label: t('name') },
  { key: 'state', label: t('status'), kind: 'tight' },
  { key: 'outcomes', label: t('campaigns.outcomes') },
  {
    key: 'audience',
    label: t('campaigns.recipients'),
    kind: 'number',
    text: (row) => (row.launched_at ? count(row.counts.audience) : ''),
  },
  {
    key: 'parts',
    label: t('dashboard.billed'),
    kind: 'number',
    text: (row) => (row.launched_at ? count(row.billed_parts) : ''),
  },
  { key: 'time', label: t('campaigns.sendAt'), kind: 'tight', text: (row) => time(row.launched_at ?? row.send_at) },
])
</script>

<template>
  <PageHeader :title="t('nav.campaigns')">
    <el-button v-if="can('campaigns:write')" type="primary" @click="$router.push('/campaigns/new')">
      {{ t('campaigns.new') }}
    </el-button>
  </PageHeader>
  <section class="card stack">
    <div class="row filters">
      <el-input v-model="filters.name" :placeholder="t('name')" :aria-label="t('name')" clearable />
      <el-select v-model="filters.state" :placeholder="t('status')" :aria-label="t('status')" clearable>
        <el-option v-for="state in states" :key="state" :value="state" :label="t(`state.${state}`)" />
      </el-select>
      <el-tag v-if="filters.copy_of" size="large" closable style="flex: none" @close="filters.copy_of = undefined">
        {{ t('campaigns.onlyCopies') }}
      </el-tag>
    </div>
    <PagedList :pages="campaigns" :empty="filtered ? t('noMatch') : t('campaigns.empty')">
      <DataTable :columns="columns" :rows="campaigns.items">
        <template #name="{ row }">
          <router-link :to="`/campaigns/${row.id}`">{{ row.name }}</router-link>
        </template>
        <template #state="{ row }">
          <StateTag :state="row.state" />
          <span v-if="row.needs_approval" class="muted small">&ensp;{{ t('campaigns.awaitsApproval') }}</span>
          <span v-if="row.copy_of || row.repeated_by" class="muted small">&ensp;{{ t('campaigns.recurring') }}</span>
          <span v-if="row.held_up_by" class="bad small">&ensp;{{ t('campaigns.heldUpShort') }}</span>
          <span v-if="row.sandbox" class="muted small">&ensp;{{ t('channels.sandbox') }}</span>
        </template>
        <template #outcomes="{ row }"><CountsBar :counts="row.counts" /></template>
      </DataTable>
    </PagedList>
  </section>
</template>
