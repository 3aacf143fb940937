<script setup lang="ts">
import { catalogue } from '@/locales'
import { computed } from 'vue'
import { api, type Schemas } from '@/api/client'
import DataTable from '@/components/DataTable.vue'
import ExportMenu from '@/components/ExportMenu.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import type { Column } from '@/components/table'
import { useFilters } from '@/composables/filters'
import { usePages } from '@/composables/query'
import { exactTime } from '@/format'
import { t, term } from '@/i18n'
import { localPhone } from '@/phones'
import { can } from '@/session'
import { detailWords, unconfirmed } from './auditDetails'

const path = can('platform:administer') ? '/admin/audit' : '/audit'
const filters = useFilters('action', 'actor_id', 'target_id')
const entries = usePages(
  () => filters,
  (query) => api.GET(path, { params: { query } }),
)
const columns = computed((): Column<Schemas['AuditEntry']>[] => [
  { key: 'action', label: t('audit.action') },
  { key: 'target', label: t('audit.target') },
  { key: 'actor', label: t('audit.actor') },
  { key: 'at', label: t('when'), kind: 'tight', text: (row) => exactTime(row.at) },
  { key: 'address', label: t('audit.address'), kind: 'tight', text: (row) => row.address },
])
</script>

<template>
  <PageHeader :title="t('nav.audit')" :hint="t('audit.hint')">
    <ExportMenu path="/audit/export" :query="filters" />
  </PageHeader>
  <section class="card stack">
    <div class="row filters">
      <el-select
        v-model="filters.action"
        :placeholder="t('audit.action')"
        :aria-label="t('audit.action')"
        filterable
        clearable
      >
        <el-option
          v-for="(_, action) in catalogue.action"
          :key="action"
          :value="action"
          :label="term('action', action)"
        />
      </el-select>
      <el-tag v-if="filters.actor_id" size="large" closable style="flex: none" @close="filters.actor_id = undefined">
        {{ t('audit.oneActor') }}
      </el-tag>
      <el-tag v-if="filters.target_id" size="large" closable style="flex: none" @close="filters.target_id = undefined">
        {{ t('audit.oneTarget') }}
      </el-tag>
    </div>
    <PagedList :pages="entries" :empty="Object.values(filters).some(Boolean) ? t('noMatch') : t('nothingYet')">
      <DataTable :columns="columns" :rows="entries.items">
        <template #action="{ row }">
          {{ term('action', row.action) }}
          <p v-if="row.details.includes(unconfirmed)" class="bad small">{{ t('audit.unconfirmed') }}</p>
        </template>
        <template #target="{ row }">
          <router-link v-if="row.target_id" :to="{ query: { target_id: row.target_id } }">
            {{ localPhone(row.target_name ?? '') || t('audit.history') }}
          </router-link>
          <template v-else>{{ localPhone(row.target_name ?? '') || (detailWords(row.details) ? '' : '—') }}</template>
          <p class="muted small">{{ detailWords(row.details) }}</p>
        </template>
        <template #actor="{ row }">
          <router-link :to="{ query: { actor_id: row.actor.id } }">{{ row.actor.name }}</router-link>
          <p v-if="row.actor.kind === 'key'" class="muted small">{{ t('keys.key') }}</p>
        </template>
      </DataTable>
    </PagedList>
  </section>
</template>
