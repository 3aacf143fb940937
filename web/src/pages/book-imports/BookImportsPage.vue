<script setup lang="ts">
import type { Kind } from './kinds'
import { computed } from 'vue'
import { api, type Schemas } from '@/api/client'
import DataTable from '@/components/DataTable.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import StateTag from '@/components/StateTag.vue'
import type { Column } from '@/components/table'
import { useFilters } from '@/composables/filters'
import { usePages } from '@/composables/query'
import { count, time } from '@/format'
import { t } from '@/i18n'
import { bookName } from '@/pages/receivables/books'
import { can } from '@/session'
import BookImport from './BookImport.vue'
import BookImportForm from './BookImportForm.vue'

type Import = Schemas['Import']

const address = useFilters('kind', 'import')
const kind = computed({
  get: (): Kind => (address.kind === 'staff' ? 'staff' : 'receivables'),
  set: (chosen) => Object.assign(address, { kind: chosen, import: undefined }),
})
const imports = usePages(
  () => ({ kind: kind.value }),
  (query) => api.GET('/imports', { params: { query } }),
  ({ items }) => items.some(({ state }) => state === 'running'),
)
const columns = computed((): Column<Import>[] =>
  [
    { key: 'file', label: t('imports.file') },
    { key: 'state', label: t('status') },
    { key: 'book', label: t('bookImports.book'), text: (row: Import) => bookName(row.book) },
    ...(['created', 'updated', 'rejected'] as const).map((key) => figure(key, t(`imports.${key}`))),
    figure('closed', t('bookImports.closed')),
    { key: 'at', label: t('when'), kind: 'tight' as const, text: (row: Import) => time(row.created_at) },
  ].filter(({ key }) => kind.value === 'receivables' || !['book', 'closed'].includes(key)),
)

function figure(key: 'created' | 'updated' | 'rejected' | 'closed', label: string): Column<Import> {
  return { key, label, kind: 'number', text: (row) => count(row[key]) }
}

function show(id: string): void {
  address.import = id
  imports.query.reload()
  scrollTo(0, 0)
}
</script>

<template>
  <PageHeader :title="t('nav.bookImports')" :hint="t(`bookImports.hint.${kind}`)">
    <el-radio-group v-model="kind">
      <el-radio-button value="receivables">{{ t('bookImports.receivables') }}</el-radio-button>
      <el-radio-button value="staff">{{ t('bookImports.staff') }}</el-radio-button>
    </el-radio-group>
  </PageHeader>
  <BookImport v-if="address.import" :id="address.import" :key="address.import" @close="address.import = undefined" />
  <BookImportForm
    v-else-if="can('receivables:write')"
    :key="kind"
    :kind="kind"
    @tried="imports.query.reload"
    @started="show"
  />
  <section class="card stack">
    <h2>{{ t('bookImports.history') }}</h2>
    <PagedList :pages="imports" :empty="t('nothingYet')">
      <DataTable :columns="columns" :rows="imports.items">
        <template #file="{ row }">
          <a href="#" @click.prevent="show(row.id)">{{ row.filename || t('imports.unnamed') }}</a>
          <p v-if="row.dry_run" class="muted small">{{ t('bookImports.trial') }}</p>
        </template>
        <template #state="{ row }">
          <el-tag v-if="row.dry_run && row.error?.field" type="warning" round>{{ t('bookImports.asked') }}</el-tag>
          <StateTag v-else :state="row.state" />
        </template>
      </DataTable>
    </PagedList>
  </section>
</template>
