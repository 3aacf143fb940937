<script setup lang="ts">
import { computed } from 'vue'
import { api, byId, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import type { Column } from '@/components/table'
import { noFilter, usePages } from '@/composables/query'
import { count, time } from '@/format'
import { t } from '@/i18n'
import { can } from '@/session'
import RuleWarnings from './RuleWarnings.vue'
import SegmentSize from './SegmentSize.vue'

const segments = usePages(noFilter, (query) => api.GET('/segments', { params: { query } }))
const columns = computed((): Column<Schemas['Segment']>[] => [
  { key: 'name', label: t('name') },
  { key: 'rule', label: t('segments.rule') },
  { key: 'size', label: t('nav.customers'), kind: 'number' },
  { key: 'actions', label: '', kind: 'actions' },
])
</script>

<template>
  <PageHeader :title="t('nav.segments')" :hint="t('segments.hint')">
    <el-button v-if="can('customers:write')" type="primary" @click="$router.push('/segments/new')">
      {{ t('segments.new') }}
    </el-button>
  </PageHeader>
  <section class="card">
    <PagedList :pages="segments" :empty="t('segments.empty')">
      <DataTable :columns="columns" :rows="segments.items">
        <template #name="{ row }">
          <router-link :to="`/segments/${row.id}`">{{ row.name }}</router-link>
        </template>
        <template #rule="{ row }">
          <template v-if="row.rule === 'true'">{{ t('segments.everyone') }}</template>
          <code v-else>{{ row.rule.length > 200 ? `${row.rule.slice(0, 200)}…` : row.rule }}</code>
          <p v-if="row.error" class="bad small">{{ row.error.detail }}</p>
          <RuleWarnings :warnings="row.warnings" />
        </template>
        <template #size="{ row }">
          <template v-if="row.error">—</template>
          <template v-else-if="row.count !== null">
            <router-link :to="`/customers?segment_id=${row.id}`">{{ count(row.count) }}</router-link>
            <p class="muted small">{{ t('segments.countedAt', { at: time(row.counted_at) }) }}</p>
          </template>
          <SegmentSize v-else :id="row.id" />
        </template>
        <template #actions="{ row }">
          <el-button
            v-if="can('campaigns:write')"
            link
            type="primary"
            @click="$router.push(`/campaigns/new?segment_id=${row.id}`)"
          >
            {{ t('campaigns.new') }}
          </el-button>
          <ActionButton
            v-if="can('customers:write')"
            link
            type="danger"
            :label="t('delete')"
            :ask="t('segments.deleteAsk', { name: row.name })"
            :action="() => api.DELETE('/segments/{id}', byId(row.id))"
            @done="segments.query.reload"
          />
        </template>
      </DataTable>
    </PagedList>
  </section>
</template>
