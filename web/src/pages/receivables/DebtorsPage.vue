<script setup lang="ts">
import { computed, ref } from 'vue'
import { api, byId, type Schemas } from '@/api/client'
import ActionButton from '@/components/ActionButton.vue'
import DataTable from '@/components/DataTable.vue'
import ExportMenu from '@/components/ExportMenu.vue'
import PageHeader from '@/components/PageHeader.vue'
import PagedList from '@/components/PagedList.vue'
import SearchBox from '@/components/SearchBox.vue'
import type { Column } from '@/components/table'
import { useFilters } from '@/composables/filters'
import { usePages, useSettled } from '@/composables/query'
import { isZero, money } from '@/format'
import { t } from '@/i18n'
import { can } from '@/session'
import { assignee } from './books'
import DebtorDialog from './DebtorDialog.vue'

type Debtor = Schemas['Debtor']

const amounts = ['overdue_amount', 'credit_amount', 'net_amount'] as const
const filters = useFilters('q')
const q = useSettled(() => filters.q)
const debtors = usePages(
  () => ({ q: q.value }),
  (query) => api.GET('/debtors', { params: { query } }),
)
const editing = ref<{ debtor?: Debtor }>()
const columns = computed((): Column<Debtor>[] => [
  { key: 'name', label: t('name') },
  { key: 'owner', label: t('receivables.owner'), text: (row) => row.owner && assignee(row) },
  { key: 'terms', label: t('receivables.terms'), text: (row) => row.terms },
  { key: 'overdue_amount', label: t('receivables.overdue'), kind: 'number' },
  { key: 'credit_amount', label: t('aging.credit'), kind: 'number' },
  { key: 'net_amount', label: t('aging.net'), kind: 'number' },
  { key: 'actions', label: '', kind: 'actions' },
])
</script>

<template>
  <PageHeader :title="t('nav.debtors')" :hint="t('debtors.hint')">
    <ExportMenu path="/debtors/export" :query="{ q }" />
    <el-button v-if="can('receivables:write')" type="primary" @click="editing = {}">{{ t('debtors.new') }}</el-button>
  </PageHeader>
  <section class="card stack">
    <div class="row filters">
      <SearchBox v-model="filters.q" :label="t('debtors.search')" />
    </div>
    <PagedList :pages="debtors" :empty="q ? t('noMatch') : t('debtors.empty')">
      <DataTable :columns="columns" :rows="debtors.items">
        <template #name="{ row }">
          <router-link :to="`/receivables?debtor_id=${row.id}`">{{ row.name }}</router-link>
          <p v-if="row.do_not_chase" class="muted small">{{ t('debtors.doNotChase') }}</p>
        </template>
        <template v-for="key in amounts" :key="key" #[key]="{ row }">
          <p v-for="balance in row.balances" :key="balance.currency">
            {{ isZero(balance[key]) ? '—' : money(balance[key], balance.currency) }}
          </p>
          <p v-if="!row.balances.length">—</p>
        </template>
        <template v-if="can('receivables:write')" #actions="{ row }">
          <ActionButton
            v-if="!row.balances.length"
            :label="t('delete')"
            :ask="t('deleteAsk', { name: row.name })"
            :action="() => api.DELETE('/debtors/{id}', byId(row.id))"
            link
            type="danger"
            @done="debtors.query.reload"
          />
          <el-button link type="primary" @click="editing = { debtor: row }">{{ t('edit') }}</el-button>
        </template>
      </DataTable>
    </PagedList>
  </section>
  <DebtorDialog v-if="editing" :debtor="editing.debtor" @done="debtors.query.reload" @close="editing = undefined" />
</template>
