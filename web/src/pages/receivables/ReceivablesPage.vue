<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, got, type Schemas } from '@/api/client'
import DataTable from '@/components/DataTable.vue'
import ExportMenu from '@/components/ExportMenu.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import SearchBox from '@/components/SearchBox.vue'
import SelectionBar from '@/components/SelectionBar.vue'
import type { Column } from '@/components/table'
import { useFilters } from '@/composables/filters'
import { usePages, useQuery, useSettled } from '@/composables/query'
import { useSelection } from '@/composables/selection'
import { money } from '@/format'
import { t } from '@/i18n'
import { can } from '@/session'
import BalanceTiles from './BalanceTiles.vue'
import { assignee, useBooks } from './books'
import BookSelect from './BookSelect.vue'
import DayPicker from './DayPicker.vue'
import ReceivableDialog from './ReceivableDialog.vue'
import ReceivableTags from './ReceivableTags.vue'
import StaffSelect from './StaffSelect.vue'

const views = {
  open: { state: 'open' },
  overdue: { overdue: true },
  disputed: { state: 'open', disputed: true },
  settled: { state: 'settled' },
  all: {},
} as const
type View = keyof typeof views

const filters = useFilters('q', 'show', 'owner', 'unassigned', 'debtor_id', 'book', 'as_of')
const q = useSettled(() => filters.q)
const filter = computed(() => {
  const { show, unassigned, ...others } = filters
  return { ...others, ...views[(show ?? 'open') as View], unassigned: Boolean(unassigned), q: q.value }
})
const receivables = usePages(
  () => filter.value,
  (query) => api.GET('/receivables', { params: { query } }),
)
const books = useBooks()
const debtor = useQuery(async () => {
  const { debtor_id: id, as_of } = filters
  return id ? got(api.GET('/debtors/{id}', { params: { path: { id }, query: { as_of } } })) : undefined
})
const selection = useSelection()
const adding = ref(false)

const columns = computed((): Column<Schemas['Receivable']>[] => [
  { key: 'number', label: t('receivables.number'), text: (row) => row.number },
  { key: 'customer', label: t('receivables.customer') },
  { key: 'owner', label: t('receivables.owner'), text: assignee },
  { key: 'amount', label: t('receivables.amount'), kind: 'number', text: (row) => money(row.amount, row.currency) },
  {
    key: 'open',
    label: t('receivables.openAmount'),
    kind: 'number',
    text: (row) => money(row.open_amount, row.currency),
  },
  { key: 'due', label: t('receivables.dueDate'), kind: 'tight', text: (row) => row.due_date },
  { key: 'state', label: t('status') },
])
</script>

<template>
  <PageHeader :title="t('nav.receivables')">
    <ExportMenu path="/receivables/export" :query="filter" :selection="selection" />
    <template v-if="can('receivables:write')">
      <el-button @click="adding = true">{{ t('receivables.new') }}</el-button>
      <el-button type="primary" @click="$router.push('/book-imports')">{{ t('receivables.import') }}</el-button>
    </template>
  </PageHeader>
  <section v-if="debtor.data" class="card stack">
    <div class="row apart">
      <h2>{{ debtor.data.name }}</h2>
      <el-button size="small" @click="filters.debtor_id = undefined">{{ t('receivables.allCustomers') }}</el-button>
    </div>
    <BalanceTiles v-for="balance in debtor.data.balances" :key="balance.currency" :balance="balance" />
  </section>
  <section class="card stack">
    <div class="row filters">
      <SearchBox v-model="filters.q" :label="t('receivables.search')" />
      <el-select
        :model-value="filters.show ?? 'open'"
        :aria-label="t('receivables.show')"
        @change="filters.show = $event"
      >
        <el-option v-for="(_, view) in views" :key="view" :value="view" :label="t(`receivables.${view}`)" />
      </el-select>
      <StaffSelect
        v-if="!filters.unassigned"
        v-model="filters.owner"
        :placeholder="t('receivables.owner')"
        :aria-label="t('receivables.owner')"
      />
      <BookSelect v-model="filters.book" :books="books.data" />
      <div>
        <DayPicker v-model="filters.as_of" :label="t('receivables.asOf')" :placeholder="t('receivables.today')" />
      </div>
      <el-checkbox
        v-if="!filters.owner"
        :model-value="Boolean(filters.unassigned)"
        @change="filters.unassigned = $event ? 'true' : undefined"
      >
        {{ t('receivables.unassigned') }}
      </el-checkbox>
    </div>
    <PagedList :pages="receivables" :empty="books.data?.length === 0 ? t('receivables.empty') : t('noMatch')">
      <SelectionBar v-if="can('data:export')" :selection="selection" :rows="receivables.items" />
      <DataTable :columns="columns" :rows="receivables.items" :selection="can('data:export') ? selection : undefined">
        <template #number="{ row }">
          <div>
            <router-link :to="`/receivables/${row.id}`">{{ row.number }}</router-link>
            <p v-if="row.instalment" class="muted small">
              {{ t('receivables.instalmentOf', { name: row.instalment }) }}
            </p>
          </div>
        </template>
        <template #customer="{ row }">
          <router-link :to="{ query: { ...$route.query, debtor_id: row.debtor_id } }">{{ row.customer }}</router-link>
        </template>
        <template #state="{ row }"><ReceivableTags :of="row" /></template>
      </DataTable>
    </PagedList>
  </section>
  <ReceivableDialog
    v-if="adding"
    :customer="debtor.data?.name"
    @saved="$router.push(`/receivables/${$event.id}`)"
    @close="adding = false"
  />
</template>
